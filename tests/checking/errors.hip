// Kernels that go wrong. Each case prints its name and its statuses among chipstar's reports.
// test_memory.py finds the lines that end in a label.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <functional>
#include <vector>

struct Holder { int* stored; };
__device__ int before_table[4], table[10], after_table[4];

namespace app {
template <class T> __global__ void poke(T* data, long index, T value) {
  if (blockIdx.y == gridDim.y - 1 && threadIdx.x == blockDim.x - 1 && threadIdx.y == blockDim.y - 1)
    data[index] = value; // poke
}
}
using app::poke;

__global__ void shift(int* out, const int* in, int by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 1 + in[i + by]; // shift
}

enum Way { atomic, copying, setting, indirect, variable, local, wide, searching, waiting };

__device__ __noinline__ int* follow(Holder* holder) { return holder->stored; }

__global__ void touch(Way way, int* data, int n) {
  int own[8];
  switch (way) {
  case atomic: atomicAdd(data + n, 1); break; // atomic
  case copying: memcpy(data, data + 50, n); break; // copying
  case setting: memset(data, 1, n); break; // setting
  case indirect: follow((Holder*)data)[n] = 1; break; // indirect
  case variable: table[n] = before_table[n & 1] + after_table[n & 1] + (table - 72)[72 + (n & 1)]; break; // variable
  case local:
    for (int i = 0; i < 8; ++i) own[i] = data[i];
    data[0] = own[n]; // local
    break;
  case wide: *(float4*)(data + n) = make_float4(1, 2, 3, n); break; // wide
  case searching:
    while (data[n] != 12345) ++n; // searching
    data[0] = n;
    break;
  default: break;
  }
}

__global__ void wait_for(volatile int* flag, long index) {
  if (threadIdx.x == 0) flag[index] = 1; // signal
  else if (threadIdx.x == 32) while (!*flag) {}
}

__global__ void stage(int* out, int fixed, int dynamic, int stored) {
  __shared__ int tile[64], neighbour[64];
  __shared__ int* rows[2];
  extern __shared__ int extra[];
  int t = threadIdx.x;
  rows[0] = tile, rows[1] = neighbour, neighbour[t] = 7;
  tile[t + fixed] = t; // fixed
  extra[t + dynamic] = t; // dynamic
  __syncthreads();
  out[t] = neighbour[t] + tile[63] + extra[63];
  out[t + 64] = rows[stored > 0][t + stored]; // stored
}

// Odd lanes reach another allocation, which is allowed but fails the quick test.
__global__ void swap_lanes(int* out, Holder in, long far) {
  __shared__ int words[32], swapped[32];
  int t = threadIdx.x;
  words[t] = in.stored[t % 2 * far]; // member
  swapped[t] = words[t ^ 1];
  out[t] = swapped[t ^ 1] * (t % 2 ? 1000 : 1);
}

__global__ void use_heap(int** kept, int index, bool frees) {
  if (!*kept) *kept = (int*)malloc(10 * sizeof(int));
  if (frees) free(*kept);
  (*kept)[index] = 1; // heap
}

__global__ void speak(int* data) {
  printf("before\n");
  data[100] = 1;
}

__global__ void give_up(int* data, int when) {
  if (when == 1) __builtin_trap(); // early
  *data = 1;
  if (when == 2) __builtin_trap(); // late
}

static void status(hipError_t error) { fprintf(stderr, "-> %s\n", hipGetErrorName(error)); }
static void wait() { status(hipDeviceSynchronize()); }

struct Ints {
  int* data;
  int count;
  Ints(int count = 100) : count(count) {
    hipMalloc(&data, count * sizeof(int));
    hipMemset(data, 0, count * sizeof(int));
  }
  ~Ints() { hipFree(data); }
  operator int*() { return data; }
  void print_sum() {
    std::vector<int> values(count);
    hipMemcpy(values.data(), data, count * sizeof(int), hipMemcpyDeviceToHost);
    long sum = 0;
    for (int value : values) sum += value;
    fprintf(stderr, "-> sum %ld\n", sum);
  }
};

static void poke_at(int* data, long index, hipStream_t stream = 0) {
  poke<<<1, 1, 0, stream>>>(data, index, 1);
}

// The last element is fine, the next is not, and none is once the memory has gone.
static void try_edges(int* data, std::function<void()> release) {
  poke_at(data, 99), wait();
  poke_at(data, 100), wait();
  release();
  poke_at(data, 99), wait();
}

static hipGraphExec_t capture(std::function<void(hipStream_t)> work) {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamCreate(&stream);
  hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  work(stream);
  hipStreamEndCapture(stream, &graph);
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  return executable;
}

static const struct {
  const char* name;
  void (*run)();
} cases[] = {
    {"right", [] { Ints a; poke_at(a, 0), poke_at(a, 99), wait(), a.print_sum(); }},
    {"past_the_end", [] { Ints a; poke<<<dim3(1, 3), dim3(4, 2)>>>(a.data, 102, 1), wait(), wait(); }},
    {"before_the_start", [] { Ints a; poke_at(a, -3), wait(); }},
    {"into_a_neighbour", [] { Ints a, b; poke_at(a, b.data - a.data), wait(), b.print_sum(); }},
    {"interior", [] { Ints a; poke_at(a + 50, 49), wait(), poke_at(a + 50, 51), wait(); }},
    {"biased", [] { Ints a, b; poke_at(b - 1000, 1000), poke_at(a + 7, b - a - 7), wait(), b.print_sum(); }},
    {"many_threads", [] {
       Ints out(1024), in(1024);
       hipMemsetD32((hipDeviceptr_t)in.data, 2, 1024);
       shift<<<4, 256>>>(out, in, 21), wait(), out.print_sum();
     }},
    {"after_free", [] {
       int* stale = Ints(25);
       Ints same_size(25);
       poke_at(stale, 5), wait(), same_size.print_sum();
     }},
    {"freed_after_the_launch", [] { Ints a; poke_at(a, 101); }},
    {"repeated_launch", [] {
       int* data;
       hipMalloc(&data, 3 << 20);
       for (int i = 0; i < 5; ++i) poke_at(data, i);
       wait(), hipFree(data), poke_at(data, 0), wait();
     }},
    {"misaligned", [] { Ints a; poke_at((int*)((char*)a.data + 2), 1), wait(), a.print_sum(); }},
    {"host", [] {
       int on_stack[4] = {};
       poke_at(on_stack, 0), wait(), fprintf(stderr, "-> sum %d\n", on_stack[0]);
     }},
    {"null", [] { poke_at(nullptr, 2), wait(); }},
    {"wild", [] { poke_at((int*)0x123456789000, 0), wait(); }},
    {"atomic", [] { Ints a; touch<<<1, 1>>>(atomic, a, 100), wait(); }},
    {"copying", [] { Ints a; touch<<<1, 1>>>(copying, a, 200), wait(), touch<<<1, 1>>>(copying, a, 203), wait(); }},
    {"setting", [] { Ints a; touch<<<1, 1>>>(setting, a, 401), wait(), a.print_sum(); }},
    {"indirect", [] {
       Ints holder, a;
       hipMemcpy(holder, &a.data, sizeof a.data, hipMemcpyHostToDevice);
       touch<<<1, 1>>>(indirect, holder, 99), wait(), touch<<<1, 1>>>(indirect, holder, 101), wait();
     }},
    {"variable", [] { touch<<<1, 1>>>(variable, 0, 9), wait(), touch<<<1, 1>>>(variable, 0, 10), wait(); }},
    {"variable_by_address", [] {
       int* address;
       hipGetSymbolAddress((void**)&address, after_table);
       poke_at(address + 1, 2), wait(), poke_at(address + 1, 3), wait();
     }},
    {"local", [] { Ints a; touch<<<1, 1>>>(local, a, 7), wait(), touch<<<1, 1>>>(local, a, 9), wait(); }},
    {"wide", [] { Ints a; touch<<<1, 1>>>(wide, a, 4), wait(), touch<<<1, 1>>>(wide, a, 6), wait(); }},
    {"searching", [] { Ints a; touch<<<1, 1>>>(searching, a, 0), wait(); }},
    {"waiting", [] { Ints a; wait_for<<<1, 64>>>(a, 100), wait(); }},
    {"shared", [] {
       Ints out(128);
       stage<<<1, 64, 256>>>(out, 0, 0, 0), wait();
       stage<<<1, 64, 256>>>(out, 1, 0, 0), wait();
       stage<<<1, 64, 256>>>(out, 0, 1, 0), wait();
     }},
    {"stored_shared_pointer", [] { Ints out(128); stage<<<1, 64, 256>>>(out, 0, 0, 1 << 20), wait(); }},
    {"exchange", [] {
       Ints out, a, b;
       hipMemsetD32((hipDeviceptr_t)a.data, 1, 100), hipMemsetD32((hipDeviceptr_t)b.data, 2, 100);
       swap_lanes<<<1, 32>>>(out, {a + 1}, b - a), wait(), out.print_sum();
       swap_lanes<<<1, 32>>>(out, {a}, b - a), wait();
     }},
    {"heap", [] {
       Ints kept;
       use_heap<<<1, 1>>>((int**)kept.data, 9, false), wait();
       use_heap<<<1, 1>>>((int**)kept.data, 10, false), wait();
       int* block;
       hipMemcpy(&block, kept, sizeof block, hipMemcpyDeviceToHost);
       poke_at(block, 9), wait();
       use_heap<<<1, 1>>>((int**)kept.data, 5, true), wait();
     }},
    {"pool", [] {
       int* data;
       hipMallocAsync(&data, 400, 0);
       poke_at(data, 99), hipFreeAsync(data, 0), wait();
       hipMallocAsync(&data, 400, 0);
       try_edges(data, [=] { hipFreeAsync(data, 0); });
     }},
    {"managed", [] {
       int* data;
       if (hipMallocManaged(&data, 400) == hipSuccess) try_edges(data, [=] { hipFree(data); });
     }},
    {"pinned", [] {
       int* data;
       if (hipHostMalloc(&data, 400, hipHostMallocMapped) == hipSuccess)
         try_edges(data, [=] { hipHostFree(data); });
     }},
    {"registered", [] {
       static int own[200];
       if (hipHostRegister(own + 1, 400, hipHostRegisterMapped) == hipSuccess)
         try_edges(own + 1, [] { hipHostUnregister(own + 1); });
     }},
    {"graph", [] {
       int* data;
       hipMalloc(&data, 404);
       hipGraphExec_t graph = capture([=](hipStream_t stream) { poke_at(data, 100, stream); });
       for (int i = 0; i < 3; ++i) hipGraphLaunch(graph, 0);
       wait(), hipFree(data), hipGraphLaunch(graph, 0), wait();
     }},
    {"graph_memory", [] {
       int* data;
       hipGraphExec_t graph = capture([&](hipStream_t stream) {
         hipMallocAsync(&data, 408, stream), poke_at(data, 101, stream), hipFreeAsync(data, stream);
       });
       hipGraphLaunch(graph, 0), hipGraphLaunch(graph, 0), wait(), poke_at(data, 101), wait();
     }},
    {"many_allocations", [] {
       Ints first(3);
       poke_at(first, 3);
       std::vector<int*> many(1500);
       for (int*& data : many) hipMalloc(&data, 4);
       poke_at(many.back() + 1, -1), wait();
       for (int* data : many) hipFree(data);
     }},
    {"printing", [] { Ints a; speak<<<1, 1>>>(a), wait(); }},
    {"trapping", [] { Ints a; give_up<<<1, 1>>>(a, 1), wait(), give_up<<<1, 1>>>(a, 2), wait(); }},
    {"never_waiting", [] { poke_at(nullptr, 3); }},
    {"leaking", [] {
       void* data;
       static Ints freed_by_a_destructor;
       hipMalloc(&data, 1000), hipHostMalloc(&data, 24);
     }},
};

int main(int count, char** names) {
  for (int i = 1; i < count; ++i)
    for (auto& each : cases)
      if (!strcmp(names[i], each.name)) fprintf(stderr, "== %s\n", each.name), each.run();
}
