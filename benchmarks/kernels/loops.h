// What each kernel of kernels.h computes, as one would write it for a CPU with OpenMP.
#pragma once

inline void triad(dim3, float *a, const float *b, const float *c, float scale, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = b[i] + scale * c[i];
}

inline void dot(dim3 grid, float *result, const float *a, const float *b, int n) {
  const int share = n / grid.x;
  float total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int part = 0; part < grid.x; part++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = part * share; i < (part + 1) * share; i++) sum += a[i] * b[i];
    total += sum;
  }
  *result += total;
}

inline void tree_sum(dim3 grid, float *sums, const float *in) {
#pragma omp parallel for
  for (int block = 0; block < grid.x; block++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int t = 0; t < kBlock; t++) sum += in[block * kBlock + t];
    sums[block] = sum;
  }
}
constexpr auto shuffle_sum = tree_sum;

inline void matmul(dim3, float *c, const float *a, const float *b, int n) {
#pragma omp parallel for collapse(2)
  for (int row = 0; row < n; row += kTile)
    for (int column = 0; column < n; column += kTile) {
      float sums[kTile][kTile] = {};
      for (int start = 0; start < n; start += kTile)
        for (int y = 0; y < kTile; y++)
          for (int k = start; k < start + kTile; k++)
#pragma omp simd
            for (int x = 0; x < kTile; x++) sums[y][x] += a[(row + y) * n + k] * b[k * n + column + x];
      for (int y = 0; y < kTile; y++)
        for (int x = 0; x < kTile; x++) c[(row + y) * n + column + x] = sums[y][x];
    }
}

inline void transpose(dim3, float *out, const float *in, int n) {
#pragma omp parallel for collapse(2)
  for (int row = 0; row < n; row += 32)
    for (int column = 0; column < n; column += 32) {
      float tile[32][33];
      for (int y = 0; y < 32; y++)
        for (int x = 0; x < 32; x++) tile[y][x] = in[(row + y) * n + column + x];
      for (int y = 0; y < 32; y++)
        for (int x = 0; x < 32; x++) out[(column + y) * n + row + x] = tile[x][y];
    }
}

inline void stencil(dim3, float *__restrict__ out, const float *__restrict__ in, int n) {
  const int edge = n + 2, plane = edge * edge;
#pragma omp parallel for
  for (int z = 1; z <= n; z++)
    for (int y = 1; y <= n; y++)
      for (int x = 1; x <= n; x++) {
        const int i = z * plane + y * edge + x;
        const float around = in[i - 1] + in[i + 1] + in[i - edge] + in[i + edge];
        out[i] = 0.4f * in[i] + 0.1f * (around + in[i - plane] + in[i + plane]);
      }
}

inline void histogram(dim3, unsigned *bins, const unsigned char *in, int n) {
#pragma omp parallel for reduction(+ : bins[ : kBins])
  for (int i = 0; i < n; i++) bins[in[i]]++;
}

inline void nbody(dim3, float4 *accelerations, const float4 *bodies, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const float4 own = bodies[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; j++) {
      const float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = bodies[j].w * inverse * inverse * inverse;
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    accelerations[i] = {ax, ay, az, 0};
  }
}

inline void softmax(dim3, float *out, const float *in, int rows, int columns) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    const float *from = in + size_t(row) * columns;
    float largest = -INFINITY, sum = 0;
    for (int j = 0; j < columns; j++) largest = std::max(largest, from[j]);
    for (int j = 0; j < columns; j++) sum += std::exp(from[j] - largest);
    for (int j = 0; j < columns; j++) out[size_t(row) * columns + j] = std::exp(from[j] - largest) / sum;
  }
}

inline void scan(dim3 grid, int *out, const int *in) {
#pragma omp parallel for
  for (int block = 0; block < grid.x; block++)
    for (int i = block * kBlock, sum = 0; i < (block + 1) * kBlock; i++) out[i] = sum += in[i];
}

inline void spmv(dim3, float *y, const int *starts, const int *columns, const float *values,
                 const float *x, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}

inline void transcendental(dim3, float *out, const float *in, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) out[i] = std::exp(in[i]) * std::sin(in[i]) + std::log(in[i] + 2);
}
