// A test program is a list of cases. It prints "ok NAME" or "FAIL NAME: why" for each.
#pragma once

#include <hip/hip_runtime.h>

#include <stdexcept>
#include <string>
#include <vector>

[[noreturn]] inline void fail(int line, const std::string &why) {
  throw std::runtime_error("line " + std::to_string(line) + ": " + why);
}
#define REQUIRE(...) ((__VA_ARGS__) ? void() : fail(__LINE__, #__VA_ARGS__))
#define RETURNS(status, ...)                                                                       \
  do {                                                                                             \
    hipError_t got = (__VA_ARGS__);                                                                \
    if (got != (status))                                                                           \
      fail(__LINE__, std::string(#__VA_ARGS__ " gave ") + hipGetErrorName(got));                   \
  } while (0)
#define OK(...) RETURNS(hipSuccess, __VA_ARGS__)

template <class T> struct Buffer {
  T *data;
  size_t count;

  explicit Buffer(const std::vector<T> &values) : count(values.size()) {
    OK(hipMalloc(&data, count * sizeof(T)));
    OK(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
  }
  explicit Buffer(size_t zeros) : Buffer(std::vector<T>(zeros)) {}
  Buffer(const Buffer &) = delete;
  ~Buffer() { (void)hipFree(data); }

  std::vector<T> read() const {
    std::vector<T> values(count);
    OK(hipGetLastError());
    OK(hipDeviceSynchronize());
    OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }
};

template <class Result, class Input, class Function>
__global__ void apply_to_each(Result *results, const Input *inputs, unsigned count,
                              Function function) {
  unsigned i = blockIdx.x * 64 + threadIdx.x + threadIdx.y;
  if (i < count)
    function(inputs[i], results[i]);
}

// CPU devices vectorise along x. Blocks that are one thread wide build several times faster.
constexpr dim3 in_rows(64, 1), in_columns(1, 64);

// Calls function(input, result) on the device for each input.
template <class Result, class Input, class Function>
std::vector<Result> on_device(const std::vector<Input> &inputs, Function function,
                              dim3 block = in_columns) {
  Buffer<Input> in(inputs);
  Buffer<Result> out(inputs.size());
  apply_to_each<<<(inputs.size() + 63) / 64, block>>>(out.data, in.data, inputs.size(), function);
  return out.read();
}

// Equal, telling the zeros apart and taking all NaNs as one.
template <class T> __host__ __device__ bool same(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    return (a != a && b != b) || (a == b && std::signbit(a) == std::signbit(b));
  else
    return a == b;
}

struct Case {
  const char *name;
  void (*run)();
};
inline std::vector<Case> cases;

#define HOST_CASE(name)                                                                            \
  static void name();                                                                              \
  static const bool name##_listed = (cases.push_back({#name, name}), true);                        \
  static void name()

struct Outcome {
  unsigned failed_line, finished_threads;
};

// Hides a value from the optimiser, so that the device computes with it.
struct Opaque {
  unsigned char zero;
  template <class T> __device__ T operator()(T value) const {
    reinterpret_cast<unsigned char *>(&value)[0] ^= zero;
    reinterpret_cast<unsigned char *>(&value)[sizeof(T) - 1] ^= zero;
    return value;
  }
};

// The body runs in every thread of one block, with CHECK and opaque().
#define DEVICE_CASE(name, ...)                                                                     \
  static __device__ void name##_body(Outcome *, Opaque);                                           \
  __global__ void name##_kernel(Outcome *outcome, Opaque opaque) {                                 \
    name##_body(outcome, opaque);                                                                  \
    atomicAdd(&outcome->finished_threads, 1);                                                      \
  }                                                                                                \
  HOST_CASE(name) {                                                                                \
    Buffer<Outcome> outcome(1);                                                                    \
    dim3 block(__VA_ARGS__);                                                                       \
    name##_kernel<<<1, block>>>(outcome.data, Opaque{0});                                          \
    if (unsigned line = outcome.read()[0].failed_line)                                             \
      fail(line, "a check on the device");                                                         \
    REQUIRE(outcome.read()[0].finished_threads == block.x * block.y * block.z);                    \
  }                                                                                                \
  static __device__ void name##_body(Outcome *outcome, [[maybe_unused]] Opaque opaque)
#define CHECK(...) ((__VA_ARGS__) ? void() : void(outcome->failed_line = __LINE__))

// With an argument, runs only the case of that name.
int main(int count, char **arguments) {
  int failures = 0;
  for (const Case &one : cases) {
    if (count > 1 && std::string(arguments[1]) != one.name)
      continue;
    try {
      one.run();
      printf("ok %s\n", one.name);
    } catch (const std::runtime_error &error) {
      printf("FAIL %s: %s\n", one.name, error.what());
      ++failures;
    }
    fflush(stdout);
  }
  return failures != 0;
}
