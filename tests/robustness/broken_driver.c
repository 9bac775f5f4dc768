/* An OpenCL driver that registers, and then fails in the way that FAULT names. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = -6, DEVICE_TYPE = 0x1000, DEVICE_PLATFORM = 0x1031 };
static void* table[200];
static void **platform = table, **device = table;

static int fault(const char* name) { return !strcmp(getenv("FAULT"), name); }

static int answer(const void* value, size_t size, void* place, size_t* size_place) {
  if (place) memcpy(place, value, size);
  if (size_place) *size_place = size;
  return 0;
}

static int list(void* handle, void** handles, uint32_t* count) {
  if (handles) *handles = handle;
  if (count) *count = 1;
  return 0;
}

int clGetPlatformInfo(void* self, uint32_t name, size_t room, void* place, size_t* size) {
  const char* text = name == 0x904 ? "cl_khr_icd" : name == 0x901 ? "OpenCL 3.0 broken" : "broken";
  return answer(text, strlen(text) + 1, place, size);
}

static int devices(void* self, uint64_t type, uint32_t room, void** handles, uint32_t* count) {
  return fault("devices") ? FAILED : list(&device, handles, count);
}

static int describe(void* self, uint32_t name, size_t room, void* place, size_t* size) {
  void* owner = &platform;
  uint64_t gpu = 4;
  if (name == DEVICE_PLATFORM) return answer(&owner, sizeof owner, place, size);
  if (name == DEVICE_TYPE) return answer(&gpu, sizeof gpu, place, size);
  return fault("nonsense") ? answer("?", 2, place, size) : FAILED;
}

static int succeed(void) { return 0; }

static int platforms(uint32_t room, void** handles, uint32_t* count) {
  for (int i = 0; i < 200; ++i) table[i] = succeed;
  table[1] = clGetPlatformInfo, table[2] = devices, table[3] = describe;
  return fault("platforms") ? FAILED : list(&platform, handles, count);
}

void* clGetExtensionFunctionAddress(const char* name) {
  if (!strcmp(name, "clGetPlatformInfo")) return clGetPlatformInfo;
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : platforms;
}
