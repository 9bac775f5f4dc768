// The source of code_object_v1.co, which is never rebuilt: it stands for what users have stored.
#include <hip/hip_runtime.h>

__device__ int bias = 1000;

extern "C" __global__ void stored(int *out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = __shfl_xor(threadIdx.x, 1) + __popcll(__ballot(threadIdx.x % 4 == 0));
  int *boxed = new int(bias + blockDim.x + gridDim.x + blockIdx.x);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x] + *boxed;
  delete boxed;
  if (threadIdx.x == 5) printf("%s %d\n", "thread", threadIdx.x);
}
