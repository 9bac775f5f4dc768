// A little of each kind of work, for the trace and the log. An argument picks another ending.
#include <hip/hip_runtime.h>

#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>

template <int step> __global__ void add(int* value) { *value += step; }

__global__ void churn(volatile int* value, int rounds) {
  for (int i = 0; i < rounds; ++i) value[1] = value[1] * 3 + 1;
}

int main(int count, char** words) {
  std::string ending = count > 1 ? words[1] : "";
  int *value, host[2] = {};
  hipMalloc(&value, 8);
  hipMemset(value, 0, 8);
  for (int i = 0; i < 5; ++i) {  // all but the first round could be left to the C library
    add<1><<<1, 1>>>(value);
    hipDeviceSynchronize();
    hipMemcpy(host, value, 8, hipMemcpyDeviceToHost);
  }
  if (ending == "abort") abort();
  if (ending == "child" && system(words[0])) return 1;

  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamCreate(&stream);
  hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  add<10><<<1, 1, 0, stream>>>(value);
  hipStreamEndCapture(stream, &graph);
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  std::thread([&] {
    for (int i = 0; i < 3; ++i) hipGraphLaunch(executable, stream);
  }).join();
  hipLaunchHostFunc(stream, [](void*) { usleep(20000); }, nullptr);

  hipEvent_t start, stop;
  float milliseconds;
  hipEventCreate(&start);
  hipEventCreate(&stop);
  churn<<<1, 1, 0, stream>>>(value, 1);
  hipEventRecord(start, stream);
  churn<<<1, 1, 0, stream>>>(value, 2000000);
  hipEventRecord(stop, stream);
  hipStreamSynchronize(stream);
  hipEventElapsedTime(&milliseconds, start, stop);
  hipMemcpy(host, value, 8, hipMemcpyDeviceToHost);
  hipStreamDestroy(stream);

  hipGetDevice(nullptr);
  hipSetDevice(99);
  hipError_t first = hipGetLastError(), second = hipGetLastError();
  printf("%d %d %d %f\n", host[0], first, second, milliseconds);
  add<100><<<dim3(1, 1, 1), 1, 16>>>(value);  // still pending at exit
}
