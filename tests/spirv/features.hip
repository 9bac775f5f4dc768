// One kernel for each thing that the pipeline has to lower or to notice.
#include <hip/hip_runtime.h>

__device__ int table[4] = {1, 2, 3, 4};
__device__ int *third = &table[2];
__device__ char zeros[1 << 20];

struct Mixed {
  char tag;
  double value;
  int *link;
};
struct Large {
  int values[600];
};

__device__ __noinline__ int depth(int n) { return n < 2 ? n : depth(n - 1) * depth(n - 2) + 1; }
__device__ int negated(int n) { return -n; }
__device__ int (*operations[])(int) = {depth, negated};

extern "C" {

__global__ void exchange(int *out) {
  __shared__ int words[128];
  words[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = words[threadIdx.x ^ 1];
}

__global__ void no_exchange(int *out, int n) {
  extern __shared__ int columns[];
  __shared__ int rows[128][4], sums[128];
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i)
    columns[i * blockDim.x + t] += rows[t][out[i + 1] & 3]++;
  int sum = sums[t] = columns[t];
  for (int half = n; __syncthreads(), half; half /= 2)
    if (t < half)
      sums[t] = sum += sums[t + half];
  if (t == 0)
    for (int i = 1; i < n; ++i)
      out[i] = sums[i] += sums[out[i]];
}

__global__ __launch_bounds__(128) void direct(float *out, const float *in, short n) {
  out[threadIdx.x] = in[threadIdx.x + n] * n + 0.1f;
}

__global__ void in_place(float *x) { x[threadIdx.x] *= 2; }

__global__ void publishing(float *out, int *done) {
  out[threadIdx.x] = threadIdx.x;
  __threadfence();
  *done = 1;
}

__global__ void through_struct(bool flag, Mixed mixed) { *mixed.link = flag + mixed.value; }

__global__ void through_variable(int *out) { *out = *third + zeros[*out]; }

__global__ void large_parameter(int *out, Large large) { *out = large.values[*out]; }

__global__ void wide(float4 *__restrict__ out, const float4 *__restrict__ in, int n) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * 2;
}

__global__ void either_space(int *out) {
  __shared__ int staged[256];
  staged[threadIdx.x] = 1;
  __syncthreads();
  atomicAdd(out[1] ? out : staged, 1);
  __syncthreads();
  out[2] = staged[0];
}

__global__ void hardware(float *out, _Float16 *halves) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = __shfl_xor(out[threadIdx.x], 1) + __reduce_add_sync(~0u, threadIdx.x);
  atomicAdd(out, staged[__syncthreads_count(out[1] > 0)]);
  halves[threadIdx.x] *= halves[0];
}

__global__ void matrix(__chip_matrix_sums *sums, const uint2 *words) {
  uint2 w = words[threadIdx.x];
  sums += threadIdx.x;
  *sums = __chip_v1_matrix_multiply_add(__chip_matrix_half, w.x, w.y, w.x, w.y, w.y, w.x, *sums);
}

__global__ void calls(int *out) { out[threadIdx.x] = operations[out[0]](out[1]); }

__global__ void wide_integers(unsigned _BitInt(128) * x, unsigned long long *counter) {
  x[0] = x[1] * x[2] / x[3];
  atomicAdd(counter, 1);
}

__global__ void timed(long long *out) { *out = clock64(); }
}

extern "C" __global__ void with_the_host(int *shared, int *own, float *least) {
  atomicAdd_system(shared, 1), atomicMin_system(least, 2.f), atomicSub(own, 1);
  __threadfence_system();
}

extern "C" __global__ void in_lockstep(int *__restrict__ values, const int *__restrict__ in) {
  values[threadIdx.x] = in[threadIdx.x];
  values[64 + threadIdx.x] = values[threadIdx.x ^ 1];
}

extern "C" __global__ void quantised(int *out, const int *words) {
  out[threadIdx.x] = __builtin_amdgcn_sdot4(words[threadIdx.x], words[64], 0, false);
}

extern "C" __global__ void scattered(short *out, const short *in, const int *places) {
  // The vote keeps the lanes from taking turns.
  out[threadIdx.x] = in[places[threadIdx.x]] + __any(places[0]);
}

extern "C" __global__ void striding_scan(int *data, int count) {
  __shared__ int sums[128];
  for (int i = blockIdx.x * 128 + threadIdx.x; i < count; i += gridDim.x * 128) {
    int own = sums[threadIdx.x] = data[i];
    __threadfence_block();
    if (threadIdx.x % 2)
      own += sums[threadIdx.x - 1];
    __syncthreads();
    data[i] = own;
  }
}

extern "C" __global__ void striding_sum(float *out, const float *in, int count) {
  float sum = 0;
  for (int i = blockIdx.x * 128 + threadIdx.x; i < count; i += gridDim.x * 128)
    sum += in[i];
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}
