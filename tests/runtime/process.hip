// What a program must be able to rely on with Python and a driver inside it. The environment
// variable SCENE picks the scene, because some start before main.
#include <hip/hip_runtime.h>

#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>
#include <vector>

template <int factor> __global__ void scale(int* value) { *value *= factor; }
__global__ void speak() { printf("from the device\n"); }

static bool scene(std::string name) { return getenv("SCENE") && name == getenv("SCENE"); }

template <int factor> static int scaled(int value) {
  int* device = nullptr;
  hipMalloc(&device, 4);
  hipMemcpy(device, &value, 4, hipMemcpyHostToDevice);
  scale<factor><<<1, 1>>>(device);
  hipMemcpy(&value, device, 4, hipMemcpyDeviceToHost);
  hipFree(device);
  return value;
}

struct Early {
  ~Early() {
    if (scene("static")) printf("destructor %d\n", scaled<3>(5));
  }
} early;
int constructed = scene("static") ? printf("constructor %d\n", scaled<2>(5)) : 0;

// The drivers allocate through this, so the first use of `witness` is inside a HIP call.
static bool watch_allocations;
void* operator new(size_t size) {
  if (watch_allocations) {
    static struct Witness {
      ~Witness() { puts("destroyed"); }
    } witness;
  }
  return malloc(size);
}
void operator delete(void* memory) noexcept { free(memory); }

static std::string surroundings() {
  std::string text = setlocale(LC_ALL, nullptr) + std::to_string(fegetround());
  for (char** entry = environ; *entry; ++entry) text += *entry;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action;
    sigaction(number, nullptr, &action);
    text += " " + std::to_string((uintptr_t)action.sa_handler);
  }
  stack_t stack;
  sigaltstack(nullptr, &stack);
  return text + std::to_string((uintptr_t)stack.ss_sp);
}

static long resident_kilobytes() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1) abort();
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

int main() {
  if (scene("plain")) printf("%d ", scaled<2>(21));
  if (scene("surroundings")) {
    signal(SIGSEGV, [](int) { _exit(70); });
    fesetround(FE_UPWARD);
    std::string before = surroundings();
    printf("%d ", scaled<2>(21));
    printf("%s ", surroundings() == before ? "kept" : "changed");
  }
  if (scene("allocator")) watch_allocations = true, scaled<2>(1);
  if (scene("threads")) {
    std::vector<std::thread> threads;
    int results[4];
    for (int& result : results) threads.emplace_back([&result] { result = scaled<2>(4); });
    for (auto& thread : threads) thread.join();
    printf("%d %d ", results[0] + results[1] + results[2] + results[3], scaled<2>(1));
  }
  if (scene("fork")) {
    int status, count;
    scaled<2>(1);
    if (!fork()) exit(hipGetDeviceCount(&count));
    wait(&status);
    printf("%d %d ", WEXITSTATUS(status), scaled<2>(2));
  }
  if (scene("pending")) speak<<<1, 1>>>();
  if (scene("blocking")) {
    static bool ran;
    int* device;
    hipMalloc(&device, 4);
    scale<2><<<1, 1>>>(device);
    hipLaunchHostFunc(nullptr, [](void*) { usleep(200000), ran = true; }, nullptr);
    scale<2><<<1, 1>>>(device);
    printf("%s ", ran ? "waited" : "returned");
  }
  if (scene("timing")) {
    hipEvent_t event;
    float elapsed;
    hipEventCreate(&event);
    hipEventRecord(event);
    hipEventSynchronize(event);
    hipEventElapsedTime(&elapsed, event, event);
  }
  if (scene("flat")) {
    int* device;
    long warm = 0;
    hipMalloc(&device, 4);
    for (int i = 0; i < 60000; ++i) {
      scale<2><<<1, 1>>>(device);
      if (i % 50 == 0) scaled<2>(i);
      if (i == 10000) warm = resident_kilobytes();
    }
    printf("%s ", resident_kilobytes() - warm < 1024 ? "flat" : "growing");
  }
  puts(hipGetErrorName(hipGetLastError()));
}
