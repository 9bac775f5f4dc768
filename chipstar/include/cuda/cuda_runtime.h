/* CUDA's runtime interface and kernel language, as HIP's under CUDA's names. */
#pragma once
#include <hip/hip_runtime.h>

#include "cuda_runtime_api.h"
