// Inline PTX beyond arithmetic: statements, memory, warps and barriers.
#include <cuda_fp16.h>

#include <chrono>

#include "harness/kernels.h"

#define SPECIAL(name) ([] { unsigned x; asm("mov.u32 %0, %%" #name ";" : "=r"(x)); return x; }())

DEVICE_CASE(special_registers, 8, 3, 2) {
  unsigned rank = threadIdx.x + 8 * threadIdx.y + 24 * threadIdx.z, lane = rank % 32;
  CHECK(SPECIAL(tid.y) == threadIdx.y && SPECIAL(ntid.z) == 2 && SPECIAL(nctaid.x) == 1);
  CHECK(SPECIAL(laneid) == lane && SPECIAL(warpid) == rank / 32);
  CHECK(SPECIAL(lanemask_le) == (2u << lane) - 1 && SPECIAL(lanemask_ge) == ~0u << lane);
}

__global__ void read_timer(long long *out) { asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*out)); }
// The host reads its own clock on both sides of each reading, which bounds the time between them.
CASE(the_timer_counts_nanoseconds) {
  auto now = [] { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); };
  Buffer<long long> out;
  long long before[3], read[3], after[3];
  for (int i = 0; i < 3; i++) {
    while (i && now() < after[i - 1] + 20'000'000) {
    }
    before[i] = now();
    read_timer<<<1, 1>>>(out);
    read[i] = out.at(), after[i] = now();
  }
  REQUIRE(read[2] - read[1] > .9 * (before[2] - after[1]) && read[2] - read[1] < 1.1 * (after[2] - before[1]));
}

__device__ unsigned add_and_carry(unsigned a, unsigned b) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
__device__ unsigned carried() {
  unsigned carry;
  asm volatile("addc.u32 %0, 0, 0;" : "=r"(carry));
  return carry;
}
#define CONSTRAINT(letter) "=" #letter
template <int Shift> __device__ float scaled(float x) {
  float y;
  asm("{ .reg .f32 s; .reg .s32 e;  // both are this statement's\n"
      "  shl.b32 e, 1, %2; cvt.rn.f32.s32 s, e; /* ; */ mul.f32 %0, %1, s; }"
      : CONSTRAINT(f)(y)
      : "f"(x), "n"(Shift));
  return y;
}

DEVICE_CASE(statements, 40) {
  unsigned t = threadIdx.x, total = 0, tied;
  CHECK(add_and_carry(~0u - 9, t) == t - 10 && carried() == (t >= 10));
  CHECK(scaled<3>(t) == 8 * t && scaled<1>(t) == 2 * t);
  asm(R"({ .reg .pred done; .reg .u32 i;
           mov.u32 i, 0;
    AGAIN%=: setp.ge.u32 done, i, %1;
           @done bra END%=;
           add.u32 %0, %0, i; add.u32 i, i, 1;
           bra.uni AGAIN%=;
    END%=: })" : "+r"(total) : "r"(t));
  CHECK(total == t * (t - 1) / 2);
  if (t % 2)
    asm("add.u32 %0, %0, 0x10U;" : "=r"(tied) : "0"(t));
  else
    asm("mad.lo.s32 %0, %1, -010, WARP_SZ;" : "=r"(tied) : "r"(t));
  CHECK(tied == (t % 2 ? t + 16 : 32 - 8 * t));
  asm volatile("{\n.reg .u32 kept;");
  asm volatile("mov.u32 kept, %0;" ::"r"(t));
  asm volatile("add.u32 %0, kept, kept;\n}" : "=r"(total));
  float x = t, y;
  asm volatile("" : "+f"(x));
  asm volatile("nanosleep.u32 5; mov.v2.f32 {%0, %1}, {-1.5, %2};" : "=f"(x), "=f"(y) : "f"(x));
  CHECK(total == 2 * t && x == -1.5f && y == t);
}

__device__ __noinline__ void leave_if(bool condition) {
  if (condition)
    asm volatile("exit;");
}
__global__ void some_leave(int *out) {
  leave_if(threadIdx.x % 3);
  out[threadIdx.x] = __syncthreads_count(1);
  if (out[threadIdx.x] < 0)
    asm("trap;");
}
CASE(threads_exit) {
  Buffer<int> out(60);
  some_leave<<<1, 60>>>(out);
  for (int i = 0; i < 60; i++)
    EQUAL(out.at(i), i % 3 ? 0 : 20);
}

__device__ uint4 table[32];
DEVICE_CASE(loads_and_stores, 32) {
  unsigned t = threadIdx.x, a, b;
  int extended;
  asm volatile("st.global.cs.v4.u32 [%0], {%1, 2, 0x80ff, %1};" ::"l"(table + t), "r"(t) : "memory");
  asm volatile("prefetch.global.L2 [%0]; membar.gl; fence.acq_rel.cta;" ::"l"(table));
  __syncthreads();
  asm("ld.global.L1::no_allocate.v4.u32 {%0, _, %1, _}, [%2];" : "=r"(a), "=r"(b) : "l"(table + 31 - t));
  asm("ld.s8 %0, [%1 + %2 + -7];" : "=r"(extended) : "l"(table + t), "n"(16));
  CHECK(a == 31 - t && b == 0x80ff && extended == -128);
  __syncthreads();
  asm volatile("st.release.gpu.u32 [%1+4], %0;" ::"r"(3 * t), "l"(table + t));
  asm volatile("ld.acquire.sys.global.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(table + t));
  CHECK(a == t && b == 3 * t);
}

__global__ void by_offsets(unsigned *out, const unsigned *in) {
  __shared__ unsigned first[32], second[32];
  extern __shared__ unsigned third[];
  unsigned t = threadIdx.x, *own = (t % 3 == 0 ? first : t % 3 == 1 ? second : third) + t;
  first[t] = second[t] = third[t] = 7;
  unsigned offset = __cvta_generic_to_shared(own), again, bytes, is_shared, *back;
  asm("{ .reg .u64 wide; .reg .pred p; cvta.to.shared.u64 wide, %4; cvt.u32.u64 %0, wide;"
      "  cvta.shared.u64 %1, wide; mov.u32 %2, %%dynamic_smem_size;"
      "  isspacep.shared p, %4; selp.u32 %3, 1, 0, p; }"
      : "=r"(again), "=l"(back), "=r"(bytes), "=r"(is_shared)
      : "l"(own));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(offset), "l"(in + t), "r"(t % 5));
  asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(0) : "memory");
  __syncthreads();
  out[t] = first[t] + second[t] + third[t] - 14;
  asm volatile("st.shared.u32 [%0+-4], 9;" ::"r"(unsigned(__cvta_generic_to_shared(own + 1))));
  out[32 + t] = again == offset && back == own && bytes == 160 && is_shared && *own == 9;
  asm volatile("cp.async.ca.shared::cta.global [%0], [%1], 4; cp.async.wait_all;" ::"r"(offset), "l"(in + t) : "memory");
  out[64 + t] = *own;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, 3; cp.async.wait_all;" ::"r"(offset), "l"(in + t) : "memory");
  out[32 + t] &= *own == 0x332211;
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 9; cp.async.ca.shared.global [%0], [%1], 4, p; cp.async.wait_all; }"
               ::"r"(offset), "l"(in + t), "r"(t));
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[96 + t]) : "l"(own));
}
CASE(shared_memory_by_offsets) {
  Buffer<unsigned> in(std::vector<unsigned>(32, 0x44332211)), out(128);
  by_offsets<<<1, 32, 160>>>(out, in);
  auto got = out.read();
  for (int t = 0; t < 32; t++) {
    EQUAL(got[t], 0x44332211 & ((1ull << t % 5 * 8) - 1));
    EQUAL(got[32 + t], 1);
    EQUAL(got[64 + t], 0x44332211);
    EQUAL(got[96 + t], t < 9 ? 0 : 0x44332211);
  }
}

struct Cells {
  unsigned bits, wrapped, pair, swapped;
  long long lowest;
  float sum;
  __half half_sum;
};
__device__ Cells cells;
#define UPDATE(text, width, field, operand)                                                        \
  asm volatile("{ .reg .b" #width " old; atom." text " old, [%0], %1; red." text " [%0], %1; }"    \
               ::"l"(&cells.field), operand : "memory")
DEVICE_CASE(atomics, 50) {
  unsigned t = threadIdx.x, old;
  UPDATE("or.b32", 32, bits, "r"(1 << t % 9));
  UPDATE("global.inc.u32", 32, wrapped, "r"(6));
  UPDATE("release.sys.min.s64", 64, lowest, "l"(10ll - t));
  UPDATE("add.f32", 32, sum, "f"(.5f));
  UPDATE("add.noftz.f16", 16, half_sum, "h"((unsigned short)0x3c00));
  UPDATE("add.noftz.f16x2", 32, pair, "r"(0x40003c00));
  asm volatile("atom.acq_rel.cta.cas.b32 %0, [%1], 0, %2;" : "=r"(old) : "l"(&cells.swapped), "r"(t + 1));
  CHECK(__syncthreads_count(old == 0) == 1 && (cells.swapped == t + 1) == (old == 0));
  CHECK(cells.bits == 511 && cells.wrapped == 100 % 7 && cells.lowest == -39 && cells.sum == 50);
  CHECK(float(cells.half_sum) == 100 && cells.pair == 0x5a405640);
}

// Blocks pass each other a value and its complement in one access, which must never be seen in part.
__global__ void watch_pairs(ulonglong2 *pair, unsigned *torn) {
  for (unsigned long long i = 1, a, b; i < 200000; i++) {
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(pair), "l"(i * 77 + blockIdx.x), "l"(~(i * 77 + blockIdx.x)));
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(pair));
    if (a != ~b)
      atomicAdd(torn, 1);
  }
}
CASE(a_vector_is_one_access) {
  Buffer<ulonglong2> pair;
  Buffer<unsigned> torn;
  watch_pairs<<<4, 2>>>(pair, torn);
  EQUAL(torn.at(), 0);
}

#define SHUFFLE(text, ...)                                                                         \
  asm volatile("{ .reg .pred p; shfl." text "; selp.u32 %1, 1, 0, p; }"                            \
               : "=r"(got), "=r"(in_range) : "r"(t), ##__VA_ARGS__)
DEVICE_CASE(warps, 64) {
  unsigned t = threadIdx.x, lane = t % 32, got, in_range;
  SHUFFLE("sync.up.b32 %0|p, %2, 3, 0x1800, -1");
  CHECK(in_range == (lane % 8 >= 3) && got == t - 3 * in_range);
  SHUFFLE("sync.down.b32 %0|p, %2, 5, 20, 0xffffffff");
  CHECK(in_range == (lane <= 15) && got == t + 5 * in_range);
  SHUFFLE("sync.idx.b32 %0|p, %2, %3, 0x101f, -1", "r"(lane + 3));
  CHECK(in_range && got == t / 16 * 16 + (lane + 3) % 16);
  SHUFFLE("bfly.b32 %0|p, %2, 9, 31");
  CHECK(in_range && got == (t ^ 9));

  unsigned votes[4], matches[3], lowest, active, leader;
  asm volatile("{ .reg .pred p, q; setp.lt.u32 p, %4, 40;"
               "  vote.sync.ballot.b32 %0, !p, -1; vote.ballot.b32 %1, p;"
               "  vote.sync.uni.pred q, p, -1; selp.u32 %2, 1, 0, q;"
               "  vote.any.pred q, !p; selp.u32 %3, 1, 0, q; bar.warp.sync -1; }"
               : "=r"(votes[0]), "=r"(votes[1]), "=r"(votes[2]), "=r"(votes[3]) : "r"(t));
  CHECK(votes[0] == (t < 32 ? 0 : ~255u) && votes[1] == ~votes[0] && votes[2] == (t < 32) && votes[3] == (t >= 32));
  asm volatile("{ .reg .pred p; match.any.sync.b32 %0, %3, -1; match.all.sync.b64 %1|p, %4, -1;"
               "  selp.u32 %2, 1, 0, p; }"
               : "=r"(matches[0]), "=r"(matches[1]), "=r"(matches[2]) : "r"(t % 2), "l"(t / 40ull));
  CHECK(matches[0] == 0x55555555u << t % 2 && matches[1] == (t < 32 ? ~0u : 0) && matches[2] == (t < 32));
  if (lane >= 4) {
    asm volatile("activemask.b32 %0;" : "=r"(active));
    asm volatile("redux.sync.min.s32 %0, %1, 0xfffffff0;" : "=r"(lowest) : "r"(9 - lane));
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xfffffff0; selp.u32 %0, 1, 0, p; }" : "=r"(leader));
    CHECK(active == ~15u && lowest == -22u && __popc(__ballot_sync(~15u, leader)) == 1);
  }
}

// The last warp feeds the first two, and the third takes no part.
DEVICE_CASE(barriers, 128) {
  __shared__ unsigned box;
  unsigned t = threadIdx.x, total = 0, count, all;
  for (unsigned round = 1; round <= 9 && t / 32 != 2; round++)
    if (t >= 96) {
      box = round * round;
      asm volatile("bar.arrive 1, 96;" ::: "memory");
      asm volatile("bar.sync 2, 96;" ::: "memory");
    } else {
      asm volatile("barrier.sync.aligned %0, 96;" ::"r"(1) : "memory");
      total += box;
      asm volatile("bar.arrive 2, 96;" ::: "memory");
    }
  CHECK(total == (t < 64 ? 285 : 0));
  asm volatile("{ .reg .pred p; bar.sync 0; setp.lt.u32 p, %2, 50; bar.red.popc.u32 %0, 0, p;"
               "  bar.red.and.pred p, 0, p; selp.u32 %1, 1, 0, p; }" : "=r"(count), "=r"(all) : "r"(t));
  CHECK(count == 50 && !all);
}

// Each warp is present for one phase fewer than the one before it.
DEVICE_CASE(barriers_in_memory, 96) {
  __shared__ unsigned long long barrier;
  __shared__ unsigned present[3];
  unsigned t = threadIdx.x, at = __cvta_generic_to_shared(&barrier), over;
  if (t == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at), "r"(3 * 96) : "memory");
  present[t % 3] = 0;
  __syncthreads();
  for (unsigned phase = 0; phase < 3 - t / 32; phase++) {
    unsigned long long state;
    atomicAdd(present + phase, 1);
    if (phase == 2 - t / 32) {
      asm volatile("mbarrier.arrive_drop.noComplete.b64 %0, [%1], 2; mbarrier.arrive_drop.b64 _, [%1];"
                   : "=l"(state) : "l"(&barrier) : "memory");
      continue;
    }
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%1]; cp.async.mbarrier.arrive.noinc.shared.b64 [%1];"
                 "mbarrier.arrive.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(at) : "memory");
    do
      asm volatile("{ .reg .pred p, q; mbarrier.test_wait.shared.b64 p, [%1], %2;"
                   "  mbarrier.try_wait.parity.shared.b64 q, [%1], %3; and.pred p, p, q; selp.u32 %0, 1, 0, p; }"
                   : "=r"(over) : "r"(at), "l"(state), "r"(phase % 2) : "memory");
    while (!over);
    CHECK(present[phase] == 96 - 32 * phase);
  }
  __syncthreads();
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(at));
}
