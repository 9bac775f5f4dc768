// Kernels use device memory in each state that a driver may keep it in, whatever it has been told.
#include "harness/kernels.h"

#include <numeric>

__global__ void add_index(int *__restrict__ data, int *const *table, int keeps) {
  int *own = (table ? *table : data) + blockIdx.x * blockDim.x + threadIdx.x;
  *own = (keeps ? *own : 0) + blockIdx.x * blockDim.x + threadIdx.x;
}

// Large enough for a block of its own from the driver.
constexpr int kCount = 10 << 20, kBytes = kCount * sizeof(int);

static void add(int *data, bool keeps, int *const *table = nullptr) {
  add_index<<<kCount / 256, 256>>>(data, table, keeps);
}

static bool holds_multiples(const int *data, int factor) {
  std::vector<int> got(kCount);
  bool right = hipMemcpy(got.data(), data, kBytes, hipMemcpyDeviceToHost) == hipSuccess;
  for (int i = 0; i < kCount; ++i)
    right &= got[i] == factor * i;
  return right;
}

static int *fresh() {
  int *data = nullptr;
  CHECK(hipMalloc(&data, kBytes) == hipSuccess);
  return data;
}

CASE(a_kernel_is_the_first_to_write_and_writes_again_after_a_download) {
  int *data = fresh();
  for (int round = 1; round < 4; ++round) {
    add(data, round > 1);
    CHECK(holds_multiples(data, round));
  }
}

CASE(an_upload_or_a_fill_or_a_copy_is_the_first_to_write) {
  std::vector<int> indices(kCount);
  std::iota(indices.begin(), indices.end(), 0);
  int *uploaded = fresh(), *filled = fresh(), *copied = fresh();
  for (int round = 0; round < 2; ++round) {
    CHECK(hipMemcpy(uploaded, indices.data(), kBytes, hipMemcpyHostToDevice) == hipSuccess);
    CHECK(hipMemset(filled, 0, kBytes) == hipSuccess);
    add(uploaded, true), add(filled, true);
    CHECK(hipMemcpy(copied, uploaded, kBytes, hipMemcpyDeviceToDevice) == hipSuccess);
    add(copied, true);
    CHECK(holds_multiples(uploaded, 2) & holds_multiples(filled, 1) & holds_multiples(copied, 3));
  }
}

CASE(only_a_table_leads_to_it) {
  int *data = fresh();
  Buffer<int *> table(std::vector{data});
  add(nullptr, false, table);
  CHECK(holds_multiples(data, 1));
}

CASE(small_and_pitched_downloads_follow_each_launch) {
  int *data = fresh();
  for (int round = 1; round < 5; ++round) {
    add(data, round > 1);
    int words[3] = {-1, -1, -1};
    CHECK(hipMemcpy(words, data + 7, 8, hipMemcpyDeviceToHost) == hipSuccess);
    CHECK(words[0] == 7 * round && words[1] == 8 * round && words[2] == -1);
    CHECK(hipMemcpy2D(words, 4, data + 1, 1024, 4, 3, hipMemcpyDeviceToHost) == hipSuccess);
    CHECK(words[0] == round && words[2] == 513 * round);
  }
}
