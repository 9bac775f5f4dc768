// Sixteen threads make a seeded mixture of calls, and each checks the device against its own model.
// The argument is the number of calls. It prints the resident memory after each fifth of them.
#include <hip/hip_runtime.h>

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <random>
#include <thread>
#include <vector>

enum { THREADS = 16, LENGTH = 64, BYTES = 4 * LENGTH, ROUNDS = 5 };

__device__ unsigned long long all_launches;

__global__ void step(unsigned* data, unsigned added) {
  data[threadIdx.x] = data[threadIdx.x] * 3 + added + threadIdx.x;
  if (!threadIdx.x) atomicAdd(&all_launches, 1);
}

static std::atomic<long> calls, launches, callbacks_owed;

static void expect(bool holds, int line) {
  if (!holds) printf("wrong at line %d\n", line), fflush(stdout), _exit(1);
}
#define EXPECT(condition) expect(condition, __LINE__)
#define CALL(call) (++calls, EXPECT((call) == hipSuccess))

class Worker {
 public:
  explicit Worker(int number) : kind(number % 4), random(number) {
    CALL(hipMalloc(&data, BYTES));
    CALL(hipHostMalloc(&pinned, BYTES));
    CALL(hipEventCreate(&event));
    open_stream();
    fill();
  }

  ~Worker() {
    compare();
    if (graph) CALL(hipGraphExecDestroy(graph));
    if (kind > 1) CALL(hipStreamDestroy(stream));
    CALL(hipEventDestroy(event));
    CALL(hipHostFree(pinned));
    CALL(hipFree(data));
  }

  void act() {
    unsigned choice = random() % 100, value = random();
    if (choice < 50) return launch(value);
    if (choice < 56) return launch_graph();
    if (choice < 62) return fill();
    if (choice < 66) return upload(value);
    if (choice < 74) return compare();
    if (choice < 80) return CALL(hipEventRecord(event, stream));
    if (choice < 82) return CALL(hipEventSynchronize(event));
    if (choice < 85) return CALL(hipStreamSynchronize(stream));
    if (choice < 87) return move_data();
    if (choice < 89) return pass_through_pool();
    if (choice < 91) return change_stream();
    if (choice < 93) return call_back();
    if (choice < 94) return CALL(hipDeviceSynchronize());
    if (choice < 95) return fail();
    CALL(hipGetLastError());
  }

 private:
  void open_stream() {
    if (kind < 2) stream = kind ? hipStreamPerThread : nullptr;
    else CALL(hipStreamCreateWithFlags(&stream, kind == 2 ? 0 : hipStreamNonBlocking));
  }

  void model_step(unsigned added) {
    ++launches;
    for (unsigned i = 0; i < LENGTH; ++i) model[i] = model[i] * 3 + added + i;
  }

  void launch(unsigned added) {
    ++calls;
    step<<<1, LENGTH, 0, stream>>>(data, added);
    model_step(added);
  }

  void launch_graph() {
    unsigned added = 7;
    if (!graph) {
      void* arguments[] = {&data, &added};
      hipKernelNodeParams kernel = {};
      kernel.func = (void*)step, kernel.kernelParams = arguments;
      kernel.gridDim = 1, kernel.blockDim = LENGTH;
      hipGraph_t source;
      hipGraphNode_t node;
      CALL(hipGraphCreate(&source, 0));
      CALL(hipGraphAddKernelNode(&node, source, nullptr, 0, &kernel));
      CALL(hipGraphInstantiate(&graph, source, nullptr, nullptr, 0));
      CALL(hipGraphDestroy(source));
    }
    CALL(hipGraphLaunch(graph, stream));
    model_step(added);
  }

  void fill() {
    unsigned byte = random() % 256;
    CALL(hipMemsetAsync(data, byte, BYTES, stream));
    model.assign(LENGTH, byte * 0x01010101u);
  }

  void upload(unsigned value) {
    model.assign(LENGTH, value);
    if (kind) CALL(hipMemcpyAsync(data, model.data(), BYTES, hipMemcpyHostToDevice, stream));
    else CALL(hipMemcpy(data, model.data(), BYTES, hipMemcpyHostToDevice));
  }

  void compare() {
    std::vector<unsigned> seen(LENGTH);
    if (kind != 3 && random() % 2) {  // the null stream waits for this one
      CALL(hipMemcpy(seen.data(), data, BYTES, hipMemcpyDeviceToHost));
    } else {
      CALL(hipMemcpyAsync(pinned, data, BYTES, hipMemcpyDeviceToHost, stream));
      CALL(hipStreamSynchronize(stream));
      seen.assign(pinned, pinned + LENGTH);
    }
    EXPECT(seen == model);
  }

  void move_data() {
    unsigned* old = data;
    CALL(hipMalloc(&data, BYTES << random() % 14));
    CALL(hipMemcpyAsync(data, old, BYTES, hipMemcpyDeviceToDevice, stream));
    if (graph) CALL(hipGraphExecDestroy(graph));
    graph = nullptr;
    CALL(hipFree(old));
  }

  void pass_through_pool() {
    void* spare;
    CALL(hipMallocAsync(&spare, BYTES, stream));
    CALL(hipMemcpyAsync(spare, data, BYTES, hipMemcpyDeviceToDevice, stream));
    CALL(hipMemsetAsync(data, 0, BYTES, stream));
    CALL(hipMemcpyAsync(data, spare, BYTES, hipMemcpyDeviceToDevice, stream));
    CALL(hipFreeAsync(spare, stream));
  }

  void change_stream() {
    CALL(hipEventRecord(event, stream));
    if (kind > 1) CALL(hipStreamDestroy(stream));
    open_stream();
    CALL(hipStreamWaitEvent(stream, event, 0));
  }

  void call_back() {
    ++callbacks_owed;
    CALL(hipLaunchHostFunc(stream, [](void*) { --callbacks_owed; }, nullptr));
  }

  void fail() {
    calls += 2;
    EXPECT(hipSetDevice(-1) == hipErrorInvalidDevice);
    EXPECT(hipGetLastError() == hipErrorInvalidDevice);
  }

  int kind;  // of stream: null, per-thread, blocking or non-blocking
  std::mt19937 random;
  std::vector<unsigned> model;
  unsigned *data, *pinned;
  hipStream_t stream;
  hipEvent_t event;
  hipGraphExec_t graph = nullptr;
};

static long resident_kilobytes() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  EXPECT(fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

extern "C" int stress(long wanted) {
  printf("resident KiB:");
  for (int round = 1; round <= ROUNDS; ++round) {
    std::vector<std::thread> threads;
    for (int number = 0; number < THREADS; ++number)
      threads.emplace_back([=] {
        Worker worker(round * THREADS + number);
        while (calls < wanted * round / ROUNDS) worker.act();
      });
    for (auto& thread : threads) thread.join();
    CALL(hipDeviceSynchronize());
    printf(" %ld", resident_kilobytes());
  }
  unsigned long long counted;
  CALL(hipMemcpyFromSymbol(&counted, HIP_SYMBOL(all_launches), sizeof counted));
  EXPECT(counted == (unsigned long long)launches && !callbacks_owed);
  printf("\nright after %ld calls\n", calls.load());
  return fflush(stdout);
}

int main(int, char** words) { return stress(atol(words[1])); }
