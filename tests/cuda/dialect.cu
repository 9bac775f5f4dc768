// Where CUDA differs from HIP. ARCHITECTURE is what the options should have chosen.
#include "harness/streams.h"

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#if defined(__HIP__) || defined(__HIPCC__) || defined(__HIP_DEVICE_COMPILE__) || !defined(__NVCC__)
#error this is not CUDA
#endif

namespace cg = cooperative_groups;
template <class T> constexpr bool is_32 = std::is_same_v<T, unsigned>;

__global__ void vote(unsigned *out) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  auto active = cg::coalesced_threads();
  int equal;
  static_assert(is_32<decltype(__ballot_sync(~0u, 1))> && is_32<decltype(__activemask())>);
  static_assert(is_32<decltype(__match_any_sync(~0u, 1))>);
  static_assert(is_32<decltype(__match_all_sync(~0u, 1, &equal))>);
  static_assert(is_32<decltype(tile.ballot(1))> && is_32<decltype(tile.match_any(1))>);
  static_assert(is_32<decltype(active.ballot(1))> && is_32<decltype(active.match_all(1, equal))>);
  static_assert(is_32<decltype(active.size())> && is_32<decltype(active.thread_rank())>);
  static_assert(sizeof cg::this_grid().size() == 8 && sizeof cg::this_grid().thread_rank() == 8);
  // The lanes above this one that voted, with the rest shifted out.
  out[threadIdx.x] = __popcll(__ballot_sync(~0u, 1) << threadIdx.x) + !~tile.ballot(1);
}

CASE(masks_have_32_bits) {
  Buffer<unsigned> out(32);
  vote<<<1, 32>>>(out);
  for (unsigned lane = 0; lane < 32; ++lane) EQUAL(out.at(lane), 33 - lane);
}

__global__ void architecture(int *out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

CASE(the_capability_is_that_of_the_kernels) {
  Buffer<> out;
  architecture<<<1, 1>>>(out);
  EQUAL(out.at(), ARCHITECTURE * 10);
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  int major, minor, lanes;
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaFuncGetAttributes(&attributes, architecture));
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  OK(cudaDeviceGetAttribute(&minor, (cudaDeviceAttr)76, 0));
  OK(cudaDeviceGetAttribute(&lanes, (cudaDeviceAttr)10, 0));
  EQUAL(properties.major * 10 + properties.minor, ARCHITECTURE);
  EQUAL(major * 10 + minor, ARCHITECTURE);
  EQUAL(attributes.ptxVersion, ARCHITECTURE);
  EQUAL(attributes.maxThreadsPerBlock, properties.maxThreadsPerBlock);
  EQUAL(lanes, 32);
}

CASE(versions_and_errors) {
  int runtime, driver;
  OK(cudaRuntimeGetVersion(&runtime));
  OK(cudaDriverGetVersion(&driver));
  EQUAL(runtime, __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10);
  EQUAL(driver, CUDART_VERSION);
  cudaStream_t gone;
  OK(cudaStreamCreate(&gone));
  OK(cudaStreamDestroy(gone));
  EQUAL(cudaStreamQuery(gone), cudaErrorInvalidResourceHandle);
  CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidResourceHandle"));
  EQUAL(cudaDeviceGetAttribute(&runtime, (cudaDeviceAttr)0, 0), cudaErrorInvalidValue);
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
}

CASE(structs_are_initialised_in_cudas_order) {
  Buffer<> value;
  int *target = value, add = 1, delay = 0;
  void *arguments[] = {&target, &target, &add, &delay};
  cudaMemsetParams fill = {target, 0, 5, 4, 1, 1};
  cudaKernelNodeParams launch = {(void *)step, dim3(1), dim3(1), 0, arguments, nullptr}, read;
  cudaGraphNodeParams general = {cudaGraphNodeTypeKernel};
  general.kernel = launch;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t nodes[3];
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(nodes, graph, nullptr, 0, &fill));
  OK(cudaGraphAddKernelNode(nodes + 1, graph, nodes, 1, &launch));
  OK(cudaGraphAddNode(nodes + 2, graph, nodes + 1, 1, &general));
  OK(cudaGraphKernelNodeGetParams(nodes[2], &read));
  CHECK(read.func == (void *)step && read.blockDim.x == 1);

  cudaKernelNodeAttrValue hint = {}, kept;
  hint.accessPolicyWindow = {target, 0, .5f, cudaAccessPropertyStreaming, cudaAccessPropertyNormal};
  OK(cudaGraphKernelNodeSetAttribute(nodes[1], cudaKernelNodeAttributeAccessPolicyWindow, &hint));
  OK(cudaGraphKernelNodeGetAttribute(nodes[1], cudaKernelNodeAttributeAccessPolicyWindow, &kept));
  CHECK(kept.accessPolicyWindow.hitRatio == .5f);
  EQUAL(kept.accessPolicyWindow.hitProp, cudaAccessPropertyStreaming);

  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphExecUpdate(executable, graph, &update));
  EQUAL(update.result, cudaGraphExecUpdateSuccess);
  OK(cudaGraphLaunch(executable, 0));
  EQUAL(value.at(), (5 * 3 + 1) * 3 + 1);
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

__global__ void read_past(int *out, cudaSurfaceObject_t surface, cudaSurfaceBoundaryMode mode) {
  *out = surf1Dread<int>(surface, 400, mode);
}

CASE(surfaces_take_cudas_boundary_modes) {
  const int values[] = {3, 4};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t &array = resource.res.array.array;
  cudaSurfaceObject_t surface;
  Buffer<> out;
  OK(cudaMallocArray(&array, &format, 2, 0, cudaArraySurfaceLoadStore));
  OK(cudaMemcpy2DToArray(array, 0, 0, values, 8, 8, 1, cudaMemcpyHostToDevice));
  OK(cudaCreateSurfaceObject(&surface, &resource));
  read_past<<<1, 1>>>(out, surface, cudaBoundaryModeClamp);
  EQUAL(out.at(), 4);
  OK(cudaDestroySurfaceObject(surface));
  OK(cudaFreeArray(array));
}

// A launch on the legacy stream would spoil the capture, and is refused.
CASE(stream_0_follows_the_option) {
  Buffer<> out;
  cudaGraph_t graph;
  size_t nodes = 0;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  void *memory;
  OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  architecture<<<1, 1>>>(out);
  OK(cudaMemsetAsync(out, 0, 4));
  OK(cudaMallocAsync(&memory, 4, 0));
  OK(cudaFreeAsync(memory, 0));
  OK(cudaStreamEndCapture(0, &graph));
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EQUAL(nodes, 4);
  OK(cudaGraphDestroy(graph));
#else
  EQUAL(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  (void)cudaGetLastError();
#endif
}

__global__ void __launch_bounds__(32) bounded() {}

CASE(a_block_beyond_its_bounds_is_an_invalid_value) {
  bounded<<<1, 64>>>();
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  OK(cudaDeviceSynchronize());
}

__global__ void overwrite(float *real, int *bits) {
  *real = 1;
  *bits = 0x40000000;
  real[1] = *real;
}

CASE(pointers_of_any_types_may_alias) {
  Buffer<float> values(2);
  overwrite<<<1, 1>>>(values, reinterpret_cast<int *>(values.data));
  CHECK(values.at(1) == 2);
}

__global__ void name_error(char* letters, cudaError_t error) {
  letters[0] = cudaGetErrorName(error)[9], letters[1] = cudaGetErrorString(error)[0];
}

CASE(a_kernel_names_errors) {
  Buffer<char> letters(2);
  name_error<<<1, 1>>>(letters, cudaErrorMemoryAllocation);
  CHECK(letters.at(0) == 'M' && letters.at(1) == 'o');
}

__global__ void insist(int2 pair) { assert(pair.y); }

CASE(a_failed_assertion_stays_until_a_reset) {
  int count;
  insist<<<1, 1>>>({.x = 1});
  EQUAL(cudaDeviceSynchronize(), cudaErrorAssert);
  EQUAL(cudaGetLastError(), cudaErrorAssert);
  EQUAL(cudaStreamSynchronize(0), cudaErrorAssert);
  OK(cudaGetDeviceCount(&count));
  OK(cudaDeviceReset());
  insist<<<1, 1>>>({.y = 1});
  OK(cudaDeviceSynchronize());
}
