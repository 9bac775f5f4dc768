// Atomic operations, in device, `_system` and `_block` scope. All are relaxed, as on a GPU.
#pragma once

#include <hip/detail/traits.h>

namespace __chip {

template <int Scope, class T> __CHIP_DEVICE T compare_and_swap(T *address, T expected, T desired) {
  using Bits = choose<sizeof(T) == 8, u64, u32>;
  Bits seen = bit_cast<Bits>(expected);
  __hip_atomic_compare_exchange_strong(reinterpret_cast<Bits *>(address), &seen,
                                       bit_cast<Bits>(desired), __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       Scope);
  return bit_cast<T>(seen);
}

// Replaces the word at `address` by `change` of it, and returns what it held before.
template <int Scope, class Change> __CHIP_DEVICE u32 update_word(u32 *address, Change change) {
  u32 seen = __hip_atomic_load(address, __ATOMIC_RELAXED, Scope);
  while (!__hip_atomic_compare_exchange_strong(address, &seen, change(seen), __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED, Scope)) {
  }
  return seen;
}

// OpenCL has no 16-bit atomics, so this works on the word around `address`.
template <int Scope, class Change>
__CHIP_DEVICE unsigned short update_halfword(unsigned short *address, Change change) {
  u32 offset = reinterpret_cast<usize>(address) & 2, shift = offset * 8;
  u32 *word = reinterpret_cast<u32 *>(reinterpret_cast<char *>(address) - offset);
  return update_word<Scope>(word,
                            [=](u32 old) {
                              unsigned short changed =
                                  change(static_cast<unsigned short>(old >> shift));
                              return (old & ~(0xffffu << shift)) | u32(changed) << shift;
                            }) >>
         shift;
}

} // namespace __chip

#define __CHIP_ATOMIC(name, builtin, T, scope)                                                     \
  __CHIP_WEAK_DEVICE T name(T *address, T value) {                                                 \
    return __hip_atomic_##builtin(address, value, __ATOMIC_RELAXED, scope);                        \
  }

#define __CHIP_NUMBER_ATOMICS(T, suffix, scope)                                                    \
  __CHIP_ATOMIC(atomicAdd##suffix, fetch_add, T, scope)                                            \
  __CHIP_ATOMIC(atomicMin##suffix, fetch_min, T, scope)                                            \
  __CHIP_ATOMIC(atomicMax##suffix, fetch_max, T, scope)                                            \
  __CHIP_ATOMIC(atomicExch##suffix, exchange, T, scope)                                            \
  __CHIP_WEAK_DEVICE T atomicSub##suffix(T *address, T value) {                                    \
    return atomicAdd##suffix(address, -value);                                                     \
  }                                                                                                \
  __CHIP_WEAK_DEVICE T atomicCAS##suffix(T *address, T expected, T desired) {                      \
    return __chip::compare_and_swap<scope>(address, expected, desired);                            \
  }

#define __CHIP_INTEGER_ATOMICS(T, suffix, scope)                                                   \
  __CHIP_NUMBER_ATOMICS(T, suffix, scope)                                                          \
  __CHIP_ATOMIC(atomicAnd##suffix, fetch_and, T, scope)                                            \
  __CHIP_ATOMIC(atomicOr##suffix, fetch_or, T, scope)                                              \
  __CHIP_ATOMIC(atomicXor##suffix, fetch_xor, T, scope)

#define __CHIP_ATOMICS(suffix, scope)                                                              \
  __CHIP_INTEGER_ATOMICS(int, suffix, scope)                                                       \
  __CHIP_INTEGER_ATOMICS(unsigned, suffix, scope)                                                  \
  __CHIP_INTEGER_ATOMICS(long, suffix, scope)                                                      \
  __CHIP_INTEGER_ATOMICS(unsigned long, suffix, scope)                                             \
  __CHIP_INTEGER_ATOMICS(long long, suffix, scope)                                                 \
  __CHIP_INTEGER_ATOMICS(unsigned long long, suffix, scope)                                        \
  __CHIP_NUMBER_ATOMICS(float, suffix, scope)                                                      \
  __CHIP_NUMBER_ATOMICS(double, suffix, scope)                                                     \
  __CHIP_WEAK_DEVICE unsigned atomicInc##suffix(unsigned *address, unsigned limit) {               \
    return __chip::update_word<scope>(address,                                                     \
                                      [=](unsigned old) { return old >= limit ? 0 : old + 1; });   \
  }                                                                                                \
  __CHIP_WEAK_DEVICE unsigned atomicDec##suffix(unsigned *address, unsigned limit) {               \
    return __chip::update_word<scope>(                                                             \
        address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });         \
  }                                                                                                \
  __CHIP_WEAK_DEVICE unsigned short atomicCAS##suffix(                                             \
      unsigned short *address, unsigned short expected, unsigned short desired) {                  \
    return __chip::update_halfword<scope>(                                                         \
        address, [=](unsigned short old) { return old == expected ? desired : old; });             \
  }

__CHIP_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__CHIP_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)
__CHIP_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP)

// AMD's hardware has a fast and a safe form of these. Here both are safe.
#define __CHIP_FLOAT_ATOMICS(prefix, T)                                                            \
  __CHIP_ATOMIC(prefix##AtomicAdd, fetch_add, T, __HIP_MEMORY_SCOPE_AGENT)                         \
  __CHIP_ATOMIC(prefix##AtomicMin, fetch_min, T, __HIP_MEMORY_SCOPE_AGENT)                         \
  __CHIP_ATOMIC(prefix##AtomicMax, fetch_max, T, __HIP_MEMORY_SCOPE_AGENT)
__CHIP_FLOAT_ATOMICS(safe, float)
__CHIP_FLOAT_ATOMICS(safe, double)
__CHIP_FLOAT_ATOMICS(unsafe, float)
__CHIP_FLOAT_ATOMICS(unsafe, double)

__CHIP_WEAK_DEVICE void atomicAddNoRet(float *address, float value) { atomicAdd(address, value); }

#undef __CHIP_ATOMIC
#undef __CHIP_NUMBER_ATOMICS
#undef __CHIP_INTEGER_ATOMICS
#undef __CHIP_ATOMICS
#undef __CHIP_FLOAT_ATOMICS
