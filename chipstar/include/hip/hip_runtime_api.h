/* HIP's host interface. It compiles as C or C++, with any compiler. */
#pragma once
#include <hip/detail/hide_macros.h>

#include <hip/detail/api_calls.h>
#include <hip/detail/qualifiers.h>
#include <hip/driver_types.h>
#include <hip/hip_version.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* The compiler turns <<<...>>> into these two calls and hipLaunchKernel. */
#ifdef __cplusplus
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                      hipStream_t stream = 0);
#else
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream);
#endif
hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* stream);
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
#define HIP_SYMBOL(name) name
#include <hip/detail/api_overloads.h>
#else
#define HIP_SYMBOL(name) (&(name))
#endif

#include <hip/channel_descriptor.h>

#include <hip/detail/restore_macros.h>
