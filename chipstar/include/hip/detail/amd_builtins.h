// Those of AMD's compiler builtins whose meaning carries over. Any other is an undeclared name.
#pragma once

#include <hip/detail/integer.h>
#include <hip/detail/synchronization.h>
#include <hip/detail/warp.h>
#include <hip/hip_vector_types.h>

// A hint to let other warps run, which they do anyway.
__CHIP_DEVICE void __builtin_amdgcn_s_sleep(int) {}
__CHIP_DEVICE void __builtin_amdgcn_s_barrier() { __syncthreads(); }
__CHIP_DEVICE void __builtin_amdgcn_wave_barrier() { __syncwarp(__chip::active); }
__CHIP_DEVICE unsigned __builtin_amdgcn_wavefrontsize() { return 32; }

__CHIP_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
  return base + __popc(mask & __lanemask_lt());
}
__CHIP_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned, unsigned base) { return base; }

__CHIP_DEVICE int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
__CHIP_DEVICE int __builtin_amdgcn_readfirstlane(int value) {
  return __shfl(value, __ffs(__activemask()) - 1);
}
__CHIP_DEVICE int __builtin_amdgcn_ds_bpermute(int byte_address, int value) {
  return __shfl(value, byte_address >> 2);
}

__CHIP_DEVICE int __builtin_amdgcn_sdot4(int a, int b, int start, bool saturate) {
  return __chip::packed_dot<8>(a, b, start, saturate);
}
__CHIP_DEVICE unsigned __builtin_amdgcn_udot4(unsigned a, unsigned b, unsigned start,
                                              bool saturate) {
  return __chip::packed_dot<8>(a, b, start, saturate);
}

// Each byte wraps on its own. CUDA's vectors have no operators.
#define __CHIP_BYTES(name, op)                                                                     \
  __CHIP_DEVICE char4 __hip_hc_##name##8pk(char4 a, char4 b) {                                     \
    return make_char4(a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w);                             \
  }
__CHIP_BYTES(add, +)
__CHIP_BYTES(sub, -)
__CHIP_BYTES(mul, *)
#undef __CHIP_BYTES
