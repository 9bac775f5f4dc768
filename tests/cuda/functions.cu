// The device functions and groups that CUDA has and HIP lacks.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <math_constants.h>

#include "harness/kernels.h"

namespace cg = cooperative_groups;

// As bytes: (-128, 127, -3, 5) and (1, 127, -2, -6). The answers are worked by hand.
DEVICE_CASE(fields_of_words, 1) {
  unsigned x = opaque(0x807ffd05u), y = opaque(0x017ffefau);
  CHECK(__vabs4(x) == 0x807f0305 && __vabsss4(x) == 0x7f7f0305 && __vnegss4(x) == 0x7f8103fb);
  CHECK(__vadd4(x, y) == 0x81fefbff && __vaddss4(x, y) == 0x817ffbff && __vaddus4(x, y) == 0x81feffff);
  CHECK(__vsub4(x, y) == 0x7f00ff0b && __vsubss4(x, y) == 0x8000ff0b && __vsubus4(x, y) == 0x7f000000);
  CHECK(__vavgs4(x, y) == 0xc07ffdff && __vavgu4(x, y) == 0x417ffe80 && __vhaddu4(x, y) == 0x407ffd7f);
  CHECK(__vcmpeq4(x, y) == 0x00ff0000 && __vsetne4(x, y) == 0x01000101);
  CHECK(__vcmplts4(x, y) == 0xff00ff00 && __vcmpleu4(x, y) == 0x00ffffff && __vsetges4(x, y) == 0x00010001);
  CHECK(__vmins4(x, y) == 0x807ffdfa && __vmaxu4(x, y) == 0x807ffefa);
  CHECK(__vabsdiffs4(x, y) == 0x8100010b && __vsads4(x, y) == 141 && __vsadu4(x, y) == 373);
  CHECK(__vneg2(x) == 0x7f8102fb && __vsubss2(x, y) == 0x8000fe0b && __vaddus2(x, y) == 0x81feffff);
  CHECK(__vsetgtu2(x, y) == 0x00010000 && __vsadu2(x, y) == 0x7f00 + 0x1f5);
  CHECK(__dp4a(int(x), int(y), 9) == 9 - 128 + 127 * 127 + 6 - 30);
  CHECK(__dp4a(x, y, 0u) == 128 + 127 * 127 + 253 * 254 + 5 * 250);
  CHECK(__dp2a_lo(make_short2(-3, 1000), make_char4(2, -1, 9, 9), opaque(1)) == 1 - 6 - 1000);
  CHECK(__dp2a_hi(0x00020003u, y, 0u) == 3 * 127 + 2);
  CHECK(umin(x, y) == y && llmax(-1, opaque(1)) == 1 && ullmax(-1, opaque(1)) == ~0ull);
}

DEVICE_CASE(extremes_and_halves, 1) {
  bool first, high, low;
  CHECK(__vimax3_s32(opaque(-5), 2, -9) == 2 && __vimin3_u32(opaque(-5), 7, 9) == 7 && __vimin_s32_relu(opaque(-1), 4) == 0);
  CHECK(__viaddmax_s16x2_relu(opaque(0xfff0ffffu), 0x00010009, 0xfffe0002) == 0x00000008);
  CHECK(__viaddmin_u16x2(opaque(0x0001ffffu), 0x00010002, 0x00090009) == 0x00020001);
  CHECK(__vibmax_s32(opaque(3), 3, &first) == 3 && first);
  CHECK(__vibmin_s16x2(opaque(0xffff0005u), 0x00010004, &high, &low) == 0xffff0004 && high && !low);
  __half2 x(opaque(2.f), -3.f), y(4.f, NAN);
  __nv_bfloat162 z(opaque(2.f), -3.f), sum = __hcmadd(z, z, z), kept = __hfma2_relu(z, {1.f, 2.f}, z);
  CHECK(__hlt2_mask(x, y) == 0xffff && __hgeu2_mask(x, y) == 0xffff0000 && float(__hmul2_rn(x, x).y) == 9);
  CHECK(float(sum.x) == -3 && float(sum.y) == -15 && float(kept.x) == 4 && float(kept.y) == 0);
  CHECK(fabsf(float(h2tanh_approx(x).x) - .964f) < .002f);
}

template <class One, class Two> __device__ bool has_cudas_rules(Opaque opaque) {
  const One zero = opaque(0.f), negative = -zero, large = opaque(60000.f);
  return !(Two(zero, zero) != Two(zero, large)) && Two(zero, zero) != Two(large, large) &&
         __hisinf(One(opaque(-INFINITY))) == -1 && (unsigned char)large == 255 && short(large) == 32767 &&
         (signed char)-large == -128 && bool(One(opaque(.25f))) && !signbit(float(__hmax(negative, zero))) &&
         signbit(float(__hmin(zero, negative)));
}
DEVICE_CASE(where_cuda_differs_from_hip, 64) {
  CHECK(has_cudas_rules<__half, __half2>(opaque) && has_cudas_rules<__nv_bfloat16, __nv_bfloat162>(opaque));
  const float nan = opaque(NAN);
  CHECK(__float2int_rn(nan) == 0 && __double2int_rn(nan) == INT_MIN && __float2ull_rz(nan) == 1ull << 63);
  CHECK(int(nan) == 0 && (long long)nan == opaque(LLONG_MIN) && int(opaque(double(nan))) == opaque(INT_MIN));
  unsigned lane = threadIdx.x % 32, far = opaque(32u) + threadIdx.x;
  CHECK(__popc(__ballot_sync(~0u, 1) & ~0u >> (opaque(32u) - lane)) == lane);
  CHECK((1u << far) - 1 == opaque(~0u) && opaque(-9) >> far == -1 && (opaque(5ull) << far == 0) == (far >= 64));
}

__device__ __noinline__ int space_of(const void *const *address) {
  return __isGlobal(*address) + 2 * __isShared(*address) + 4 * __isLocal(*address);
}
__global__ void find_spaces(int *out) {
  __shared__ int fixed[4];
  extern __shared__ int sized[];
  int own[4] = {};
  const void *places[] = {out + 9, fixed + 3, sized + 3, own + 3};
  out[threadIdx.x] = space_of(places + threadIdx.x);
  out[4] = __isShared(fixed) + 2 * __isGlobal(out) + 4 * __isShared(out);
}
CASE(address_spaces) {
  Buffer<int> out(10);
  find_spaces<<<1, 4, 16>>>(out);
  REQUIRE(out.read() == std::vector<int>{1, 2, 2, 4, 3, 0, 0, 0, 0, 0});
}

__device__ float4 source[64];
DEVICE_CASE(hints_and_copies, 64) {
  __shared__ float4 staged[64];
  __shared__ short counted[128];
  unsigned t = threadIdx.x;
  __stwt(source + t, make_float4(t, 1, 2, 3));
  CHECK(__ldcv(source + t).x == t && __ldlu(&source[t].w) == 3 && __ldcv(&source[t].z) == 2);
  __pipeline_memcpy_async(staged + t, source + t, 16, t % 2 * 8);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  CHECK(staged[t].x == t && staged[t].w == (t % 2 ? 0 : 3));
  counted[t] = counted[64 + t] = -1;
  auto block = cg::this_thread_block();
  block.sync();
  cg::memcpy_async(block, counted, 100, reinterpret_cast<const short *>(source), 512);
  cg::wait(block);
  CHECK(counted[99] == reinterpret_cast<short *>(source)[99] && counted[99] && counted[100] == -1);
  CHECK(float(__nv_fp8_e4m3(opaque(500.f))) == 448 && __nv_fp8x2_e5m2(make_float2(1, -2)).__x == 0xc03c);
  CHECK(CUDART_PI_F == 3.14159265f && CUDART_INF > 1e308);
}

__device__ int flag, payload;
DEVICE_CASE(a_loop_waits_on_a_hinted_load, 64) {
  if (threadIdx.x == 32) {
    payload = 42;
    __threadfence();
    __stcg(&flag, 1);
  } else if (threadIdx.x == 0) {
    while (!__ldcg(&flag)) __nanosleep(100);
    __threadfence();
    CHECK(payload == 42);
  }
}

__device__ int lock, turns;
DEVICE_CASE(lanes_sleep_between_tries_at_a_lock, 64) {
  for (unsigned delay = 8; atomicCAS(&lock, 0, 1); delay = min(2 * delay, 256u)) __nanosleep(delay);
  __threadfence();
  turns++;
  __threadfence();
  atomicExch(&lock, 0);
  __syncthreads();
  CHECK(turns == 64);
}

// The tiles go round different numbers of times, so the block's barrier would not do.
DEVICE_CASE(tiles_of_several_warps, 256) {
  __shared__ unsigned passed[256];
  auto half = cg::tiled_partition<128>(cg::this_thread_block());
  cg::thread_block_tile<64> tile = cg::tiled_partition<64>(half);
  unsigned t = threadIdx.x, first = t / 64 * 64, rank = t % 64, value = t;
  CHECK(tile.thread_rank() == rank && tile.meta_group_rank() == t / 64 % 2 && half.meta_group_size() == 2);
  const cg::thread_group &any_group = tile;
  for (unsigned round = 0; round <= t / 64; round++) {
    passed[t] = value;
    tile.sync();
    value = passed[first + (rank + 33) % 64];
    any_group.sync();
  }
  CHECK(value == first + (rank + 33 * (t / 64 + 1)) % 64);
  CHECK(cg::reduce(half, double(t), cg::greater<double>()) == (t | 127));
  CHECK(cg::inclusive_scan(half, 2) == 2 * (t % 128 + 1) && cg::exclusive_scan(tile, t) == rank * (first + t - 1) / 2);
  CHECK(half.shfl(t, 70) == t / 128 * 128 + 70 && tile.any(t == 100) == (first == 64) && half.all(t != 3) == (t >= 128));
}
