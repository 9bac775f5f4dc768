// Kernels whose PTX goes to NVIDIA's driver as it is, or must not.
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda_pipeline.h>

extern "C" {
__global__ void tiles(const uint4 *in, unsigned *out) {
  __shared__ uint4 rows[64];
  unsigned at = __cvta_generic_to_shared(rows + threadIdx.x), pair;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(at), "l"(in + threadIdx.x));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(pair) : "r"(at));
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(out[threadIdx.x]) : "r"(pair), "r"(0xff), "r"(0x100), "n"(0xea));
}

__global__ void carries(unsigned *x) {
  asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(x[0]));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x[1]));
}

__global__ void carries_through_a_kept_register(unsigned *x) {
  asm volatile(".reg .u32 one; mov.u32 one, 1;");
  asm volatile("add.cc.u32 %0, %0, one;" : "+r"(x[0]));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x[1]));
}

__global__ void on_registers(unsigned long long x, unsigned short y, unsigned long long *out) {
  asm("{ .reg .pred p; setp.ne.u16 p, %1, 0; @p shl.b64 %0, %0, 1; not.b16 %1, %1; }" : "+l"(x), "+h"(y));
  *out = x + y;
}

__global__ void unknown(unsigned *x) {
  asm volatile("vabsdiff4.u32.u32.u32 %0, %0, %1, %1;" : "+r"(*x) : "r"(0x02040608));
}

#define FOUR(at) "+f"(own[at]), "+f"(own[at + 1]), "+f"(own[at + 2]), "+f"(own[at + 3])
__global__ void many_results(float *sums, unsigned long long a, unsigned long long b) {
  float own[20] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  for (int step = 0; step < 2; step++)
    asm volatile("wgmma.mma_async.sync.aligned.m64n40k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9,"
                 "  %10, %11, %12, %13, %14, %15, %16, %17, %18, %19}, %20, %21, 1, 1, 1, 0, 0;"
                 : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16)
                 : "l"(a + step), "l"(b));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  memcpy(sums + 20 * threadIdx.x, own, sizeof own);
}

__global__ void waits_in_a_loop(unsigned *flag) {
  if (flag[threadIdx.x + 1])
    __trap();
  for (unsigned seen = 0; !seen;)
    asm volatile("ld.acquire.gpu.u32%0,[%1];" : "=r"(seen) : "l"(flag));
  __syncthreads();
}

__global__ void sleeps(unsigned nanoseconds) { __nanosleep(nanoseconds); }

__global__ void waits_in_a_statement(unsigned *flag) {
  asm volatile("{ .reg .pred p; .reg .u32 x; L: ld.acquire.gpu.u32 x, [%0]; setp.eq.u32 p, x, 0; @p bra L; }"
               ::"l"(flag));
  __syncthreads();
}

__global__ void waits_by_functions() {
  __barrier_sync(3);
  cooperative_groups::wait(cooperative_groups::this_thread_block());
}

__global__ void refused_label() { asm volatile("pmevent 1; bra elsewhere;"); }
__global__ void refused_quote() { asm volatile("pmevent.mask 1\"); exit(); asm(\";"); }
__global__ void refused_kept_register() { asm volatile("pmevent.mask one;"); }
__global__ void refused_constant_memory(unsigned *x) {
  asm volatile("{ pmevent 1; ld.const.u32 %0, [%1]; }" : "=r"(*x) : "l"(x));
}
}

int main() {
  unsigned *x;
  cudaMallocManaged(&x, 2048);
  for (int i = 0; i < 256; i++)
    x[i] = 0x500 + i;
  tiles<<<1, 64>>>(reinterpret_cast<uint4 *>(x), x + 256);
  bool right = !cudaDeviceSynchronize();
  for (unsigned t = 0; t < 64; t++)
    right &= x[256 + t] == 0x100 + t / 32 * 128 + t % 32;
  printf("tiles %d", right);
  for (auto kernel : {carries, carries_through_a_kept_register}) {
    x[0] = ~0u, x[1] = 3;
    kernel<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    printf(" %s %u %u", kernel == carries ? "carries" : "kept", x[0], x[1]);
  }
  *x = 0x01010101;
  unknown<<<1, 1>>>(x);
  cudaDeviceSynchronize() ? puts(" unknown refused") : printf(" unknown %x\n", *x);
}
