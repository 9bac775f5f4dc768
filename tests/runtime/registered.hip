// Kernels that use the program's own memory, after hipHostRegister.
#include "harness/streams.h"

#include <numeric>

struct Registered {
  std::vector<int> storage;
  int *host, *device = nullptr;
  // It starts at an odd place, between two words that are not registered.
  explicit Registered(int count, unsigned flags = hipHostRegisterMapped)
      : storage(count + 2), host(&storage[1]) {
    std::iota(host, host + count, 0);
    OK(hipHostRegister(host, count * sizeof(int), flags));
    if (flags) OK(hipHostGetDevicePointer(&device, host, 0));
  }
  ~Registered() {
    OK(hipHostUnregister(host));
    CHECK(storage.front() == 0 && storage.back() == 0);
  }
};

__global__ void add(int* sums, const int* begin, const int* end) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < end - begin) sums[i] += begin[i];
}
__global__ void through(int** stored) { **stored = 3 * **stored + 1; }

CASE(kernels_and_the_host_see_what_the_other_wrote) {
  const int count = 100'000;
  Registered values(count), sums(count);
  for (int round = 1; round <= 4; ++round) {
    values.host[5] = 1000 * round;
    add<<<count / 64 + 1, 64>>>(sums.device, values.device, values.device + count);
    OK(hipDeviceSynchronize());
    EQUAL(sums.host[count - 1], (round + 1) * (count - 1));
    EQUAL(sums.host[5], 5 + 500 * round * (round + 1));
  }
}

CASE(the_host_pointer_serves_as_an_argument_even_of_a_repeated_launch) {
  Buffer<> other;
  int* pinned;
  OK(hipHostMalloc(&pinned, 4));
  *pinned = 0;
  for (int* usual : {other.data, pinned}) {
    for (int i = 0; i < 3; ++i) step<<<1, 1>>>(usual, usual, 0, 0);
    Registered values(8, 0);
    for (int i = 0; i < 3; ++i) step<<<1, 1>>>(usual, usual, 0, 0);
    step<<<1, 1>>>(values.host + 1, values.host + 2, 1, 0);
    OK(hipDeviceSynchronize());
    EQUAL(values.host[1], 7);
  }
  OK(hipHostFree(pinned));
}

__global__ void triple(int* word) { *word *= 3; }

CASE(so_it_does_of_a_kernel_that_has_no_premises) {
  Buffer<> usual;
  Registered values(8, 0);
  for (int i = 0; i < 3; ++i) triple<<<1, 1>>>(usual);
  triple<<<1, 1>>>(values.host + 2);
  OK(hipDeviceSynchronize());
  EQUAL(values.host[2], 6);
}

CASE(a_stored_pointer_serves_in_launches_and_graphs) {
  Registered values(8);
  Buffer<int*> stored(std::vector<int*>{values.device + 2});
  Stream stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  through<<<1, 1, 0, stream>>>(stored);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int round = 0; round < 4; ++round) {
    values.host[2] = round;
    OK(hipGraphLaunch(executable, stream));
    through<<<1, 1, 0, stream>>>(stored);
    OK(hipStreamSynchronize(stream));
    EQUAL(values.host[2], 9 * round + 4);
  }
}

CASE(streams_and_the_host_write_neighbouring_words_at_once) {
  Registered values(8);
  Stream first, second;
  step<<<1, 1, 0, first>>>(values.device, values.device + 4, 0, slow / 10);
  step<<<1, 1, 0, second>>>(values.device + 2, values.device + 5, 0, 0);
  OK(hipStreamSynchronize(second));
  values.host[1] = 77;
  values.host[2] += 1;
  OK(hipDeviceSynchronize());
  CHECK(values.host[0] == 12 && values.host[1] == 77 && values.host[2] == 16);
}

CASE(copies_fills_and_waits_take_either_pointer_in_order) {
  Registered values(8);
  Buffer<> device(std::vector<int>{10});
  Stream stream;
  OK(hipStreamWaitValue32(stream, values.device + 7, 99, hipStreamWaitValueEq, ~0u));
  OK(hipMemcpyAsync(values.host, device, 4, hipMemcpyDefault, stream));
  step<<<1, 1, 0, stream>>>(values.device + 1, values.device, 1, 0);
  OK(hipMemcpyAsync(values.device + 2, values.host + 1, 4, hipMemcpyDefault, stream));
  OK(hipMemsetAsync(values.device + 3, 1, 4, stream));
  OK(hipMemcpyAsync(device, values.device + 7, 4, hipMemcpyDefault, stream));
  values.host[7] = 99;
  OK(hipStreamSynchronize(stream));
  CHECK(values.host[2] == 31 && values.host[3] == 0x01010101 && device.at() == 99);
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, values.host + 1));
  CHECK(attributes.devicePointer == values.device + 1);
}
