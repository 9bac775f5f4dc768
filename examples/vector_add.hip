// Adds two vectors on the device and checks the result:  chipstar run examples/vector_add.hip
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

#define CHECK(call)                                                                                \
  if (hipError_t error = (call)) {                                                                 \
    std::fprintf(stderr, "%s: %s\n", #call, hipGetErrorString(error));                             \
    return 1;                                                                                      \
  }

__global__ void add(const float *a, const float *b, float *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int main() {
  const int n = 1 << 20, block = 256;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), sum(n);
  for (int i = 0; i < n; i++) a[i] = i, b[i] = 2 * i;

  float *device_a, *device_b, *device_sum;
  CHECK(hipMalloc(&device_a, bytes));
  CHECK(hipMalloc(&device_b, bytes));
  CHECK(hipMalloc(&device_sum, bytes));
  CHECK(hipMemcpy(device_a, a.data(), bytes, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(device_b, b.data(), bytes, hipMemcpyHostToDevice));
  add<<<(n + block - 1) / block, block>>>(device_a, device_b, device_sum, n);
  CHECK(hipGetLastError());
  CHECK(hipMemcpy(sum.data(), device_sum, bytes, hipMemcpyDeviceToHost));
  for (float *pointer : {device_a, device_b, device_sum}) CHECK(hipFree(pointer));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += sum[i] != 3.0f * i;
  hipDeviceProp_t properties;
  CHECK(hipGetDeviceProperties(&properties, 0));
  std::printf("Added %d numbers on %s: %d wrong\n", n, properties.name, wrong);
  return wrong != 0;
}
