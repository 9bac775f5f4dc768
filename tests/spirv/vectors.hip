// Code that a CPU runs in vectors of threads, at the places where its shortcuts stop being right.
#include "language/checks.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

template <class T> __global__ void divide(T *out, const T *dividends, const T *divisors, T common) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  out[i] = dividends[i] / divisors[i];
  out[n + i] = dividends[i] % divisors[i];
  out[2 * n + i] = dividends[i] / common;
}

template <class T> void check_division() {
  const int n = 1 << 16;
  const T largest = std::numeric_limits<T>::max();
  std::mt19937 random;
  std::vector<T> x(n), d(n);
  for (int i = 0; i < n; i++) {
    do d[i] = T(random()) >> i % 31; while (d[i] == 0 || d[i] == T(-1));
    // Multiples of the divisor, and their neighbours, are where rounding would show.
    x[i] = unsigned(T(random()) / d[i] * d[i]) + i % 3 - 1;
  }
  x[0] = largest, x[1] = std::numeric_limits<T>::min();
  Buffer<T> dividends(x), divisors(d), out(3 * n);
  for (T common : {T(1), T(49), T(-3), largest}) {
    divide<<<n / 64, 64>>>(out.data, dividends.data, divisors.data, common);
    const auto got = out.read();
    for (int i = 0; i < n; i++)
      REQUIRE(got[i] == x[i] / d[i] && got[n + i] == x[i] % d[i] && got[2 * n + i] == x[i] / common);
  }
}

HOST_CASE(division_is_exact) { check_division<int>(), check_division<unsigned>(); }

__host__ __device__ void shift_rows(int *out, const int *in, int i, int width) {
  const int x = i % width, y = i / width;
  out[y * width + (x + 5) % width] =
      in[y] + 3 * in[y * width + (x > 2 ? x - 2 : 0)] + 5 * in[2 * x] + 7 * in[(unsigned char)(x + y)];
}

__global__ void shift_all_rows(int *out, const int *in, int width) {
  shift_rows(out, in, blockIdx.x * blockDim.x + threadIdx.x, width);
}

HOST_CASE(indices_wrap_at_the_ends_of_rows) {
  for (int width : {1, 7, 16, 50, 300}) {
    std::vector<int> values(64 * width + 256), wanted(values.size());
    std::iota(values.begin(), values.end(), 1);
    Buffer<int> in(values), out(values.size());
    shift_all_rows<<<width, 64>>>(out.data, in.data, width);
    for (int i = 0; i < 64 * width; i++) shift_rows(wanted.data(), values.data(), i, width);
    REQUIRE(out.read() == wanted);
  }
}

__global__ void march(int *out, const int *in, int rounds, int step) {
  __shared__ int tile[64];
  int down = 1000 + threadIdx.x, own = threadIdx.x, sum = 0;
  in += threadIdx.x;
  for (int round = 0; round < rounds; round++, in += step, down -= round, own += threadIdx.x) {
    tile[threadIdx.x] = *in;
    __syncthreads();
    sum += tile[63 - threadIdx.x] * down + own;
    __syncthreads();
  }
  out[threadIdx.x] = sum + *in;
}

HOST_CASE(indices_advance_across_barriers) {
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 0);
  Buffer<int> in(values), out(64);
  march<<<1, 64>>>(out.data, in.data, 9, 70);
  const auto got = out.read();
  for (int t = 0; t < 64; t++) {
    int sum = 9 * 70 + t;
    for (int r = 0; r < 9; r++) sum += (70 * r + 63 - t) * (1000 + t - r * (r + 1) / 2) + t * (r + 1);
    REQUIRE(got[t] == sum);
  }
}

struct Tally {
  int counts[3];
  float weight;
};

HOST_CASE(branches_on_data) {
  auto tally = [] __host__ __device__(unsigned bits, Tally &result) {
    int zeros = 0, ones = 0, others = 0;
    float weight = 1;
    for (int n = 0; n < 16; n++, bits /= 4) {
      switch (bits % 4) {
      case 0: zeros++, weight = weight * 2 + n; break;
      case 1: ones += zeros > 2 ? n * n + 3 * zeros : 1; break;
      case 2: others ^= 5 * ones + 1; break;
      }
    }
    result = {{zeros, ones, others}, weight};
  };
  std::vector<unsigned> inputs(1000);
  std::generate(inputs.begin(), inputs.end(), std::mt19937());
  const auto got = on_device<Tally>(inputs, tally, in_rows);
  for (size_t i = 0; i < inputs.size(); i++) {
    Tally wanted;
    tally(inputs[i], wanted);
    REQUIRE(memcmp(&got[i], &wanted, sizeof wanted) == 0);
  }
}

DEVICE_CASE(private_arrays_stay_private, 40) {
  const int t = threadIdx.x, n = opaque(12);
  short filled[12] = {};
  int counted[12];
  for (int k = 0; k < n; k++) counted[k] = 100 * t + k, filled[(k + t) % n] += k < 3;
  int *chosen = &counted[filled[t % n] + t % 5];
  __syncthreads();
  CHECK(*chosen == 100 * t + 1 + t % 5 && filled[(t + 3) % n] == 0);
}
