// Puts the device overloads into namespace std. Coming before <cmath> keeps its own for the host.
#pragma once

namespace std {
#define __CHIP_ONE(name) using ::name;
#define __CHIP_TWO(name) __CHIP_ONE(name) __CHIP_ONE(name##f)
// clang-format off
__CHIP_TWO(acos) __CHIP_TWO(acosh) __CHIP_TWO(asin) __CHIP_TWO(asinh) __CHIP_TWO(atan)
__CHIP_TWO(atan2) __CHIP_TWO(atanh) __CHIP_TWO(cbrt) __CHIP_TWO(ceil) __CHIP_TWO(copysign)
__CHIP_TWO(cos) __CHIP_TWO(cosh) __CHIP_TWO(erf) __CHIP_TWO(erfc) __CHIP_TWO(exp) __CHIP_TWO(exp2)
__CHIP_TWO(expm1) __CHIP_TWO(fabs) __CHIP_TWO(fdim) __CHIP_TWO(floor) __CHIP_TWO(fma)
__CHIP_TWO(fmax) __CHIP_TWO(fmin) __CHIP_TWO(fmod) __CHIP_TWO(frexp) __CHIP_TWO(hypot)
__CHIP_TWO(ilogb) __CHIP_TWO(ldexp) __CHIP_TWO(lgamma) __CHIP_TWO(llrint) __CHIP_TWO(llround)
__CHIP_TWO(log) __CHIP_TWO(log10) __CHIP_TWO(log1p) __CHIP_TWO(log2) __CHIP_TWO(logb)
__CHIP_TWO(lrint) __CHIP_TWO(lround) __CHIP_TWO(modf) __CHIP_TWO(nan) __CHIP_TWO(nearbyint)
__CHIP_TWO(nextafter) __CHIP_TWO(pow) __CHIP_TWO(remainder) __CHIP_TWO(remquo) __CHIP_TWO(rint)
__CHIP_TWO(round) __CHIP_TWO(scalbln) __CHIP_TWO(scalbn) __CHIP_TWO(sin) __CHIP_TWO(sinh)
__CHIP_TWO(sqrt) __CHIP_TWO(tan) __CHIP_TWO(tanh) __CHIP_TWO(tgamma) __CHIP_TWO(trunc)
__CHIP_ONE(abort) __CHIP_ONE(abs) __CHIP_ONE(labs) __CHIP_ONE(llabs) __CHIP_ONE(fpclassify)
__CHIP_ONE(isfinite) __CHIP_ONE(isgreater) __CHIP_ONE(isgreaterequal) __CHIP_ONE(isinf)
__CHIP_ONE(isless) __CHIP_ONE(islessequal) __CHIP_ONE(islessgreater) __CHIP_ONE(isnan)
__CHIP_ONE(isnormal) __CHIP_ONE(isunordered) __CHIP_ONE(signbit) __CHIP_ONE(printf)
__CHIP_ONE(malloc) __CHIP_ONE(free) __CHIP_ONE(memcpy) __CHIP_ONE(memset)
// clang-format on
#undef __CHIP_ONE
#undef __CHIP_TWO
} // namespace std
