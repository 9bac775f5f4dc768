// Operations that a CPU, or the tools on the way to it, would answer differently from a GPU.
#include "language/checks.h"

DEVICE_CASE(floats_saturate_when_cast, 32) {
  const float huge = opaque(1e30f) + threadIdx.x, nan = opaque(NAN) + threadIdx.x;
  CHECK(int(huge) == INT_MAX && int(-huge) == INT_MIN && int(nan) == 0);
  CHECK(unsigned(huge) == UINT_MAX && unsigned(-huge) == 0);
  CHECK((long long)double(huge) == LLONG_MAX && (unsigned long long)huge == ULLONG_MAX);
  CHECK(int(opaque(-2.9f) - threadIdx.x) == -2 - int(threadIdx.x));
}

DEVICE_CASE(a_bool_extends_to_all_128_bits, 1) {
  const auto wide = opaque((unsigned _BitInt(128))0) - (opaque(3) > threadIdx.x);
  CHECK(opaque((unsigned long long)(wide >> 64)) == ~0ull);
}

HOST_CASE(dividing_by_zero_does_not_kill_the_process) {
  const auto quotients = on_device<int>(std::vector<int>{0, -1, 2},
                                        [](int divisor, int &result) { result = INT_MIN / divisor; });
  REQUIRE(quotients[2] == INT_MIN / 2);
}
