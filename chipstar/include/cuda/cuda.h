/* Programs include this out of habit. CUDA's driver interface itself is not provided. */
#pragma once
#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
