#pragma once
#include <hip/hip_runtime_api.h>

#include "cuda_names.h"

#define CUDART_VERSION 12000
#define CUDART_CB
#define CUDARTAPI
