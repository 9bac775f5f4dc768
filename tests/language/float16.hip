// Half and bfloat16, on the device and on the host, against rounding by search among all values.
#include "harness/kernels.h"
#include "samples.h"

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

enum Mode { nearest, towards_zero, upwards, downwards };

// Infinity stands as the next power of two, which is where rounding to nearest puts it.
template <class T> static long double magnitude_of(int bits) {
  int fraction_bits = std::is_same_v<T, half> ? 10 : 7, bias = (1 << (14 - fraction_bits)) - 1;
  int exponent = std::max(bits >> fraction_bits, 1);
  return ldexpl(bits - ((exponent - 1) << fraction_bits), exponent - bias - fraction_bits);
}

template <class T> static float rounded(long double x, Mode mode = nearest) {
  if (!std::isfinite(x))
    return x;
  int infinity = std::is_same_v<T, half> ? 0x7c00 : 0x7f80, below = 0;
  for (int step = 0x4000; step; step /= 2)
    if (below + step < infinity && magnitude_of<T>(below + step) <= fabsl(x))
      below += step;
  long double under = fabsl(x) - magnitude_of<T>(below),
              over = magnitude_of<T>(below + 1) - fabsl(x);
  bool away = mode == nearest ? over < under || (over == under && below % 2)
                              : under > 0 && mode == (x < 0 ? downwards : upwards);
  return copysignl(below + away == infinity ? INFINITY : magnitude_of<T>(below + away), x);
}

template <class T> struct Input {
  T a, b, c;
  float single;
  double wide;
  long long integer;
};

struct Results {
  float values[160];
};

// Gives each value that the headers compute, with the reference's, to `note`.
#define NOTE(got, ...) note(__LINE__, float(got), [&] __host__ { return __VA_ARGS__; })
#define MODES(name, argument, ...)                                                                 \
  {                                                                                                \
    Mode mode = nearest;                                                                           \
    NOTE(name##_rn(argument), __VA_ARGS__), mode = towards_zero;                                   \
    NOTE(name##_rz(argument), __VA_ARGS__), mode = upwards;                                        \
    NOTE(name##_ru(argument), __VA_ARGS__), mode = downwards;                                      \
    NOTE(name##_rd(argument), __VA_ARGS__);                                                        \
  }
#define INTEGER(format, name, Integer)                                                             \
  MODES(__##name##2##format, Integer(in.integer), rounded<T>(Integer(in.integer), mode))           \
  MODES(__##format##2##name, in.a, whole<Integer>(a, mode))
#define CONVERSIONS(format)                                                                        \
  NOTE(__float2##format(in.single), rounded<T>(in.single));                                        \
  NOTE(__double2##format(in.wide), rounded<T>(in.wide));                                           \
  MODES(__float2##format, in.single, rounded<T>(in.single, mode))                                  \
  INTEGER(format, short, short)                                                                    \
  INTEGER(format, ushort, ushort)                                                                  \
  INTEGER(format, int, int)                                                                        \
  INTEGER(format, uint, unsigned)                                                                  \
  INTEGER(format, ll, int64_t)                                                                     \
  INTEGER(format, ull, uint64_t)
// The pair's halves get their operands in opposite orders.
#define BOTH(scalar, pair, ...)                                                                    \
  NOTE(scalar(in.a, in.b), __VA_ARGS__);                                                           \
  NOTE(pair(ab, ba).x, __VA_ARGS__);                                                               \
  NOTE(pair(ba, ab).y, __VA_ARGS__);
#define COMPARISON(name, op)                                                                       \
  NOTE(__h##name(in.a, in.b) + 2 * float(__h##name##2(ba, ab).y) + 4 * __hb##name##2(ab, ba),      \
       ordered * (3 * (a op b) + 4 * (a op b && b op a)));                                         \
  NOTE(__h##name##u(in.a, in.b) + 2 * float(__h##name##u2(ab, ba).x) + 4 * __hb##name##u2(ab, ba), \
       ordered ? 3 * (a op b) + 4 * (a op b && b op a) : 7);                                       \
  NOTE(in.a op in.b, a op b);

template <class Integer> static float whole(double x, Mode mode) {
  using Limits = std::numeric_limits<Integer>;
  x = mode == nearest        ? rint(x)
      : mode == towards_zero ? trunc(x)
      : mode == upwards      ? ceil(x)
                             : floor(x);
  return x != x ? 0 : Integer(fminl(fmaxl(x, Limits::min()), Limits::max()));
}
static float unit(float x) { return x > 0 ? fminf(x, 1) : 0; }

// A tiny term must still break a tie, however far below the other it is.
static long double exact_sum(long double a, long double b) {
  if (fabsl(a) < fabsl(b))
    std::swap(a, b);
  return b != 0 && std::isfinite(a + b) ? a + copysignl(fmaxl(fabsl(b), fabsl(a) * 0x1p-40L), b)
                                        : a + b;
}

template <class T, class Pair, class Note>
__host__ __device__ void compute(const Input<T> &in, Note note) {
  float a = in.a, b = in.b, c = in.c;
  bool ordered = a == a && b == b;
  Pair ab(in.a, in.b), ba(in.b, in.a), cc(in.c, in.c);
  if constexpr (std::is_same_v<T, half>) {
    CONVERSIONS(half)
  } else {
    CONVERSIONS(bfloat16)
  }
  BOTH(__hadd, __hadd2, rounded<T>(exact_sum(a, b)))
  BOTH(__hsub, __hsub2, rounded<T>(exact_sum(a, -b)))
  BOTH(__hmul, __hmul2, rounded<T>(double(a) * b))
  BOTH(__hdiv, __h2div, rounded<T>(double(a) / b))
  BOTH(__hadd_sat, __hadd2_sat, unit(rounded<T>(exact_sum(a, b))))
  BOTH(__hsub_sat, __hsub2_sat, unit(rounded<T>(exact_sum(a, -b))))
  BOTH(__hmul_sat, __hmul2_sat, unit(rounded<T>(double(a) * b)))
  BOTH(__hmax, __hmax2, a == b ? a : fmaxf(a, b))
  BOTH(__hmin, __hmin2, a == b ? a : fminf(a, b))
  BOTH(__hmax_nan, __hmax2_nan, !ordered ? NAN : a < b ? b : a)
  BOTH(__hmin_nan, __hmin2_nan, !ordered ? NAN : b < a ? b : a)
  NOTE(__hfma(in.a, in.b, in.c), rounded<T>(exact_sum(double(a) * b, c)));
  NOTE(__hfma2(ab, ba, cc).y, rounded<T>(exact_sum(double(a) * b, c)));
  NOTE(__hfma2_sat(ab, ba, cc).x + __hfma_sat(in.a, in.b, in.c),
       2 * unit(rounded<T>(exact_sum(double(a) * b, c))));
  NOTE(in.a * in.b - in.c, rounded<T>(exact_sum(rounded<T>(double(a) * b), -c)));
  NOTE(__habs2(ab).y, fabsf(b)), NOTE(__habs(in.a), fabsf(a)), NOTE(__hneg2(ab).y, -b),
      NOTE(__hneg(in.a), -a);
  NOTE(__hisnan(in.a) + 2 * __hisinf(in.a), std::isnan(a) + 2 * std::isinf(a));
  NOTE(float(__hisnan2(ab).y) + 2 * __hisinf2(ab).y, std::isnan(b) + 2 * std::isinf(b));
  COMPARISON(eq, ==)
  COMPARISON(ne, !=) COMPARISON(lt, <) COMPARISON(le, <=) COMPARISON(gt, >) COMPARISON(ge, >=)
}

template <class T, class Pair> static void compare_format() {
  std::mt19937_64 random(3);
  std::vector<Input<T>> inputs;
  for (auto &sample : samples<double>(3000)) {
    // Just beside a tie, where rounding twice goes wrong.
    double tie = (magnitude_of<T>(inputs.size()) + magnitude_of<T>(inputs.size() + 1)) / 2 *
                 (1 + sample.n * 1e-12);
    inputs.push_back({T(sample.x), T(sample.y), T(sample.z), float(sample.n % 2 ? sample.x : tie),
                      sample.n % 2 ? tie : sample.y, (long long)random() >> random() % 64});
  }
  auto got = on_device<Results>(inputs, [] __device__(const Input<T> &in, Results &out) {
    float *next = out.values;
    compute<T, Pair>(in, [&](int, float value, auto) { *next++ = value; });
  });
  for (size_t i = 0; i < inputs.size(); ++i) {
    float *next = got[i].values;
    compute<T, Pair>(inputs[i], [&] __host__(int line, float on_host, auto reference) {
      float wanted = reference(), on_device = *next++;
      if (!same(on_host, wanted) || !same(on_device, wanted))
        fail(line, "input " + std::to_string(i) + ", value " +
                       std::to_string(next - got[i].values) +
                       (same(on_host, wanted) ? " on the device" : " on the host"));
    });
    REQUIRE(next <= std::end(got[i].values));
  }
}

CASE(half_arithmetic) { compare_format<half, half2>(); }
CASE(bfloat16_arithmetic) { compare_format<__hip_bfloat16, __hip_bfloat162>(); }

#define PAIRS(format, T, Pair, one_bits)                                                           \
  Pair p = make_##format##2(opaque(1.f), 2), q = __floats2##format##2_rn(3, opaque(4.f));          \
  CHECK(__##format##_as_ushort(p.x) == one_bits &&                                                 \
        __##format##_as_short(-p.x) == short(0x8000 | one_bits));                                  \
  CHECK(__##format##2float(__ushort_as_##format(one_bits)) == 1 &&                                 \
        __short_as_##format(one_bits) == p.x);                                                     \
  CHECK(__low2float(p) == 1 && __high2float(p) == 2 && __low2##format(q) == 3 &&                   \
        __high2##format(q) == 4);                                                                  \
  CHECK(__low2##format##2(p) == Pair(1, 1) && __high2##format##2(p) == __float2##format##2_rn(2)); \
  CHECK(__lows2##format##2(p, q) == Pair(1, 3) &&                                                  \
        __highs2##format##2(p, q) == __halves2##format##2(2, 4));                                  \
  CHECK(__lowhigh2highlow(p) == __float22##format##2_rn(make_float2(2, 1)) &&                      \
        __##format##2##format##2(q.x) == Pair(3, 3));                                              \
  CHECK(__##format##22float2(-p * q + q / p) == make_float2(0, -6) && p < q && p != q &&           \
        !(p >= q));                                                                                \
  T step = p.y;                                                                                    \
  CHECK(step++ == 2 && --step == 2 && (step *= step) == 4 && step * .25f == 1 &&                   \
        (p += q) == Pair(4, 6));                                                                   \
  CHECK(__shfl_xor(Pair(threadIdx.x, 5), 1) == Pair(threadIdx.x ^ 1, 5));                          \
  __shared__ Pair sums[2];                                                                         \
  sums[threadIdx.x % 2] = Pair(0, 0);                                                              \
  __syncthreads();                                                                                 \
  atomicAdd(&sums[0], Pair(1, 2)),                                                                 \
      unsafeAtomicAdd(threadIdx.x < 8 ? &sums[1].x : &sums[1].y, T(1));                            \
  __syncthreads();                                                                                 \
  CHECK(sums[0] == Pair(32, 64) && sums[1] == Pair(8, 24));                                        \
  T x = opaque(.3f) * (threadIdx.x + 1);                                                           \
  MATH(ceil)                                                                                       \
  MATH(floor)                                                                                      \
  MATH(trunc)                                                                                      \
  MATH(rint)                                                                                       \
  MATH(sqrt)                                                                                       \
  MATH(rsqrt) MATH(exp) MATH(exp2) MATH(exp10) MATH(log) MATH(log2) MATH(log10) MATH(sin)          \
      MATH(cos) MATH(tanh) CHECK(hrcp(x) == T(1) / x && h2rcp(q).y == .25f);
#define MATH(name)                                                                                 \
  CHECK(h##name(x) == decltype(x)(name##f(x)) && h2##name(decltype(p)(1, x)).y == h##name(x));

DEVICE_CASE(half_pairs, 32) {
  PAIRS(half, half, half2, 0x3c00)
  CHECK(amd_mixed_dot(p, q, .5f, false) == 36.5f && amd_mixed_dot(p, q, 0, true) == 1);
  CHECK(__half2_raw(q * 2).data.y == 8 && __half_raw(q.x).data == 3 && float2(q).y == 4);
  CHECK((q.data * 2).x == 6 && q.data.y == 4);
  CHECK(fma(opaque(_Float16(3)), _Float16(683), _Float16(-1)) == 2048);
  static_assert(std::is_assignable_v<half, volatile __half_raw &> &&
                std::is_assignable_v<half, volatile __half_raw>);
  static_assert(__half_as_ushort(__ushort_as_half(7)) == 7);
  __shared__ volatile half cell;
  cell = q.y;
  CHECK(half(cell) == 4 && HIPRT_MAX_NORMAL_FP16 == 65504);
}

DEVICE_CASE(bfloat16_pairs, 32) {
  PAIRS(bfloat16, __hip_bfloat16, __hip_bfloat162, 0x3f80)
  hip_bfloat16 older(opaque(1.005f)), cut(opaque(1.005f), hip_bfloat16::truncate);
  CHECK(older.data == 0x3f81 && cut == 1 && cut < older &&
        (-(older - cut) * older / older).data == 0xbc00);
  CHECK(++cut == 2 && (cut += cut) == 4 && std::isnan(hip_bfloat16(opaque(NAN))) &&
        std::isinf(cut / (cut - cut)));
}

// Each thread takes one bit pattern in each format.
DEVICE_CASE(eight_bit_floats, 256, 4) {
  auto format = __hip_fp8_interpretation_t(threadIdx.y);
  const float smallest[] = {0x1p-9f, 0x1p-16f, 0x1p-10f, 0x1p-17f},
              largest[] = {448, 57344, 240, 57344};
  const unsigned last[] = {0x7e, 0x7b, 0x7f, 0x7f}, bits = threadIdx.x, sign = bits & 0x80;
  half2 two = __hip_cvt_fp8x2_to_halfraw2(bits | (bits + 1) << 8, format);
  float x = half(__hip_cvt_fp8_to_halfraw(bits, format)), next = two.y, middle = (x + next) / 2;
  if (bits - sign > last[format] || (bits == 0x80 && format >= __HIP_E4M3_FNUZ)) {
    CHECK(format == __HIP_E5M2 && bits - sign == 0x7c ? isinf(x) : isnan(x));
  } else if (bits - sign == last[format]) {
    CHECK(fabsf(x) == largest[format] &&
          __hip_cvt_float_to_fp8(2 * x, __HIP_SATFINITE, format) == bits);
    CHECK(__hip_cvt_float_to_fp8(2 * x, __HIP_NOSAT, format) == (sign | (last[format] + 1)));
  } else {
    CHECK(x == two.x && fabsf(next) > fabsf(x) && signbit(x) == bool(sign) &&
          (bits != 1 || x == smallest[format]));
    CHECK(__hip_cvt_float2_to_fp8x2({middle, x}, __HIP_NOSAT, format) ==
          ((bits + bits % 2) | bits << 8));
    CHECK(__hip_cvt_double2_to_fp8x2({middle * (1 + 1e-12), x}, __HIP_NOSAT, format) ==
          (bits + 1 | bits << 8));
    CHECK(__hip_cvt_double_to_fp8(middle * (1 - 1e-12), __HIP_NOSAT, format) == bits);
    CHECK(__hip_cvt_halfraw2_to_fp8x2(two, __HIP_NOSAT, format) ==
          __hip_cvt_bfloat16raw2_to_fp8x2(__hip_bfloat162(x, next), __HIP_NOSAT, format));
    CHECK(__hip_cvt_halfraw_to_fp8(two.x, __HIP_NOSAT, format) == bits &&
          __hip_cvt_bfloat16raw_to_fp8(__hip_bfloat16(x), __HIP_NOSAT, format) == bits);
  }
  CHECK(__hip_fp8_e4m3(opaque(1)).__x == 0x38 && __hip_fp8_e5m2_fnuz(opaque(-0.f)).__x == 0 &&
        __hip_fp8_e4m3_fnuz(opaque(NAN)).__x == 0x80);
  CHECK(__hip_fp8_e5m2_fnuz(opaque(-INFINITY)).__x == 0x80 &&
        __hip_fp8_e5m2_fnuz(opaque(1e300)).__x == 0x7f);
  CHECK(float4(__hip_fp8x4_e5m2(float4(opaque(1.1f), 2, -3, 1e9f))) == float4(1, 2, -3, 57344));
}

static_assert(sizeof(half) == 2 && alignof(half2) == 4 && alignof(__hip_bfloat162) == 4);
static_assert(std::is_trivial_v<half> && std::is_trivial_v<half2> &&
              std::is_trivial_v<hip_bfloat16>);

// NVIDIA's assembler loses the upper word of this store, unless its PTX is edited.
__global__ void narrow_in_place(float4 *data) {
  const float4 x = *data;
  const half2 pairs[] = {make_half2(x.x, x.y), make_half2(x.z, x.w)};
  uint64_t word;
  memcpy(&word, pairs, sizeof word);
  *(uint64_t *)data = word;
}

CASE(four_converted_halves_make_one_store) {
  Buffer<float4> data(std::vector<float4>{{1, 2, 3, 4}});
  narrow_in_place<<<1, 1>>>(data);
  EQUAL(__builtin_bit_cast(ulonglong2, data.at()).x, 0x4400420040003c00);
}
