// Kernels see what was last written to a __constant__ variable, by whatever route.
#include "harness/kernels.h"

#include <atomic>

__constant__ int first[5] = {1, 2, 3, 4, 5}, second[300];
__constant__ char odd[3] = {7, 8, 9};
__constant__ int large[4096];

__global__ void weigh(int *out, int count) {
  int sum = odd[2] + large[4095] + second[299];
  for (int i = 0; i < count; i++) sum += first[i];
  out[threadIdx.x] = sum + 1000 * first[threadIdx.x % 5];
}

// Several times, so that the C library repeats the launch.
static int weighed(hipStream_t stream = 0) {
  Buffer<> out(32);
  for (int i = 0; i < 3; i++) weigh<<<1, 32, 0, stream>>>(out, 5);
  return out.at(1);
}

CASE(a_copy_from_the_host) {
  EQUAL(weighed(), 2024);
  for (int value : {10, 20, 30}) {
    REQUIRE(!hipMemcpyToSymbol(first, &value, 4, 4));
    REQUIRE(!hipMemcpyToSymbol(second, &value, 4, 4 * 299));
    REQUIRE(!hipMemcpyToSymbol(large, &value, 4, 4 * 4095));
    EQUAL(weighed(), 22 + 1003 * value);
  }
}

static hipGraphExec_t captured(int *out) {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamCreate(&stream), hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  weigh<<<1, 32, 0, stream>>>(out, 1);
  hipStreamEndCapture(stream, &graph), hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  return executable;
}

// How much a launch's result, and a graph's, grow when `write` has added 7 to first[0].
template <class Write> static void check_route(Write write) {
  Buffer<> out(32);
  const hipGraphExec_t graph = captured(out);
  auto replayed = [&] {
    for (int i = 0; i < 3; i++) hipGraphLaunch(graph, 0);
    return out.at(1);
  };
  for (int round = 0; round < 2; round++) {
    int value, launched = weighed(), in_graph = replayed();
    REQUIRE(!hipMemcpyFromSymbol(&value, first, 4));
    REQUIRE(!write(value + 7));
    EQUAL(replayed(), in_graph + 7);
    EQUAL(weighed(), launched + 7);
  }
}

CASE(a_graph_sees_later_copies) {
  check_route([](int value) { return hipMemcpyToSymbol(first, &value, 4); });
}

CASE(an_asynchronous_copy) {
  int *pinned;
  hipHostMalloc(&pinned, 4);
  check_route([=](int value) {
    Buffer<> source(std::vector<int>{value});
    hipMemcpyAsync(pinned, source.data, 4, hipMemcpyDeviceToHost);
    return hipMemcpyToSymbolAsync(first, pinned, 4, 0, hipMemcpyHostToDevice);
  });
}

CASE(a_copy_from_the_device) {
  check_route([](int value) {
    Buffer<> source(std::vector<int>{value});
    return hipMemcpyToSymbol(first, source.data, 4, 0, hipMemcpyDeviceToDevice);
  });
}

CASE(a_fill_through_its_address) {
  check_route([](int value) {
    void *address;
    hipGetSymbolAddress(&address, first);
    return hipMemsetD32((hipDeviceptr_t)address, value, 1);
  });
}

__device__ int *address_of_first = first;

CASE(a_copy_to_an_address_from_the_device) {
  check_route([](int value) {
    int *address;
    hipMemcpyFromSymbol(&address, address_of_first, sizeof address);
    return hipMemcpy(address, &value, 4, hipMemcpyHostToDevice);
  });
}

CASE(a_copy_overtakes_a_launch_that_is_held) {
  static std::atomic<bool> written;
  hipStream_t stream;
  Buffer<> out(32);
  const int value = 11;
  EQUAL(weighed(), 2024);
  hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  hipLaunchHostFunc(stream, [](void *) { written.wait(false); }, nullptr);
  weigh<<<1, 32, 0, stream>>>(out, 5);
  REQUIRE(!hipMemcpyToSymbol(first, &value, 4));
  written = true, written.notify_one();
  hipStreamSynchronize(stream);
  EQUAL(out.at(1), 2034);
}
