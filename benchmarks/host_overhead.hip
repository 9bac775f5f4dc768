// Times HIP calls beside plain OpenCL calls on the same device, in turns. host_overhead.py runs it.
// Prints "name hip_seconds opencl_seconds" for each measure: medians for one operation.
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

__global__ void add(const float* a, const float* b, float* sum, float extra, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i] + extra;
}
static const char* add_source = R"(
kernel void add(global const float* a, global const float* b, global float* sum, float extra,
                int count) {
  int i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i] + extra;
})";

static void check(long status, const char* what) {
  if (status) fprintf(stderr, "%s failed: %ld\n", what, status), exit(1);
}

// OpenCL's functions take only integers and pointers, so no headers are needed to call them.
static void* loader;
#define CL(name, ...)                                                \
  [&] {                                                              \
    static auto function = (uintptr_t (*)(...))dlsym(loader, #name); \
    return function(__VA_ARGS__);                                    \
  }()
#define CL_OK(name, ...) check((int)CL(name, __VA_ARGS__), #name)
#define HIP_OK(call) check(call, #call)

using Work = std::function<void(int)>;

static double seconds(const Work& work, int count) {
  auto start = std::chrono::steady_clock::now();
  work(count);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

static void compare(const char* name, int count, const Work& hip, const Work& opencl) {
  const int rounds = 41;
  std::vector<double> times[2];
  for (int round = -1; round < rounds; ++round)
    for (int side : {round & 1, ~round & 1}) {
      double time = seconds(side ? opencl : hip, count);
      if (round >= 0) times[side].push_back(time);
    }
  for (auto& side : times) std::sort(side.begin(), side.end());
  printf("%s %g %g\n", name, times[0][rounds / 2], times[1][rounds / 2]);
}

static long resident_bytes() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  check(fscanf(file, "%*d %ld", &pages) != 1, "reading statm");
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE);
}

int main(int count, char** arguments) {
  const size_t threads = 64, large = 128 << 20, none = 0;
  float *in, *out, result[threads];
  HIP_OK(hipMalloc(&in, 4 * threads));
  HIP_OK(hipMalloc(&out, 4 * threads));
  HIP_OK(hipMemset(in, 0, 4 * threads));
  auto hip_launch = [&](int i) { add<<<1, threads>>>(in + i % 2, in, out, i, threads - 1); };
  hip_launch(7);
  HIP_OK(hipMemcpy(result, out, 4, hipMemcpyDeviceToHost));
  check(result[0] != 7, "the first launch");
  if (count < 2) return 0;  // the vector add whose start is timed

  uintptr_t native[5];
  // Not through the timed stream: one whose queue the program knows has slower waits.
  hipStream_t spare;
  HIP_OK(hipStreamCreate(&spare));
  HIP_OK(hipGetBackendNativeHandles((uintptr_t)spare, native, nullptr));
  HIP_OK(hipStreamDestroy(spare));
  check(!(loader = dlopen(arguments[1], RTLD_NOW)), "loading OpenCL");
  uintptr_t device = native[2], context = CL(clCreateContext, none, 1, &device, none, none, none);
  uintptr_t queue = CL(clCreateCommandQueue, context, device, none, none);
  uintptr_t program = CL(clCreateProgramWithSource, context, 1, &add_source, none, none);
  CL_OK(clBuildProgram, program, 1, &device, "", none, none);
  uintptr_t kernel = CL(clCreateKernel, program, "add", none);
  auto cl_allocate = [&](size_t size) { return (float*)CL(clSVMAlloc, context, 1ul, size, 0); };
  auto cl_copy = [&](void* to, const void* from, size_t size) {
    CL_OK(clEnqueueSVMMemcpy, queue, 1, to, from, size, 0, none, none);
  };
  float *cl_in = cl_allocate(4 * threads), *cl_out = cl_allocate(4 * threads), zeros[threads] = {};
  cl_copy(cl_in, zeros, sizeof zeros);
  auto cl_launch = [&](int i) {
    float extra = i;
    int items = threads - 1;
    CL_OK(clSetKernelArgSVMPointer, kernel, 0, cl_in + i % 2);
    CL_OK(clSetKernelArgSVMPointer, kernel, 1, cl_in);
    CL_OK(clSetKernelArgSVMPointer, kernel, 2, cl_out);
    CL_OK(clSetKernelArg, kernel, 3, sizeof extra, &extra);
    CL_OK(clSetKernelArg, kernel, 4, sizeof items, &items);
    CL_OK(clEnqueueNDRangeKernel, queue, kernel, 1, none, &threads, &threads, 0, none, none);
  };

  Work hip_launches = [&](int n) {
    for (int i = 0; i < n; ++i) hip_launch(i);
    HIP_OK(hipMemcpy(result, out, 4, hipMemcpyDeviceToHost));
    check(result[0] != n - 1, "the HIP launches");
  };
  compare("launch", 2000, hip_launches, [&](int n) {
    for (int i = 0; i < n; ++i) cl_launch(i);
    cl_copy(result, cl_out, 4);
    check(result[0] != n - 1, "the OpenCL launches");
  });
  compare(
      "launch_and_wait", 300,
      [&](int n) {
        while (n--) hip_launch(n), HIP_OK(hipDeviceSynchronize());
      },
      [&](int n) {
        while (n--) cl_launch(n), CL_OK(clFinish, queue);
      });

  std::vector<char> host(large, 1);
  char* block;
  HIP_OK(hipMalloc(&block, large));
  float* cl_block = cl_allocate(large);
  for (size_t size : {large, size_t(4)}) {
    int repeats = size == large ? 2 : 300;
    compare(
        size == large ? "large_copy_in" : "small_copy_in", repeats,
        [&](int n) {
          while (n--) HIP_OK(hipMemcpy(block, host.data(), size, hipMemcpyHostToDevice));
        },
        [&](int n) {
          while (n--) cl_copy(cl_block, host.data(), size);
        });
    compare(
        size == large ? "large_copy_out" : "small_copy_out", repeats,
        [&](int n) {
          while (n--) HIP_OK(hipMemcpy(host.data(), block, size, hipMemcpyDeviceToHost));
        },
        [&](int n) {
          while (n--) cl_copy(host.data(), cl_block, size);
        });
  }
  check(std::count(host.begin(), host.end(), 1) != large, "the copies");

  Work last_errors = [](int n) {
    while (n--) HIP_OK(hipGetLastError());
  };
  compare("last_error", 100000, last_errors, [](int) {});

  for (int batch = 0; batch < 20; ++batch) hip_launches(1000);
  long before = resident_bytes();
  for (int batch = 0; batch < 1000; ++batch) hip_launches(1000);
  printf("growth %ld 0\n", resident_bytes() - before);
}
