// CUB's device-wide algorithms. The argument scales the sizes, as in cases.hip.
#include "harness.h"

#include <cub/cub.cuh>
#include <numeric>

static int elements;

// `call(scratch, bytes)` first tells how much scratch memory it needs.
template <class Call> static std::function<void()> with_scratch(Call call) {
  size_t bytes = 0;
  require(call(nullptr, bytes));
  const Array<char> scratch(bytes);
  return [=]() mutable { require(call(scratch.device, bytes)); };
}

static Case make_reduce() {
  const Array<unsigned> in = random_array<unsigned>(elements, 1 << 30), sum(1);
  auto call = [=](void *scratch, size_t &bytes) { return cub::DeviceReduce::Sum(scratch, bytes, in.device, sum.device, elements); };
  return {with_scratch(call), [=] { return sum.fetch(), sum[0] == std::accumulate(in.host->begin(), in.host->end(), 0u); }};
}

static Case make_scan() {
  const Array<unsigned> in = random_array<unsigned>(elements, 1 << 30), out(elements);
  auto call = [=](void *scratch, size_t &bytes) { return cub::DeviceScan::InclusiveSum(scratch, bytes, in.device, out.device, elements); };
  auto is_right = [=] {
    std::vector<unsigned> sums(elements);
    std::partial_sum(in.host->begin(), in.host->end(), sums.begin());
    return out.fetch(), *out.host == sums;
  };
  return {with_scratch(call), is_right};
}

static Case make_sort() {
  const int n = elements / 4;
  const Array<unsigned> in = random_array<unsigned>(n, 0x1p32), out(n);
  auto call = [=](void *scratch, size_t &bytes) { return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.device, out.device, n); };
  auto is_right = [=] {
    std::vector<unsigned> keys = *in.host;
    std::sort(keys.begin(), keys.end());
    return out.fetch(), *out.host == keys;
  };
  return {with_scratch(call), is_right};
}

int main(int argc, char **argv) {
  const int scale = argc > 1 ? atoi(argv[1]) : 1;
  elements = scale * scale << 22;
  return serve({{"reduce", make_reduce}, {"scan", make_scan}, {"sort", make_sort}});
}
