// Denormal floats. FLUSHED says whether the options asked for them to be taken as zero.
#include "harness/kernels.h"

constexpr float least = 0x1p-126f, denormal = 0x1p-130f;

// The bits of what should be a denormal, or else a zero of its sign.
__device__ bool is(float got, float exact) {
  unsigned bits = __float_as_uint(exact);
  return __float_as_uint(got) == (FLUSHED ? bits & 0x80000000 : bits);
}

DEVICE_CASE(results, 32) {
  CHECK(is(opaque(least) * 0x1p-4f, denormal));
  CHECK(is(opaque(-least) / opaque(16.f), -denormal));
  CHECK(is(opaque(least * 1.0625f) - opaque(least), denormal));
  CHECK(is(fmaf(opaque(least), 0x1p-4f, opaque(0.f)), denormal));
  CHECK(is(float(opaque(0x1p-130)), denormal));
  CHECK((exp2f(opaque(-130.f)) == 0) == FLUSHED);
  CHECK(opaque(least) * 1.5f == 0x1.8p-126f);
}

DEVICE_CASE(operands, 32) {
  CHECK(opaque(denormal) * 0x1p100f == (FLUSHED ? 0 : 0x1p-30f));
  CHECK((opaque(denormal) > 0) == !FLUSHED);
  CHECK(sqrtf(opaque(denormal)) == (FLUSHED ? 0 : 0x1p-65f));
  CHECK(double(opaque(denormal)) == (FLUSHED ? 0 : 0x1p-130));
}

DEVICE_CASE(directed_rounding, 1) {
  CHECK(__fadd_ru(opaque(0x1p-110f), opaque(0x1.000002p-125f)) == 0x1.000202p-110f);
  CHECK(is(__fmul_ru(opaque(1e-30f), opaque(1e-30f)), 0x1p-149f));
}

DEVICE_CASE(what_the_compiler_folds, 1) {
  float small = least, factor = 0x1p-4f;
  CHECK(is(small * factor, denormal));
  small = denormal;
  CHECK(double(small) == (FLUSHED ? 0 : 0x1p-130));
}

__global__ void pick(float *to, const float *from) { *to = from[2] ? from[1] : from[0]; }

CASE(copies_keep_their_bits) {
  Buffer<float> from({1.f, denormal, 1.f}), to;
  pick<<<1, 1>>>(to, from);
  CHECK(to.at() == denormal);
}

DEVICE_CASE(doubles_are_kept, 32) {
  CHECK(__double_as_longlong(opaque(0x1p-1022) * .5) == 1ll << 51);
}

// --use_fast_math is no licence to forget NaN, or to touch the host's arithmetic.
DEVICE_CASE(special_values_stay, 32) {
  CHECK(isnan(opaque(0.f) / opaque(0.f)) && opaque(1e30f) + 1 - opaque(1e30f) == 0);
  CHECK(fabsf(expf(opaque(1.f)) - 2.7182818f) < 1e-5f && fabsf(std::sin(opaque(1.f)) - .84147f) < 1e-4f);
}

CASE(the_host_is_unchanged) {
  volatile float small = least, zero = 0;
  CHECK(small * 0x1p-4f != 0 && std::isnan(zero / zero));
}
