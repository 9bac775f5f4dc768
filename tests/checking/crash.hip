// Crashes in the way that its argument names.
#include <hip/hip_runtime.h>
#include <signal.h>
#include <unistd.h>

#include <string>

__global__ void innocent(int* data) { data[threadIdx.x] = 1; }

namespace app {
template <int step> __global__ void guilty(int* data, long index) { data[index + step * blockIdx.x] = 1; }
}

int main(int, char** words) {
  std::string way = words[1];
  auto own_handler = [](int) { _exit(70); };
  if (way == "handler_first") signal(SIGSEGV, own_handler);
  int* data;
  hipMalloc(&data, 4096);
  innocent<<<1, 1>>>(data);
  app::guilty<3><<<64, 1>>>(data, 0);
  hipDeviceSynchronize();
  if (way == "handler_later") signal(SIGSEGV, own_handler);
  if (way == "host") *(volatile int*)8 = 1;
  if (way == "signal") raise(SIGSEGV);
  // The guilty launch is neither the first nor the last, and the C library repeats it.
  app::guilty<3><<<64, 1>>>(data, 1L << 44);
  innocent<<<1, 1>>>(data);
  hipDeviceSynchronize();
}
