// Votes, shuffles, matches and reductions within a warp of 32 lanes.
// Masks are 64 bits wide, as on AMD's hardware; their upper half is ignored.
#pragma once

#include <hip/detail/intrinsics.h>
#include <hip/detail/traits.h>

namespace __chip {

// The mask that asks an intrinsic for whichever lanes are active.
constexpr u32 active = 0;

template <u32 Mode, class T> __CHIP_DEVICE T shuffle(u32 lanes, T value, u32 operand, u32 width) {
  static_assert(__is_trivially_copyable(T), "a shuffled value must be trivially copyable");
  using Word = choose<sizeof(T) % 8 == 0, u64, u32>;
  Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (Word &word : words)
    word = sizeof(Word) == 8 ? __chip_v1_shuffle64(lanes, word, Mode, operand, width)
                             : __chip_v1_shuffle32(lanes, word, Mode, operand, width);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

template <class T> __CHIP_DEVICE u32 match_any(u32 lanes, T value) {
  static_assert(sizeof(T) <= sizeof(u64), "a matched value has at most 64 bits");
  u64 bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return __chip_v1_match_any(lanes, bits);
}

template <class T> __CHIP_DEVICE u32 match_all(u32 lanes, T value, int *all_equal) {
  u32 present = __chip_v1_ballot(lanes, 1);
  *all_equal = match_any(lanes, value) == present;
  return *all_equal ? present : 0;
}

} // namespace __chip

__CHIP_WEAK_DEVICE unsigned __lane_id() { return __chip_v1_thread_rank() % 32; }
__CHIP_WEAK_DEVICE unsigned long long __lanemask_eq() { return 1u << __lane_id(); }
__CHIP_WEAK_DEVICE unsigned long long __lanemask_lt() { return (1u << __lane_id()) - 1; }
__CHIP_WEAK_DEVICE unsigned long long __lanemask_gt() { return ~1u << __lane_id(); }
__CHIP_WEAK_DEVICE unsigned long long __activemask() { return __chip_v1_active_lanes(); }

__CHIP_WEAK_DEVICE void __syncwarp(unsigned long long mask = ~0ull) { __chip_v1_sync_warp(mask); }

__CHIP_WEAK_DEVICE unsigned long long __ballot_sync(unsigned long long mask, int predicate) {
  return __chip_v1_ballot(mask, predicate != 0);
}
__CHIP_WEAK_DEVICE int __any_sync(unsigned long long mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
__CHIP_WEAK_DEVICE int __all_sync(unsigned long long mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}
__CHIP_WEAK_DEVICE unsigned long long __ballot(int predicate) {
  return __ballot_sync(__chip::active, predicate);
}
__CHIP_WEAK_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__CHIP_WEAK_DEVICE int __any(int predicate) { return __any_sync(__chip::active, predicate); }
__CHIP_WEAK_DEVICE int __all(int predicate) { return __all_sync(__chip::active, predicate); }

#define __CHIP_SHUFFLE(name, mode, Operand)                                                        \
  template <class T> __CHIP_DEVICE T name(T value, Operand operand, int width = 32) {              \
    return __chip::shuffle<mode>(__chip::active, value, operand, width);                           \
  }                                                                                                \
  template <class T>                                                                               \
  __CHIP_DEVICE T name##_sync(unsigned long long mask, T value, Operand operand, int width = 32) { \
    return __chip::shuffle<mode>(mask, value, operand, width);                                     \
  }
__CHIP_SHUFFLE(__shfl, __chip_shuffle_index, int)
__CHIP_SHUFFLE(__shfl_up, __chip_shuffle_up, unsigned)
__CHIP_SHUFFLE(__shfl_down, __chip_shuffle_down, unsigned)
__CHIP_SHUFFLE(__shfl_xor, __chip_shuffle_xor, int)
#undef __CHIP_SHUFFLE

template <class T> __CHIP_DEVICE unsigned long long __match_any(T value) {
  return __chip::match_any(__chip::active, value);
}
template <class T>
__CHIP_DEVICE unsigned long long __match_any_sync(unsigned long long mask, T value) {
  return __chip::match_any(mask, value);
}
template <class T> __CHIP_DEVICE unsigned long long __match_all(T value, int *all_equal) {
  return __chip::match_all(__chip::active, value, all_equal);
}
template <class T>
__CHIP_DEVICE unsigned long long __match_all_sync(unsigned long long mask, T value,
                                                  int *all_equal) {
  return __chip::match_all(mask, value, all_equal);
}

#define __CHIP_REDUCE(name, T, operation)                                                          \
  __CHIP_WEAK_DEVICE T name(unsigned long long mask, T value) {                                    \
    return __chip_v1_reduce(mask, value, operation);                                               \
  }
__CHIP_REDUCE(__reduce_add_sync, int, __chip_reduce_add)
__CHIP_REDUCE(__reduce_add_sync, unsigned, __chip_reduce_add)
__CHIP_REDUCE(__reduce_min_sync, int, __chip_reduce_min_signed)
__CHIP_REDUCE(__reduce_min_sync, unsigned, __chip_reduce_min_unsigned)
__CHIP_REDUCE(__reduce_max_sync, int, __chip_reduce_max_signed)
__CHIP_REDUCE(__reduce_max_sync, unsigned, __chip_reduce_max_unsigned)
__CHIP_REDUCE(__reduce_and_sync, unsigned, __chip_reduce_and)
__CHIP_REDUCE(__reduce_or_sync, unsigned, __chip_reduce_or)
__CHIP_REDUCE(__reduce_xor_sync, unsigned, __chip_reduce_xor)
#undef __CHIP_REDUCE
