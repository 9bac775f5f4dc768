// Kernels with and without races in shared memory. test_races.py finds the labelled lines.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void reverse(int* out, bool first_barrier, bool second_barrier) {
  __shared__ int tile[128];
  int t = threadIdx.y * blockDim.x + threadIdx.x, last = blockDim.x * blockDim.y - 1;
  for (int round = 0; round < 2; ++round) {
    tile[t] = t + 1000 * round; // filling
    if (first_barrier) __syncthreads();
    out[t] += tile[last - t]; // reading
    if (second_barrier) __syncthreads();
  }
}

__global__ void count(int* out, bool first_barrier, bool second_barrier) {
  extern __shared__ int total[];
  if (threadIdx.x == 0) *total = 0; // clearing
  if (first_barrier) __syncthreads();
  atomicAdd(total, 1); // adding
  if (second_barrier) __syncthreads();
  out[threadIdx.x] = *total; // total
}

enum Step { nothing, sync_warp, fence };

__global__ void exchange(int* out, Step step, int distance) {
  __shared__ char bytes[64];
  bytes[threadIdx.x] = threadIdx.x;
  if (step == sync_warp) __syncwarp();
  if (step == fence) __threadfence_block();
  out[threadIdx.x] = bytes[threadIdx.x ^ distance]; // exchanging
}

__global__ void reduce(int* out, bool barrier) {
  __shared__ volatile int sums[64];
  int t = threadIdx.x;
  sums[t] = t;
  if (barrier) __syncthreads();
  if (t < 32)
    for (int step = 32; step; step /= 2) sums[t] = sums[t] + sums[t + step];
  if (t == 0) *out = sums[0];
}

__global__ void elect(int* out, int mask) {
  __shared__ int winner;
  winner = threadIdx.x & mask; // electing
  __syncthreads();
  *out = winner;
}

__global__ void locked(int* out) {
  __shared__ int lock, sum;
  if (threadIdx.x == 0) lock = sum = 0;
  __syncthreads();
  for (bool done = false; !done;)
    if (atomicCAS(&lock, 0, 1) == 0) {
      sum += threadIdx.x;
      atomicExch(&lock, 0);
      done = true;
    }
  __syncthreads();
  *out = sum;
}

#define TRY(name, ...)                                                  \
  fprintf(stderr, "== %s\n", #name), __VA_ARGS__,                       \
      fprintf(stderr, "-> %s\n", hipGetErrorName(hipDeviceSynchronize()))

int main() {
  int* out;
  hipMalloc(&out, 128 * sizeof(int));
  TRY(both_barriers, reverse<<<40, dim3(16, 8)>>>(out, true, true));
  TRY(no_barrier_before_refilling, reverse<<<1, dim3(16, 8)>>>(out, true, false));
  TRY(no_barrier_before_reading, reverse<<<1, dim3(16, 8)>>>(out, false, true));
  TRY(counting, count<<<3, 64, 4>>>(out, true, true));
  TRY(no_barrier_after_clearing, count<<<1, 64, 4>>>(out, false, true));
  TRY(no_barrier_after_adding, count<<<1, 64, 4>>>(out, true, false));
  TRY(own_bytes, exchange<<<1, 64>>>(out, nothing, 0));
  TRY(synchronised_warp, exchange<<<1, 64>>>(out, sync_warp, 1));
  TRY(fenced_warp, exchange<<<1, 64>>>(out, fence, 1));
  TRY(unsynchronised_warp, exchange<<<1, 64>>>(out, nothing, 1));
  TRY(another_warp, exchange<<<1, 64>>>(out, sync_warp, 32));
  TRY(lockstep, reduce<<<1, 64>>>(out, true));
  TRY(lockstep_across_warps, reduce<<<1, 64>>>(out, false));
  TRY(same_value, elect<<<1, 64>>>(out, 0));
  TRY(different_values, elect<<<1, 64>>>(out, 32));
  TRY(lock, locked<<<2, 96>>>(out));
  TRY(out_of_bounds, exchange<<<1, 64>>>(out, nothing, 64));
  hipFree(out);
}
