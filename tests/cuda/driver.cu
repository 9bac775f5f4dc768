// The driver interface, with kernels from NVRTC.
#include "harness/streams.h"

#include <cuda.h>
#include <nvrtc.h>

static const char source[] = R"(
#if defined(__HIP__) || !defined(__CUDACC_RTC__) || __CUDA_ARCH__ != 800
#error this is not NVRTC
#endif
typedef long long int64_t;
#include <cuda_fp16.h>
#include <curand_kernel.h>
static_assert(sizeof(cudaTextureObject_t) == 8 && cudaBoundaryModeClamp == 1);
__device__ int bias = 5;
int twice(int value) { return 2 * value; }
template <class T> __global__ void fill(T *out, int step) {
  static_assert(sizeof __activemask() == 4);
  out[threadIdx.x] = twice(step) * threadIdx.x + bias + int(__half2float(__float2half(0.5f)));
}
extern "C" __global__ void give_up() { __trap(); }
)";

struct Program {
  CUmodule module;
  CUfunction fill;
  Program() {
    nvrtcProgram program;
    const char *options[] = {"--gpu-architecture=compute_80", "-default-device", "-rdc=true",
                             "--std=c++17", "--use_fast_math"};
    const char *name;
    size_t size;
    OK(nvrtcCreateProgram(&program, source, "fill.cu", 0, nullptr, nullptr));
    OK(nvrtcAddNameExpression(program, "fill<int>"));
    OK(nvrtcCompileProgram(program, 5, options));
    OK(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '?');
    OK(nvrtcGetProgramLog(program, log.data()));
    if (log != std::string(1, 0)) fail(__LINE__, log);
    OK(nvrtcGetPTXSize(program, &size));
    std::string code(size, '?');
    OK(nvrtcGetPTX(program, code.data()));
    EQUAL(code.back(), 0);
    char errors[8] = "stale";
    CUjit_option kinds[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER};
    void *values[] = {(void *)sizeof errors, errors};
    OK(cuModuleLoadDataEx(&module, code.data(), 2, kinds, values));
    CHECK(!*errors && !values[0]);
    OK(nvrtcGetLoweredName(program, "fill<int>", &name));
    OK(cuModuleGetFunction(&fill, module, name));
    OK(nvrtcDestroyProgram(&program));
  }
};

CASE(devices_and_contexts) {
  CUdevice device;
  CUcontext context, current;
  int major, minor, lanes;
  OK(cuInit(0));
  OK(cuDeviceGet(&device, 0));
  OK(cuCtxCreate(&context, CU_CTX_SCHED_AUTO, device));
  OK(cuCtxGetCurrent(&current));
  CHECK(current == context);
  OK(cuDeviceComputeCapability(&major, &minor, device));
  EQUAL(10 * major + minor, 70);
  OK(cuDeviceGetAttribute(&lanes, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
  EQUAL(lanes, 32);
  CUdeviceptr memory, start;
  size_t size;
  OK(cuMemAlloc(&memory, 64));
  OK(cuMemGetAddressRange(&start, &size, memory));
  OK(cuCtxDestroy(context));
  CHECK(cuMemGetAddressRange(&start, &size, memory) != CUDA_SUCCESS);
}

CASE(errors_are_the_drivers_own) {
  const char *text;
  CUdeviceptr none;
  EQUAL(cuMemAlloc(&none, size_t(1) << 60), CUDA_ERROR_OUT_OF_MEMORY);
  OK(cudaPeekAtLastError());
  EQUAL(cudaSetDevice(99), cudaErrorInvalidDevice);
  EQUAL(cuMemFree(64), CUDA_ERROR_INVALID_VALUE);
  EQUAL(cudaGetLastError(), cudaErrorInvalidDevice);
  OK(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &text));
  CHECK(std::string(text) == "CUDA_ERROR_NOT_FOUND");
  OK(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
  CHECK(std::string(text) == "out of memory");
  EQUAL(cuGetErrorString(CUresult(9), &text), CUDA_ERROR_INVALID_VALUE);
  CHECK(!text);
}

CASE(launches) {
  Program program;
  Buffer<> out(4);
  CUstream stream;
  CUdeviceptr bias, address = CUdeviceptr(out.data);
  int step = 1, blocks, threads;
  void *arguments[] = {&address, &step};
  OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  OK(cuLaunchKernel(program.fill, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr));
  EQUAL(out.at(3), 11);

  OK(cuModuleGetGlobal(&bias, nullptr, program.module, "bias"));
  OK(cuMemsetD32Async(bias, 100, 1, stream));
  struct { CUdeviceptr out; int step; } packed = {address, 2};
  size_t size = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  attribute.value.cooperative = 1;
  CUlaunchConfig config = {1, 1, 1, 4, 1, 1, 0, stream, &attribute, 1};
  OK(cuLaunchKernelEx(&config, program.fill, nullptr, extra));
  OK(cudaStreamSynchronize(stream));
  EQUAL(out.at(3), 112);
  OK(cuStreamDestroy(stream));

  static size_t per_thread = ::attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) / 64;
  auto shared = [](int threads) { return threads * per_thread; };
  OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, program.fill, shared, 0, 0));
  CHECK(blocks > 0 && threads > 0 && threads <= 64);
  OK(cuModuleUnload(program.module));
}

CASE(pointer_attributes) {
  CUdeviceptr managed;
  OK(cuMemAllocManaged(&managed, 100, CU_MEM_ATTACH_GLOBAL));
  size_t size = -1;
  unsigned type[2] = {9, 9};
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
  void *places[] = {&size, type};
  OK(cuPointerGetAttributes(2, names, places, managed + 1));
  CHECK(size == 100 && type[0] == CU_MEMORYTYPE_DEVICE && type[1] == 9);
  OK(cuMemFree(managed));
  OK(cuPointerGetAttributes(2, names, places, CUdeviceptr(&size)));
  CHECK(size == 0 && type[0] == 0);
  EQUAL(cuPointerGetAttribute(type, names[1], CUdeviceptr(&size)), CUDA_ERROR_INVALID_VALUE);
}

CASE(copies_of_boxes) {
  Buffer<char> cube(std::vector<char>{0, 1, 2, 3, 4, 5, 6, 7});
  char column[2] = {};
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_UNIFIED, box.srcDevice = CUdeviceptr(cube.data);
  box.srcXInBytes = box.srcY = 1, box.srcPitch = box.srcHeight = 2;
  box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = column, box.dstPitch = box.dstHeight = 1;
  box.WidthInBytes = box.Height = 1, box.Depth = 2;
  OK(cuMemcpy3D(&box));
  CHECK(column[0] == 3 && column[1] == 7);
  CUDA_MEMCPY2D plane = {1, 0, CU_MEMORYTYPE_UNIFIED, nullptr, box.srcDevice, nullptr, 4,
                         0, 0, CU_MEMORYTYPE_HOST,    column,  0,             nullptr, 1, 1, 2};
  OK(cuMemcpy2D(&plane));
  CHECK(column[0] == 1 && column[1] == 5);
}

CASE(virtual_memory) {
  int supported = -1, word = 0;
  CUmemAllocationProp wanted = {
      CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {wanted.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle memory;
  CUdeviceptr range;
  size_t size;
  OK(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  EQUAL(cuMemGetAllocationGranularity(&size, &wanted, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
        supported ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED);
  if (!supported) return;
  OK(cuMemCreate(&memory, size, &wanted, 0));
  OK(cuMemAddressReserve(&range, 2 * size, 0, 0, 0));
  for (CUdeviceptr half : {range, range + size}) OK(cuMemMap(half, size, 0, memory, 0));
  OK(cuMemRelease(memory));
  OK(cuMemSetAccess(range, 2 * size, &access, 1));
  OK(cuMemsetD32(range, 42, 1));
  OK(cuMemcpyDtoH(&word, range + size, 4));
  EQUAL(word, 42);
  OK(cuMemUnmap(range, 2 * size));
  OK(cuMemAddressFree(range, 2 * size));
}

CASE(nvidias_code_is_refused) {
  CUmodule module;
  const char cubin[64] = "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\2\0\276", fat[64] = "\x50\xed\x55\xba";
  EQUAL(cuModuleLoadData(&module, "// Generated\n\n.version 8.0\n.target sm_70\n"), 209);
  EQUAL(cuModuleLoadData(&module, cubin), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EQUAL(cuModuleLoadFatBinary(&module, fat), CUDA_ERROR_NO_BINARY_FOR_GPU);
}

CASE(a_fault_lasts_until_the_reset) {
  Program program;
  CUfunction give_up;
  CUdeviceptr memory;
  int count;
  OK(cuModuleGetFunction(&give_up, program.module, "give_up"));
  OK(cuLaunchKernel(give_up, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  EQUAL(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  EQUAL(cuMemAlloc(&memory, 4), CUDA_ERROR_LAUNCH_FAILED);
  OK(cuDeviceGetCount(&count));
  OK(cuDevicePrimaryCtxReset(0));
  OK(cuMemAlloc(&memory, 4));
}
