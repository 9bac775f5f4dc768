// Operations that C++ leaves undefined and that crash or differ on a CPU, but not on a GPU.
#include "language/checks.h"

DEVICE_CASE(floats_saturate_when_cast, 32) {
  const float huge = opaque(1e30f) + threadIdx.x, nan = opaque(NAN) + threadIdx.x;
  CHECK(int(huge) == INT_MAX && int(-huge) == INT_MIN && int(nan) == 0);
  CHECK(unsigned(huge) == UINT_MAX && unsigned(-huge) == 0);
  CHECK((long long)double(huge) == LLONG_MAX && (unsigned long long)huge == ULLONG_MAX);
  CHECK(int(opaque(-2.9f) - threadIdx.x) == -2 - int(threadIdx.x));
}

HOST_CASE(dividing_by_zero_does_not_kill_the_process) {
  const auto quotients = on_device<int>(std::vector<int>{0, -1, 2},
                                        [](int divisor, int &result) { result = INT_MIN / divisor; });
  REQUIRE(quotients[2] == INT_MIN / 2);
}
