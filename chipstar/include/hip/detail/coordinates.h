// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include <hip/detail/dim3.h>
#include <hip/detail/intrinsics.h>
#include <hip/hip_vector_types.h>

// Properties make each component a plain unsigned value, which `auto`, templates and printf accept.
#define __CHIP_COORDINATE(name, intrinsic)                                                         \
  struct __chip_##name {                                                                           \
    static __CHIP_DEVICE unsigned __x() { return intrinsic(0); }                                   \
    static __CHIP_DEVICE unsigned __y() { return intrinsic(1); }                                   \
    static __CHIP_DEVICE unsigned __z() { return intrinsic(2); }                                   \
    __declspec(property(get = __x)) unsigned x;                                                    \
    __declspec(property(get = __y)) unsigned y;                                                    \
    __declspec(property(get = __z)) unsigned z;                                                    \
    __CHIP_DEVICE operator dim3() const { return dim3(__x(), __y(), __z()); }                      \
    __CHIP_DEVICE operator uint3() const { return make_uint3(__x(), __y(), __z()); }               \
  };                                                                                               \
  static constexpr __chip_##name name{};

__CHIP_COORDINATE(threadIdx, __chip_v1_thread_idx)
__CHIP_COORDINATE(blockIdx, __chip_v1_block_idx)
__CHIP_COORDINATE(blockDim, __chip_v1_block_dim)
__CHIP_COORDINATE(gridDim, __chip_v1_grid_dim)
#undef __CHIP_COORDINATE

static constexpr int warpSize = 32;

#define hipThreadIdx_x (__chip_v1_thread_idx(0))
#define hipThreadIdx_y (__chip_v1_thread_idx(1))
#define hipThreadIdx_z (__chip_v1_thread_idx(2))
#define hipBlockIdx_x (__chip_v1_block_idx(0))
#define hipBlockIdx_y (__chip_v1_block_idx(1))
#define hipBlockIdx_z (__chip_v1_block_idx(2))
#define hipBlockDim_x (__chip_v1_block_dim(0))
#define hipBlockDim_y (__chip_v1_block_dim(1))
#define hipBlockDim_z (__chip_v1_block_dim(2))
#define hipGridDim_x (__chip_v1_grid_dim(0))
#define hipGridDim_y (__chip_v1_grid_dim(1))
#define hipGridDim_z (__chip_v1_grid_dim(2))
