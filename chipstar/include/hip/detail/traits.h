// The little of <type_traits> and <bit> that the device library needs; hiprtc cannot afford those.
#pragma once

#include <hip/detail/qualifiers.h>

namespace __chip {

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;
using usize = __SIZE_TYPE__;

template <bool Condition, class T> struct enable {};
template <class T> struct enable<true, T> {
  using type = T;
};
template <bool Condition, class T = int> using only_if = typename enable<Condition, T>::type;

// A parameter of this type takes no part in template argument deduction.
template <class T> using same_as = typename enable<true, T>::type;

template <bool Condition, class Then, class Else> struct choice {
  using type = Then;
};
template <class Then, class Else> struct choice<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using choose = typename choice<Condition, Then, Else>::type;

template <class T> struct number {
  static constexpr bool integer = false, real = false, any = false;
};
#define __CHIP_NUMBER(T, is_real)                                                                  \
  template <> struct number<T> {                                                                   \
    static constexpr bool integer = !is_real, real = is_real, any = true;                          \
  };
__CHIP_NUMBER(bool, false)
__CHIP_NUMBER(char, false)
__CHIP_NUMBER(signed char, false)
__CHIP_NUMBER(unsigned char, false)
__CHIP_NUMBER(short, false)
__CHIP_NUMBER(unsigned short, false)
__CHIP_NUMBER(int, false)
__CHIP_NUMBER(unsigned, false)
__CHIP_NUMBER(long, false)
__CHIP_NUMBER(unsigned long, false)
__CHIP_NUMBER(long long, false)
__CHIP_NUMBER(unsigned long long, false)
__CHIP_NUMBER(float, true)
__CHIP_NUMBER(double, true)
#undef __CHIP_NUMBER

template <class T> __CHIP_BOTH T &&any_value();
template <class T> __CHIP_BOTH T by_value(T);
template <class T, class U>
using common = decltype(by_value(true ? any_value<T>() : any_value<U>()));

template <class To, class From> __CHIP_BOTH constexpr To bit_cast(const From &from) {
  return __builtin_bit_cast(To, from);
}

} // namespace __chip
