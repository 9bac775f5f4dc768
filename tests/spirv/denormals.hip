// Floats around the smallest normal one, bit for bit against the host's.
#include "harness/kernels.h"

#include <cstring>
#include <random>

struct Inputs {
  float x, y, z;
};
// clang-format off
#define OPERATIONS(F) \
  F(x + y) F(x - y) F(x * y) F(x / y) F(sqrtf(x)) F(fmaf(x, y, z)) F(fmodf(x, y)) F(floorf(x)) \
  F(ceilf(x)) F(x < y) F(x == y) F(fminf(x, y)) F(fmaxf(x, y)) F(double(x) * 0x1p30) F(double(x) * y) \
  F(remainderf(x, y) + 0.f) F(nextafterf(x, y)) F(exp2f(x < y ? -140 : -149))
// clang-format on
#define COUNT(...) +1
#define NAME(...) #__VA_ARGS__,
#define EVALUATE(...) *next++ = (__VA_ARGS__);
struct Results {
  float values[OPERATIONS(COUNT)];
};
__host__ __device__ void evaluate(Inputs in, float *next) {
  const float x = in.x, y = in.y, z = in.z;
  OPERATIONS(EVALUATE)
}

CASE(denormals_are_kept) {
  std::mt19937 random(1);
  auto any = [&] {
    const unsigned exponents[] = {0, 0, 1, 24, 52, 104, 126}, runs = ~0u >> random() % 32;
    unsigned exponent = exponents[random() % 7] + random() % 2 * (random() % 24);
    unsigned bits = random() << 31 | exponent << 23 | (random() % 2 ? runs : random()) % (1 << 23) | 1;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
  };
  std::vector<Inputs> inputs(100000);
  for (Inputs &in : inputs) in = {any(), any(), any()};
  const auto results =
      on_device<Results>(inputs, [] __device__(Inputs in, Results &out) { evaluate(in, out.values); });
  const char *names[] = {OPERATIONS(NAME)};
  int wrong[std::size(names)] = {};
  for (size_t i = 0; i < inputs.size(); ++i) {
    Results right;
    evaluate(inputs[i], right.values);
    for (size_t k = 0; k < std::size(names); ++k)
      if (!same(results[i].values[k], right.values[k]) && ++failures && !wrong[k]++)
        printf("%s is %a, not %a, for %a %a %a\n", names[k], results[i].values[k], right.values[k],
               inputs[i].x, inputs[i].y, inputs[i].z);
  }
}

// Each is called with denormals, and where its result may be one.
// clang-format off
#define FUNCTIONS(F) \
  F(sin(x)) F(tan(x)) F(asin(x)) F(atan(x)) F(sinh(x)) F(tanh(x)) F(asinh(x)) F(atanh(x)) F(expm1(x)) \
  F(log1p(x)) F(erf(x)) F(log(x)) F(log2(x)) F(log10(x)) F(cbrt(x)) F(lgamma(x)) F(tgamma(x)) F(hypot(x, y)) \
  F(atan2(x, y)) F(atan2(x, z)) F(pow(x, z)) F(pow(x, T(1))) F(pow(z / 8 + 1, T(-760))) F(pow(T(0), x)) \
  F(exp10(z * 4 - 41)) F(erfc(z / 2 + T(9.5))) F(tgamma(z * 2 - 38))
// clang-format on
struct Values {
  float values[FUNCTIONS(COUNT)];
};
template <class T> __host__ __device__ void apply(T x, T y, T z, T *next) { FUNCTIONS(EVALUATE) }

CASE(functions_keep_denormals) {
  std::mt19937 random(2);
  auto denormal = [&] { return ldexpf(int(random()) >> random() % 23 >> 8 | 1, -149); };
  std::vector<Inputs> inputs(4000);
  // With so few bits in z, the arguments made of it are exact.
  for (Inputs &in : inputs) in = {denormal(), denormal(), (int(random()) >> 16 | 1) * 0x1p-15f};
  const auto results = on_device<Values>(
      inputs, [] __device__(Inputs in, Values &out) { apply(in.x, in.y, in.z, out.values); });
  const char *names[] = {FUNCTIONS(NAME)};
  int wrong[std::size(names)] = {};
  for (size_t i = 0; i < inputs.size(); ++i) {
    double right[std::size(names)];
    apply<double>(inputs[i].x, inputs[i].y, inputs[i].z, right);
    for (size_t k = 0; k < std::size(names); ++k) {
      const float got = results[i].values[k];
      const bool is_near = fabs(got - right[k]) <= fmax(fabs(right[k]) * 0x1p-19, 0x1p-149);
      if (!is_near && !same<float>(got, right[k]) && ++failures && !wrong[k]++)
        printf("%s is %a, not %a, for %a %a %a\n", names[k], got, right[k], inputs[i].x, inputs[i].y, inputs[i].z);
    }
  }
}
