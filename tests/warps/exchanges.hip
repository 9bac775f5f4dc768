// Lanes pass values through plain shared memory with nothing in between, as AMD's programs do.
#include "language/checks.h"

DEVICE_CASE(a_warp_transposes_a_tile_twice, 64) {
  __shared__ unsigned tiles[2][32][32];
  const unsigned lane = threadIdx.x % 32, side = opaque(32u);
  auto &tile = tiles[threadIdx.x / 32];
  for (unsigned round = 0; round < opaque(2u); ++round) {
    for (unsigned row = 0; row < side; ++row)
      tile[row][lane] = round * 1024 + row * 32 + lane;
    unsigned sum = 0;
    for (unsigned column = 0; column < side; ++column)
      sum += tile[lane][column];
    CHECK(sum == round * 32768 + lane * 1024 + 496);
  }
}

DEVICE_CASE(the_last_lane_tells_the_others, 96) {
  __shared__ unsigned news[3];
  if (threadIdx.x % 32 == 31)
    news[threadIdx.x / 32] = opaque(threadIdx.x);
  CHECK(news[opaque(threadIdx.x) / 32] == (threadIdx.x | 31));
}

DEVICE_CASE(the_first_lane_gathers, 32) {
  __shared__ unsigned values[32];
  values[threadIdx.x] = opaque(threadIdx.x * 3);
  if (threadIdx.x == 0) {
    for (unsigned i = 1; i < opaque(32u); ++i)
      values[i] += values[i - 1];
    CHECK(values[31] == 3 * 496);
  }
}

DEVICE_CASE(a_scan_reads_before_it_overwrites, 64) {
  __shared__ unsigned sums[64];
  const unsigned t = threadIdx.x, lane = t % 32;
  sums[t] = lane + 1;
  for (unsigned distance = 1; distance < opaque(32u); distance *= 2)
    if (lane >= distance)
      sums[t] += sums[t - distance];
  CHECK(sums[t] == (lane + 1) * (lane + 2) / 2);
}

DEVICE_CASE(an_array_is_permuted_in_place, 64) {
  __shared__ unsigned values[64];
  values[threadIdx.x] = opaque(threadIdx.x);
  __syncthreads();
  if (threadIdx.x < 24)
    values[opaque(23u) - threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  CHECK(values[threadIdx.x] == (threadIdx.x < 24 ? 23 - threadIdx.x : threadIdx.x));
}
