// Everyday GPU kernels, written the usual way and for no compiler in particular.
#pragma once

constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline float warp_sum(float value) {
  for (int step = 16; step; step /= 2) value += __shfl_xor_sync(kAllLanes, value, step);
  return value;
}

__device__ inline float warp_max(float value) {
  for (int step = 16; step; step /= 2) value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, step));
  return value;
}

// The result is in the first warp.
__device__ inline float block_sum(float value) {
  __shared__ float partial[kBlock / 32];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x < 32) value = warp_sum(threadIdx.x < kBlock / 32 ? partial[threadIdx.x] : 0);
  return value;
}

__global__ void triad(float *a, const float *b, const float *c, float scale, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + scale * c[i];
}

__global__ void dot(float *result, const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

__global__ void shuffle_sum(float *sums, const float *in) {
  float sum = block_sum(in[blockIdx.x * kBlock + threadIdx.x]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void tree_sum(float *sums, const float *in) {
  __shared__ float partial[kBlock];
  partial[threadIdx.x] = in[blockIdx.x * kBlock + threadIdx.x];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step; step /= 2) {
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void matmul(float *c, const float *a, const float *b, int n) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    tile_a[y][x] = a[row * n + start + x];
    tile_b[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Blocks of 32 x 8 threads move tiles of 32 x 32.
__global__ void transpose(float *out, const float *in, int n) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}

// Seven points. Blocks of 32 x 8 threads march along z, with the current plane in shared memory.
__global__ void stencil(float *__restrict__ out, const float *__restrict__ in, int n) {
  __shared__ float plane[8 + 2][32 + 2];
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1, edge = n + 2;
  int i = (edge + blockIdx.y * 8 + ty) * edge + blockIdx.x * 32 + tx;
  float below = in[i - edge * edge], centre = in[i];
  for (int z = 0; z < n; z++, i += edge * edge) {
    float above = in[i + edge * edge];
    plane[ty][tx] = centre;
    if (tx == 1) plane[ty][0] = in[i - 1];
    if (tx == 32) plane[ty][33] = in[i + 1];
    if (ty == 1) plane[0][tx] = in[i - edge];
    if (ty == 8) plane[9][tx] = in[i + edge];
    __syncthreads();
    float around = plane[ty][tx - 1] + plane[ty][tx + 1] + plane[ty - 1][tx] + plane[ty + 1][tx];
    out[i] = 0.4f * centre + 0.1f * (around + below + above);
    below = centre, centre = above;
    __syncthreads();
  }
}

__global__ void histogram(unsigned *bins, const unsigned char *in, int n) {
  __shared__ unsigned own[kBins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[in[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void nbody(float4 *accelerations, const float4 *bodies, int n) {
  __shared__ float4 tile[kBlock];
  int i = blockIdx.x * kBlock + threadIdx.x;
  float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += kBlock) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < kBlock; j++) {
      float4 other = tile[j];
      float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    __syncthreads();
  }
  accelerations[i] = make_float4(ax, ay, az, 0);
}

// One warp for each row.
__global__ void softmax(float *out, const float *in, int rows, int columns) {
  int row = blockIdx.x * (kBlock / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  in += size_t(row) * columns, out += size_t(row) * columns;
  float largest = -INFINITY, sum = 0;
  for (int j = lane; j < columns; j += 32) largest = fmaxf(largest, in[j]);
  largest = warp_max(largest);
  for (int j = lane; j < columns; j += 32) sum += expf(in[j] - largest);
  sum = warp_sum(sum);
  for (int j = lane; j < columns; j += 32) out[j] = expf(in[j] - largest) / sum;
}

// Inclusive, within each block.
__global__ void scan(int *out, const int *in) {
  __shared__ int sums[2][kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t, from = 0;
  sums[0][t] = in[i];
  __syncthreads();
  for (int step = 1; step < kBlock; step *= 2, from ^= 1) {
    sums[from ^ 1][t] = t >= step ? sums[from][t] + sums[from][t - step] : sums[from][t];
    __syncthreads();
  }
  out[i] = sums[from][t];
}

// Compressed sparse rows, one thread for each.
__global__ void spmv(float *y, const int *starts, const int *columns, const float *values,
                     const float *x, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
  y[row] = sum;
}

__global__ void transcendental(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = expf(in[i]) * sinf(in[i]) + logf(in[i] + 2);
}
