/* Compiles, links and launches through hiprtc's C interface. Prints "ok" or the failing line. */
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition), exit(1)

static int launch(const void *code, const char *kernel, const char *variable) {
  hipModule_t module;
  hipFunction_t function;
  void *value, *global;
  int result = 5;
  EXPECT(!hipModuleLoadData(&module, code) && !hipModuleGetFunction(&function, module, kernel));
  if (variable) {
    EXPECT(!hipModuleGetGlobal(&global, NULL, module, variable));
    EXPECT(!hipMemcpyHtoD(global, &result, sizeof result));
  }
  void *arguments[] = {&value};
  EXPECT(!hipMalloc(&value, sizeof result));
  EXPECT(!hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  EXPECT(!hipMemcpyDtoH(&result, value, sizeof result) && !hipModuleUnload(module));
  return result;
}

static void compile_with_names(void) {
  const char *source = "#include <n.h>\n"
                       "namespace ns { __device__ int base; }\n"
                       "template <class T> __global__ void k(T *p) { *p = ns::base * N + M; }";
  const char *header = "#define N 10", *name = "n.h", *option = "-DM=3", *kernel, *variable;
  hiprtcProgram program;
  size_t size;
  EXPECT(!hiprtcCreateProgram(&program, source, NULL, 1, &header, &name));
  EXPECT(!hiprtcAddNameExpression(program, "k<int>"));
  EXPECT(!hiprtcAddNameExpression(program, "&ns::base"));
  EXPECT(hiprtcGetLoweredName(program, "k<int>", &kernel) ==
         HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT(hiprtcGetCodeSize(program, &size) == HIPRTC_ERROR_INVALID_PROGRAM);

  EXPECT(hiprtcCompileProgram(program, 0, NULL) == HIPRTC_ERROR_COMPILATION);
  EXPECT(!hiprtcGetProgramLogSize(program, &size));
  char *log = malloc(size);
  EXPECT(!hiprtcGetProgramLog(program, log) && strlen(log) + 1 == size && strstr(log, ":3:"));

  EXPECT(!hiprtcCompileProgram(program, 1, &option));
  EXPECT(!hiprtcGetProgramLogSize(program, &size) && size == 0);
  EXPECT(hiprtcAddNameExpression(program, "k<char>") ==
         HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  EXPECT(hiprtcGetLoweredName(program, "x", &kernel) == HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT(!hiprtcGetLoweredName(program, "k<int>", &kernel));
  EXPECT(!hiprtcGetLoweredName(program, "&ns::base", &variable));
  EXPECT(!hiprtcGetCodeSize(program, &size));
  char *code = malloc(size);
  EXPECT(!hiprtcGetCode(program, code) && launch(code, kernel, variable) == 53);
  hiprtcProgram stale = program;
  EXPECT(!hiprtcDestroyProgram(&program));
  EXPECT(hiprtcCompileProgram(stale, 0, NULL) == HIPRTC_ERROR_INVALID_PROGRAM);
}

static void add_source(hiprtcLinkState link, const char *source) {
  const char *option = "-fgpu-rdc";
  hiprtcProgram program;
  size_t size;
  EXPECT(!hiprtcCreateProgram(&program, source, "part", 0, NULL, NULL));
  EXPECT(!hiprtcCompileProgram(program, 1, &option) && !hiprtcGetBitcodeSize(program, &size));
  char *bitcode = malloc(size);
  EXPECT(!hiprtcGetBitcode(program, bitcode));
  EXPECT(hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_PTX, bitcode, size, NULL, 0, NULL, NULL));
  EXPECT(!hiprtcLinkAddData(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, bitcode, size, NULL, 0, 0, 0));
}

static void link_with_file(const char *path) {
  hiprtcLinkState link;
  void *code;
  size_t size;
  EXPECT(!hiprtcLinkCreate(0, NULL, NULL, &link));
  add_source(link, "__device__ int f(); extern \"C\" __global__ void k(int *p) { *p = f(); }");
  add_source(link, "__device__ int from_file(); __device__ int f() { return from_file() + 1; }");
  EXPECT(hiprtcLinkComplete(link, &code, &size) == HIPRTC_ERROR_LINKING);
  EXPECT(!hiprtcLinkAddFile(link, HIPRTC_JIT_INPUT_LLVM_BUNDLED_BITCODE, path, 0, NULL, NULL));
  EXPECT(!hiprtcLinkComplete(link, &code, &size) && launch(code, "k", NULL) == 42);
  EXPECT(!hiprtcLinkDestroy(link) && hiprtcLinkDestroy(link) == HIPRTC_ERROR_INVALID_INPUT);
}

int main(int count, char **words) {
  hiprtcProgram program;
  EXPECT(hiprtcCreateProgram(&program, NULL, NULL, 0, NULL, NULL) == HIPRTC_ERROR_INVALID_INPUT);
  EXPECT(hiprtcCreateProgram(&program, "", NULL, 1, NULL, NULL) == HIPRTC_ERROR_INVALID_INPUT);
  EXPECT(!strcmp(hiprtcGetErrorString(HIPRTC_ERROR_LINKING), "HIPRTC_ERROR_LINKING"));
  compile_with_names();
  link_with_file(words[count - 1]);
  puts("ok");
}
