// NVIDIA's own CUB, Thrust and libcu++, against the standard library.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/complex>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/transform_reduce.h>

#include <numeric>
#include <random>

#include "harness/kernels.h"

template <class T> static std::vector<T> numbers(size_t count, unsigned long long limit) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T &value : values)
    value = random() % limit;
  return values;
}

// CUB's calls first say how much memory they need.
template <class Call> static void with_scratch(Call call) {
  size_t bytes = 0;
  EQUAL(call(nullptr, bytes), cudaSuccess);
  Buffer<char> scratch(bytes);
  EQUAL(call(scratch.data, bytes), cudaSuccess);
  EQUAL(cudaDeviceSynchronize(), cudaSuccess);
}

CASE(reduce) {
  auto values = numbers<int>(100003, 1000);
  Buffer<int> in(values), out;
  with_scratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.data, out.data, int(in.count));
  });
  EQUAL(out.at(), std::accumulate(values.begin(), values.end(), 0));
}

// Tiles of 64-bit values tell each other their sums through accesses of 16 bytes.
CASE(scan) {
  auto values = numbers<long long>(300007, 1ull << 40);
  Buffer<long long> in(values), out(values.size());
  with_scratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.data, out.data, int(in.count));
  });
  std::partial_sum(values.begin(), values.end(), values.begin());
  REQUIRE(out.read() == values);
}

CASE(sort) {
  auto values = numbers<unsigned>(50021, 1ull << 32);
  Buffer<unsigned> in(values), out(values.size());
  with_scratch([&](void *scratch, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.data, out.data, int(in.count));
  });
  std::sort(values.begin(), values.end());
  REQUIRE(out.read() == values);
}

CASE(thrust_with_a_lambda) {
  auto values = numbers<int>(1000, 100);
  thrust::device_vector<int> held(values.begin(), values.end());
  auto square = [] __device__(int x) -> int { return x * x; };
  EQUAL(thrust::transform_reduce(held.begin(), held.end(), square, 0, cuda::std::plus<int>()),
        std::inner_product(values.begin(), values.end(), values.begin(), 0));
}

// CUB shuffles each pair of a value and its index as words, through a cast pointer.
CASE(the_first_of_equal_maxima) {
  std::vector<int> values(711, 2);
  std::fill_n(values.begin(), 21, -1);
  thrust::device_vector<int> held(values.begin(), values.end());
  EQUAL(thrust::max_element(held.begin(), held.end()) - held.begin(), 21);
}

__host__ __device__ void insist(bool holds) { _CCCL_VERIFY(holds, "libcu++ insists"); }

DEVICE_CASE(atomics_and_the_standard_library, 96) {
  __shared__ unsigned count;
  __shared__ float largest;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0)
    count = 0, largest = 0, init(&barrier, 96);
  __syncthreads();
  cuda::atomic_ref<unsigned, cuda::thread_scope_block>(count) += threadIdx.x;
  cuda::atomic_ref<float, cuda::thread_scope_device>(largest).fetch_max(threadIdx.x);
  barrier.arrive_and_wait();
  insist(count);
  CHECK(count == 95 * 48 && largest == 95);
  CHECK(cuda::std::norm(cuda::std::complex<float>(opaque(3.f), 4)) == 25);
}
