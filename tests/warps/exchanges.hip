// Lanes pass values through plain memory with nothing in between, as AMD's programs do.
#include "harness/kernels.h"

DEVICE_CASE(a_warp_transposes_a_tile_twice, 64) {
  __shared__ unsigned tiles[2][32][32];
  const unsigned lane = threadIdx.x % 32, side = opaque(32u);
  auto &tile = tiles[threadIdx.x / 32];
  for (unsigned round = 0; round < opaque(2u); ++round) {
    for (unsigned row = 0; row < side; ++row)
      tile[row][lane] = round * 1024 + row * 32 + lane;
    unsigned sum = 0;
    for (unsigned column = 0; column < side; ++column)
      sum += tile[lane][column];
    CHECK(sum == round * 32768 + lane * 1024 + 496);
  }
}

DEVICE_CASE(the_last_lane_tells_the_others, 96) {
  __shared__ unsigned news[3];
  if (threadIdx.x % 32 == 31)
    news[threadIdx.x / 32] = opaque(threadIdx.x);
  CHECK(news[opaque(threadIdx.x) / 32] == (threadIdx.x | 31));
}

DEVICE_CASE(the_first_lane_gathers, 32) {
  __shared__ unsigned values[32];
  values[threadIdx.x] = opaque(threadIdx.x * 3);
  if (threadIdx.x == 0) {
    for (unsigned i = 1; i < opaque(32u); ++i)
      values[i] += values[i - 1];
    CHECK(values[31] == 3 * 496);
  }
}

DEVICE_CASE(a_scan_reads_before_it_overwrites, 64) {
  __shared__ unsigned sums[64];
  const unsigned t = threadIdx.x, lane = t % 32;
  sums[t] = lane + 1;
  for (unsigned distance = 1; distance < opaque(32u); distance *= 2)
    if (lane >= distance)
      sums[t] += sums[t - distance];
  CHECK(sums[t] == (lane + 1) * (lane + 2) / 2);
}

DEVICE_CASE(an_array_is_permuted_in_place, 64) {
  __shared__ unsigned values[64];
  values[threadIdx.x] = opaque(threadIdx.x);
  __syncthreads();
  if (threadIdx.x < 24)
    values[opaque(23u) - threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  CHECK(values[threadIdx.x] == (threadIdx.x < 24 ? 23 - threadIdx.x : threadIdx.x));
}

DEVICE_CASE(neighbours_are_subtracted_in_place, 32) {
  __shared__ unsigned squares[32];
  const unsigned t = threadIdx.x;
  squares[t] = t * t;
  __syncthreads();
  if (t > 0)
    squares[t] -= squares[t - 1];
  __syncthreads();
  CHECK(squares[t] == (t ? 2 * t - 1 : 0));
}

DEVICE_CASE(columns_move_down_a_row_of_a_tile_that_is_8_wide, 8, 4) {
  __shared__ unsigned tile[5][8];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = opaque(10 * y + x);
  __syncthreads();
  tile[y + 1][x] = tile[y][x];
  __syncthreads();
  CHECK(tile[y + 1][x] == 10 * y + x);
}

DEVICE_CASE(every_lane_adds_before_any_reads_the_sum, 32) {
  __shared__ unsigned sum;
  sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);
  CHECK(atomicMax(&sum, 0u) == 32);
}

DEVICE_CASE(lanes_that_skip_a_shuffle_wait_for_what_follows_it, 32) {
  __shared__ unsigned news[32];
  const unsigned t = threadIdx.x;
  news[t] = 0;
  __syncthreads();
  if (t < opaque(30u)) {
    if (t >= opaque(20u))
      news[t - 20] = __shfl(t, 25);
    CHECK(news[opaque(t) % 10] == 25);
  }
}

using Words = std::vector<unsigned>;
template <class Function> Words tabulate(unsigned count, Function function) {
  Words words(count);
  for (unsigned i = 0; i < count; ++i)
    words[i] = function(i);
  return words;
}
const auto identity = [](unsigned i) { return i; };

template <int Fence> __global__ void mirror(unsigned *scratch, unsigned *out, unsigned last) {
  scratch[threadIdx.x] = threadIdx.x + 1;
  if (Fence == 1)
    __threadfence();
  if (Fence == 2)
    __threadfence_system();
  out[threadIdx.x] = scratch[threadIdx.x ^ last];
}

CASE(global_memory_needs_no_particular_fence) {
  for (auto kernel : {mirror<0>, mirror<1>, mirror<2>}) {
    Buffer<unsigned> scratch(64), out(64);
    kernel<<<1, 64>>>(scratch, out, 31);
    CHECK(out.read() == tabulate(64, [](unsigned i) { return (i ^ 31) + 1; }));
  }
}

struct Span {
  unsigned *start, length;
};
__global__ void copy(unsigned *to, const unsigned *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void copy_spans(Span to, Span from) {
  if (threadIdx.x < to.length)
    to.start[threadIdx.x] = from.start[threadIdx.x];
}
__global__ void copy_indirectly(unsigned **both) { both[0][threadIdx.x] = both[1][threadIdx.x]; }

// Earlier launches with arrays of their own must not vouch for the later ones.
CASE(arguments_overlap_in_some_launches) {
  for (int form = 0; form < 3; ++form)
    for (int shift : {-1, -1, 64, 1, 0, 31, -1, 16}) {
      Buffer<unsigned> data(tabulate(128, identity)), other(128);
      unsigned *to = shift < 0 ? other.data : data + shift;
      Buffer<unsigned *> both(std::vector{to, data.data});
      if (form == 0)
        copy<<<1, 32>>>(to, data);
      else if (form == 1)
        copy_spans<<<1, 32>>>({to, 32}, {data, 32});
      else
        copy_indirectly<<<1, 32>>>(both);
      const Words copied = (shift < 0 ? other : data).read();
      const auto start = copied.begin() + std::max(shift, 0);
      CHECK(Words(start, start + 32) == tabulate(32, identity));
    }
}

__device__ unsigned variable[33];
__global__ void copy_variable(unsigned *to) { to[threadIdx.x] = variable[threadIdx.x] + 1; }

CASE(an_argument_points_into_a_variable) {
  unsigned *address;
  Words words(33);
  OK(hipGetSymbolAddress((void **)&address, variable));
  copy_variable<<<1, 32>>>(address + 1);
  OK(hipMemcpyFromSymbol(words.data(), variable, sizeof variable));
  CHECK(words == tabulate(33, [](unsigned i) { return i > 0; }));
}

__global__ void fill_rows(unsigned *out, int pitch, int length) {
  for (int i = 0; i < length; ++i)
    out[int(threadIdx.x) * pitch + i] = i;
}

CASE(rows_overlap_in_some_launches) {
  for (int pitch : {8, 8, 5, 9, 7}) {
    Buffer<unsigned> out(32 * 9);
    Words expected(32 * 9);
    for (int i = 0; i < 8; ++i)
      for (int t = 0; t < 32; ++t)
        expected[t * pitch + i] = i;
    fill_rows<<<1, 32>>>(out, pitch, 8);
    CHECK(out.read() == expected);
  }
}

__global__ void scatter(unsigned *out, const unsigned *places, unsigned count) {
  for (unsigned i = threadIdx.x; i < count; i += 32)
    out[places[i]] = i;
}

CASE(a_later_iteration_overwrites_an_earlier_one) {
  Buffer<unsigned> out(32), places(tabulate(80, [](unsigned i) { return (i + i / 32 * 7) % 32; }));
  scatter<<<1, 32>>>(out, places, 80);
  Words expected(32), where = places.read();
  for (unsigned i = 0; i < 80; ++i)
    expected[where[i]] = i;
  CHECK(out.read() == expected);
}

__device__ __noinline__ void rotate(unsigned *words, unsigned lane) {
  words[lane] = words[(lane + 31) % 32];
}
__global__ void rotate_twice(unsigned *words) {
  rotate(words, threadIdx.x);
  rotate(words, threadIdx.x);
}

CASE(lanes_are_in_step_within_a_call) {
  Buffer<unsigned> words(tabulate(32, identity));
  rotate_twice<<<1, 32>>>(words);
  CHECK(words.read() == tabulate(32, [](unsigned i) { return (i + 30) % 32; }));
}

__device__ __noinline__ void set(int *flag) { *flag = 1; }
template <int Way> __global__ void visit(const int *flag, int *same, int **stored, int *counts) {
  const bool is_first = *flag == 0;
  if (is_first) {
    if (Way == 2)
      set(same);
    else
      *(Way ? *stored : same) = 1;
    atomicAdd(counts, 1);
  }
  __syncthreads();
  if (is_first)
    atomicAdd(counts + 1, 1);
}

CASE(a_thread_remembers_a_flag_that_is_set_through_another_pointer) {
  for (auto kernel : {visit<0>, visit<1>, visit<2>}) {
    Buffer<int> flag, counts(2);
    Buffer<int *> stored(std::vector{flag.data});
    kernel<<<1, 128>>>(flag, flag, stored, counts);
    CHECK(counts.at(0) >= 32 && counts.at(1) == counts.at(0));
  }
}

struct Record {
  int words[6];
};
__device__ __noinline__ void assign(Record *to, const Record *from) { *to = *from; }

__global__ void move_records_up(Record *records) {
  assign(&records[threadIdx.x + 1], &records[threadIdx.x]);
}

CASE(a_called_function_copies_structs_in_step) {
  std::vector<Record> numbered;
  for (int i = 0; i < 33; ++i)
    numbered.push_back({i, i, i, i, i, i});
  Buffer<Record> records(numbered);
  move_records_up<<<1, 32>>>(records);
  numbered = records.read();
  for (int i = 1; i < 33; ++i)
    for (int word : numbered[i].words)
      CHECK(word == i - 1);
}

__global__ void count_up(const int *in, int *out, int count, int shift) {
  for (int i = 1; i < count && threadIdx.x == 0; ++i)
    out[i] = in[i + shift] + 1;
}

CASE(a_pointer_that_was_moved_into_a_neighbour) {
  Buffer<> one(256), other(256);
  Buffer<> &lower = one.data < other.data ? one : other, &upper = one.data < other.data ? other : one;
  const int shift = upper.data - (lower.data + 1);
  REQUIRE(lower.data + 1 + shift == upper.data);
  count_up<<<1, 64>>>(lower.data + 1, upper, 256, shift - 1);
  EQUAL(upper.at(255), 255);
}

struct Counted {
  int count;
  double sum;
};
__global__ void add_up(const double *in, Counted *out) {
  double sum = in[threadIdx.x];
  for (int distance = 16; distance; distance /= 2)
    sum += __shfl_xor(sum, distance, 32);
  if (threadIdx.x == 0)
    *out = {32, sum};
}

CASE(pointers_that_are_not_aligned) {
  for (int shift : {0, 4, 1}) {
    std::vector<char> bytes(512);
    for (int i = 0; i < 32; ++i)
      memcpy(&bytes[shift + 8 * i], std::vector{i + 0.5}.data(), 8);
    Buffer<char> memory(bytes);
    add_up<<<1, 32>>>((double *)(memory + shift), (Counted *)(memory + 320 + shift));
    Counted got;
    memcpy(&got, &memory.read()[320 + shift], sizeof got);
    CHECK(got.count == 32 && got.sum == 512);
  }
}

__host__ __device__ double turn_about(double angle, int skipped) {
  const int order[] = {3, 0, 9, 2, 5, 11, 1, 4, 8, 6, 10, 7};
  double own[12] = {}, total = 0;
  for (int i = 0; i < 12; ++i) {
    if (i == skipped)
      continue;
    total += own[i] = sin(angle * order[i]) * cos(angle + total / 8) + cosf(angle + i) * sinf(angle + i);
  }
  return total + own[order[0]] + 2 * own[order[1]];
}
__global__ void turn_each(double *out) { out[threadIdx.x] = turn_about(threadIdx.x, threadIdx.x % 8); }

CASE(a_long_loop_over_a_private_array) {
  Buffer<double> out(32);
  turn_each<<<1, 32>>>(out);
  for (int i = 0; i < 32; ++i)
    CHECK(fabs(out.at(i) - turn_about(i, i % 8)) < 1e-4);
}

__global__ void scan_fours(int *data, int count) {
  __shared__ int sums[64];
  const unsigned t = threadIdx.x;
  for (int i = blockIdx.x * 64 + t; i < count; i += gridDim.x * 64) {
    int own = data[i];
    for (unsigned distance : {1, 2}) {
      sums[t] = own;
      __threadfence_block();
      if (t % 4 >= distance)
        own += sums[t - distance];
      __threadfence_block();
    }
    data[i] = own;
  }
}

CASE(lanes_meet_in_branches_after_others_have_left_the_last_loop) {
  Buffer<int> data(std::vector(300, 1));
  scan_fours<<<2, 64>>>(data, 299);
  const std::vector got = data.read();
  for (int i = 0; i < 300; ++i)
    CHECK(got[i] == (i < 299 ? i % 4 + 1 : 1));
}

__host__ __device__ unsigned hash_strides(const unsigned *in, unsigned at, unsigned step, unsigned end) {
  unsigned hash = 1;
  for (; at < end; at += step)
    hash = hash * 31 + in[at];
  return hash;
}
__global__ void hash_each(unsigned *out, const unsigned *in, unsigned step, unsigned end) {
  out[threadIdx.x] = hash_strides(in, threadIdx.x * 3, step, end);
}

CASE(a_loop_whose_step_is_an_argument_stops_in_time) {
  std::vector<unsigned> numbers(200);
  for (unsigned i = 0; i < 200; ++i)
    numbers[i] = i * i + 7;
  Buffer<unsigned> in(numbers), out(64);
  // The last steps wrap: downwards until past zero, and back to the start in two trips.
  for (unsigned step : {1u, 7u, 300u, -5u, 1u << 31}) {
    hash_each<<<1, 64>>>(out, in, step, 170);
    const std::vector got = out.read();
    for (unsigned t = 0; t < 64; ++t)
      CHECK(got[t] == hash_strides(numbers.data(), t * 3, step, 170));
  }
}
