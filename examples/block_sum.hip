// Sums with warp shuffles, shared memory and a barrier:  chipstar run examples/block_sum.hip
#include <hip/hip_runtime.h>

#include <cstdio>

constexpr int blocks = 64, threads = 256;
__device__ int sums[blocks];

__device__ int warp_sum(int value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down(value, step);
  return value;
}

// Each block adds up the global indices of its threads.
__global__ void __launch_bounds__(threads) block_sum() {
  __shared__ int partial[threads / 32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int value = warp_sum(blockIdx.x * threads + threadIdx.x);
  if (lane == 0) partial[warp] = value;
  __syncthreads();
  if (warp != 0) return;
  value = warp_sum(lane < threads / warpSize ? partial[lane] : 0);
  if (lane == 0) sums[blockIdx.x] = value;
}

int main() {
  int result[blocks], wrong = 0;
  block_sum<<<blocks, threads>>>();
  if (hipGetLastError() || hipMemcpyFromSymbol(result, HIP_SYMBOL(sums), sizeof result)) return 1;
  for (int b = 0; b < blocks; b++) wrong += result[b] != threads * (2 * b * threads + threads - 1) / 2;
  std::printf("Summed %d blocks: %d wrong\n", blocks, wrong);
  return wrong != 0;
}
