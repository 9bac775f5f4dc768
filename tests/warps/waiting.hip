// Threads that wait for each other by other means than barriers.
#include "language/checks.h"

__global__ void count_under_lock(int *lock, volatile int *counter, unsigned *after) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *counter = *counter + 1;
  __threadfence();
  atomicExch(lock, 0);
  after[blockIdx.x * blockDim.x + threadIdx.x] = __ballot_sync(~0u, 1);
}

HOST_CASE(every_thread_takes_a_lock_and_the_warp_then_meets_again) {
  Buffer<int> words(2);
  Buffer<unsigned> after(3 * 96);
  count_under_lock<<<3, 96>>>(words.data, words.data + 1, after.data);
  REQUIRE(words.read()[1] == 3 * 96);
  REQUIRE(after.read() == std::vector<unsigned>(3 * 96, ~0u));
}

__device__ __noinline__ void acquire(int *lock) {
  while (atomicExch(lock, 1)) {
  }
  __threadfence();
}

DEVICE_CASE(a_lock_in_a_called_function_guards_plain_memory, 70) {
  __shared__ int lock, counter, seen[70];
  lock = counter = 0;
  __syncthreads();
  acquire(&lock);
  const int ticket = counter;
  counter = ticket + 1;
  __threadfence();
  atomicExch(&lock, 0);
  __syncthreads();
  seen[ticket] = threadIdx.x;
  __syncthreads();
  CHECK(counter == 70 && seen[ticket] == int(threadIdx.x));
}

DEVICE_CASE(warp_0_waits_for_warp_1, 64) {
  __shared__ volatile int ready, message;
  ready = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    while (!ready) {
    }
    CHECK(message == 42);
  }
  // Not an else: the sender must get past the place where the paths join.
  if (opaque(threadIdx.x) == 63) {
    message = 42;
    __threadfence_block();
    ready = 1;
  }
}

DEVICE_CASE(a_token_passes_from_the_last_lane_to_the_first, 40) {
  __shared__ int turn;
  turn = 39;
  __syncthreads();
  while (atomicAdd(&turn, 0) != int(threadIdx.x)) {
  }
  atomicSub(&turn, 1);
  __syncthreads();
  CHECK(turn == -1);
}

__global__ void last_block_adds_up(volatile int *partial, unsigned *done, int *total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  int sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) sum += partial[block];
  for (int step = 16; step; step /= 2) sum += __shfl_down(sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

HOST_CASE(last_block_reduction) {
  Buffer<int> partial(1000), total(1);
  Buffer<unsigned> done(1);
  last_block_adds_up<<<1000, 64>>>(partial.data, done.data, total.data);
  REQUIRE(total.read()[0] == 1000 * 1001 / 2);
}

__global__ void chain_of_blocks(volatile int *sums, unsigned *tickets) {
  __shared__ unsigned place;
  if (threadIdx.x == 0) place = atomicAdd(tickets, 1);
  __syncthreads();
  int before = 0;
  if (threadIdx.x == 0)
    while (!(before = sums[place])) {
    }
  before = __shfl(before, 0);
  if (threadIdx.x == 31) sums[place + 1] = before + 2;
}

HOST_CASE(each_block_waits_for_the_one_before) {
  std::vector<int> start(301);
  start[0] = 1;
  Buffer<int> sums(start);
  Buffer<unsigned> tickets(1);
  chain_of_blocks<<<300, 32>>>(sums.data, tickets.data);
  REQUIRE(sums.read()[300] == 601);
}

DEVICE_CASE(threads_serve_a_delay_together, 128) {
  __shared__ int arrived;
  arrived = 0;
  __syncthreads();
  atomicAdd(&arrived, 1);
  const long long start = clock64();
  int trips = 0;
  while (clock64() - start < 100000 || ++trips < 1000) {
  }
  CHECK(atomicAdd(&arrived, 0) == 128);
}

__global__ void wait_for_a_block_that_traps(int *flag, bool traps) {
  if (blockIdx.x == 0) {
    if (traps) __builtin_trap();
    atomicExch(flag, 1);
  }
  while (!atomicAdd(flag, 0)) {
  }
}

HOST_CASE(a_fault_ends_those_who_wait) {
  Buffer<int> flag(1);
  wait_for_a_block_that_traps<<<2, 32>>>(flag.data, true);
  REQUIRE(hipDeviceSynchronize() != hipSuccess);
}
