// Launches with blocks of many shapes, and checks the result if kernels run.
#include <hip/hip_runtime.h>

#include <cstdio>

__device__ int start = 100;
extern "C" __global__ void __launch_bounds__(256) count(int* total) { atomicAdd(total, start); }

int main() {
  int *total, got = 7;
  if (hipMalloc(&total, 4) || hipMemcpy(total, &got, 4, hipMemcpyHostToDevice)) return 1;
  for (dim3 block : {dim3(256), dim3(33), dim3(16, 16), dim3(4, 3, 2), dim3(256)})
    count<<<2, block, 64>>>(total);
  if (hipGetLastError() || hipMemcpy(&got, total, 4, hipMemcpyDeviceToHost)) return 1;
  printf("%d\n", got);
}
