// The device functions that CUDA has and HIP lacks.
#pragma once

#include <hip/detail/float16/brain_format.h>

#include "partial_barriers.h"
#include "simd.h"

#define __CHIP_PTX(text) asm("__chip_v1_ptx! /* */ " text) __attribute__((device, convergent, nothrow))

namespace __chip {
__CHIP_DEVICE bool takes_ptx() {
#ifdef __CUDA_ARCH__
  return __chip_v1_takes_ptx(__CUDA_ARCH__ / 10);
#else
  return false;
#endif
}
// The program's own PTX may be waiting at the same barrier, or for the same copies.
void wait_at_barrier(u32 barrier) __CHIP_PTX("barrier.sync %0;");
void wait_at_barrier(u32 barrier, u32 threads) __CHIP_PTX("barrier.sync %0, %1;");
void commit_copies() __CHIP_PTX("cp.async.commit_group;");
void await_copies() __CHIP_PTX("cp.async.wait_group 0;");
void sleep_for(u32 nanoseconds) __CHIP_PTX("nanosleep.u32 %0;");
constexpr u32 first_with_async_copies = 80;
__CHIP_DEVICE void await_all_copies() {
  if (__chip_v1_takes_ptx(first_with_async_copies))
    await_copies();
}
} // namespace __chip
#undef __CHIP_PTX

#define __CHIP_EXTREMES(prefix, T)                                                                 \
  __CHIP_WEAK_BOTH T prefix##min(T a, T b) { return b < a ? b : a; }                               \
  __CHIP_WEAK_BOTH T prefix##max(T a, T b) { return a < b ? b : a; }
__CHIP_EXTREMES(u, unsigned)
__CHIP_EXTREMES(ll, long long)
__CHIP_EXTREMES(ull, unsigned long long)
#undef __CHIP_EXTREMES

// A sleep may last from nothing to twice what is asked. On a GPU it spares memory the polling.
__CHIP_WEAK_DEVICE void __nanosleep(unsigned nanoseconds) {
  if (__chip::takes_ptx())
    __chip::sleep_for(nanoseconds);
}
__CHIP_WEAK_DEVICE void __brkpt() { __builtin_trap(); }
__CHIP_WEAK_DEVICE void __prof_trigger(int) {}

// A kernel starts only when the one before it has ended, so there is nothing to wait for or allow.
__CHIP_WEAK_DEVICE void cudaGridDependencySynchronize() {}
__CHIP_WEAK_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}

__CHIP_WEAK_DEVICE int __uni_sync(unsigned mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}
__CHIP_WEAK_DEVICE void __barrier_sync(unsigned barrier) {
  if (__chip::takes_ptx())
    __chip::wait_at_barrier(barrier);
  else
    __syncthreads();
}
__CHIP_WEAK_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  if (__chip::takes_ptx())
    __chip::wait_at_barrier(barrier, threads);
  else
    __chip::meet(barrier % __chip::named_barriers, threads, true);
}

// __constant__ variables are in global memory.
#define __CHIP_SPACE(Name, name, test)                                                             \
  __CHIP_WEAK_DEVICE unsigned __is##Name(const void *address) { return test; }                     \
  __CHIP_WEAK_DEVICE __chip::usize __cvta_generic_to_##name(const void *address) {                 \
    return reinterpret_cast<__chip::usize>(address);                                               \
  }                                                                                                \
  __CHIP_WEAK_DEVICE void *__cvta_##name##_to_generic(__chip::usize address) {                     \
    return reinterpret_cast<void *>(address);                                                      \
  }
__CHIP_SPACE(Global, global, __chip_v1_address_space(address) == __chip_space_global)
__CHIP_SPACE(Local, local, __chip_v1_address_space(address) == __chip_space_private)
__CHIP_SPACE(Constant, constant, false)
#undef __CHIP_SPACE
__CHIP_WEAK_DEVICE unsigned __isShared(const void *address) {
  return __chip_v1_address_space(address) == __chip_space_shared;
}
// Each block is a cluster of its own.
__CHIP_WEAK_DEVICE unsigned __isClusterShared(const void *address) { return __isShared(address); }
__CHIP_WEAK_DEVICE unsigned __isCtaShared(const void *address) { return __isShared(address); }
__CHIP_WEAK_DEVICE __chip::usize __cvta_generic_to_shared(const void *address) {
  return __chip_v1_shared_offset(address);
}
__CHIP_WEAK_DEVICE void *__cvta_shared_to_generic(__chip::usize offset) {
  return __chip_v1_shared_pointer(offset);
}

namespace __chip {
// What a value of this size is moved as. Up to 8 bytes of it move in one access.
template <usize Bytes> struct access_unit {
  typedef choose<Bytes == 1, unsigned char, choose<Bytes == 2, unsigned short, choose<Bytes == 4, u32, u64>>>
      __attribute__((may_alias)) type;
};
template <> struct access_unit<16> {
  typedef u64 __attribute__((ext_vector_type(2), may_alias)) type;
};
template <> struct access_unit<32> {
  typedef u64 __attribute__((ext_vector_type(4), aligned(16), may_alias)) type;
};

// A copy may end at any time before its wait, so it is made at once. Zeros follow what is read.
__CHIP_DEVICE void copy_then_clear(void *to, const void *from, u32 bytes, u32 read) {
  if (read == bytes)
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), bytes);
  else
    for (u32 i = 0; i < bytes; ++i)
      static_cast<char *>(to)[i] = i < read ? static_cast<const char *>(from)[i] : 0;
}
} // namespace __chip

template <class T> __CHIP_DEVICE T __ldlu(const T *address) { return *address; }
template <class T> __CHIP_DEVICE T __ldcv(const T *address) {
  typedef typename __chip::access_unit<sizeof(T)>::type Unit;
  return __chip::bit_cast<T>(Unit(*reinterpret_cast<const volatile Unit *>(address)));
}
template <class T> __CHIP_DEVICE void __stwt(T *address, __chip::same_as<T> value) {
  typedef typename __chip::access_unit<sizeof(T)>::type Unit;
  *reinterpret_cast<volatile Unit *>(address) = __chip::bit_cast<Unit>(value);
}
// These pass by the cache of their own multiprocessor, so a loop can wait on them.
template <class T> __CHIP_DEVICE T __ldcg(const T *address) { return __ldcv(address); }
template <class T> __CHIP_DEVICE void __stcg(T *address, __chip::same_as<T> value) {
  __stwt(address, value);
}

// cucc puts the functions that stand for a file's inline PTX here.
namespace __chip_inline_ptx {}
