// Self-checking cases. A program runs all of its cases, or those named on its command line.
#pragma once
#include <hip/hip_runtime.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

struct Case {
  const char* name;
  void (*run)();
};
inline std::vector<Case> cases;
inline std::atomic<int> failures;

#define CASE(name)                                                       \
  static void case_##name();                                             \
  static int listed_##name = (cases.push_back({#name, case_##name}), 0); \
  static void case_##name()

inline void check_equal(long long got, long long want, const char* what, int line) {
  if (got == want) return;
  printf("FAILED line %d: %s is %lld, not %lld\n", line, what, got, want);
  ++failures;
}
#define EQUAL(got, want) check_equal((long long)(got), (long long)(want), #got, __LINE__)
#define CHECK(condition) check_equal(bool(condition), true, #condition, __LINE__)
#define OK(call) EQUAL(call, hipSuccess)
#define FAILS(call, error) (EQUAL(call, error), EQUAL(hipGetLastError(), error))

inline int attribute(hipDeviceAttribute_t name) {
  int value = -1, device = 0;
  OK(hipGetDevice(&device));
  OK(hipDeviceGetAttribute(&value, name, device));
  return value;
}
inline bool unified() { return attribute(hipDeviceAttributeUnifiedAddressing); }

// Device memory that starts zeroed.
template <class T = int> struct Buffer {
  T* data = nullptr;
  size_t count;
  explicit Buffer(size_t count = 1) : count(count) {
    OK(hipMalloc(&data, count * sizeof(T)));
    OK(hipMemset(data, 0, count * sizeof(T)));
    OK(hipStreamSynchronize(nullptr));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { OK(hipFree(data)); }
  operator T*() const { return data; }
  std::vector<T> read() const {
    std::vector<T> values(count);
    OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }
  T at(size_t index = 0) const { return read()[index]; }
};

struct Stream {
  hipStream_t handle = nullptr;
  explicit Stream(unsigned flags = 0) { OK(hipStreamCreateWithFlags(&handle, flags)); }
  Stream(const Stream&) = delete;
  ~Stream() { OK(hipStreamDestroy(handle)); }
  operator hipStream_t() const { return handle; }
};

struct Event {
  hipEvent_t handle = nullptr;
  explicit Event(unsigned flags = 0) { OK(hipEventCreateWithFlags(&handle, flags)); }
  Event(const Event&) = delete;
  ~Event() { OK(hipEventDestroy(handle)); }
  operator hipEvent_t() const { return handle; }
};

// Stops a stream until `release`. If that takes ten seconds, something waited that should not have.
struct Hold {
  std::atomic<bool> released{false}, left{false};
  explicit Hold(hipStream_t stream) { OK(hipLaunchHostFunc(stream, wait, this)); }
  ~Hold() {
    release();
    while (!left) std::this_thread::yield();
  }
  void release() { released = true; }
  static void wait(void* data) {
    Hold& self = *(Hold*)data;
    for (int naps = 0; naps < 10000 && !self.released; ++naps)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(self.released);
    self.left = true;
  }
};

// About 30 ms on a CPU: long enough that work which fails to wait for it overtakes it.
constexpr int slow = 10'000'000;

// *target = 3 * *source + add, after `delay` steps of arithmetic that cannot be skipped.
__global__ void step(int* target, const int* source, int add, int delay) {
  unsigned noise = add | 1;
  for (int i = 0; i < delay; ++i) noise ^= noise << 13, noise ^= noise >> 17, noise ^= noise << 5;
  *target = 3u * *source + add + (noise == 0);
}

int main(int count, char** names) {
  for (Case each : cases) {
    bool chosen = count == 1;
    for (int i = 1; i < count; ++i) chosen |= !strcmp(names[i], each.name);
    if (!chosen) continue;
    int before = failures;
    each.run();
    OK(hipGetLastError());
    printf("%s %s\n", failures == before ? "passed" : "FAILED", each.name);
    fflush(stdout);
  }
  return failures != 0;
}
