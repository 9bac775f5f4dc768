// Ways in which a program meets trouble, or ends. The argument picks one.
#include <hip/hip_runtime.h>

#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>
#include <utility>
#include <vector>

__global__ void add(int* value) { ++*value; }
__global__ void spin(volatile int* value) {
  while (*value >= 0) {}
}

__global__ void speak() { printf("spoke "); }

static int* counter;

static int count_to(int limit) {
  int value = 0;
  if (!counter) hipMalloc(&counter, 4);
  hipMemset(counter, 0, 4);
  for (int i = 0; i < limit; ++i) add<<<1, 1>>>(counter);
  hipMemcpy(&value, counter, 4, hipMemcpyDeviceToHost);
  return value;
}

// pyopencl allocates through this, so the signal arrives while Python's lock is held. A timer
// could also hit malloc, where no program can call exit safely.
static thread_local bool interrupt;
void* operator new(size_t size) {
  if (std::exchange(interrupt, false)) raise(SIGUSR1);
  return malloc(size);
}
void operator delete(void* memory) noexcept { free(memory); }

static void tick_with(void (*handler)(int)) {
  struct sigaction action = {};  // without SA_RESTART, so that system calls are interrupted
  action.sa_handler = handler;
  sigaction(SIGALRM, &action, nullptr);
  itimerval timer = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// Fills the device, or the address space that is left to a CPU's driver, and frees it again.
static size_t exhaust() {
  std::vector<void*> blocks;
  blocks.reserve(100000);
  void* block;
  while (blocks.size() < 100000 && hipMalloc(&block, 256 << 20) == hipSuccess)
    blocks.push_back(block);
  printf("%s %d ", hipGetErrorName(hipGetLastError()), block == nullptr);
  for (void* each : blocks) hipFree(each);
  return blocks.size();
}

int main(int, char** words) {
  std::string scene = words[1];
  if (scene == "ticking") {
    static volatile sig_atomic_t ticks;
    tick_with([](int) { ticks = 1; });
    int counted = count_to(2000);
    printf("%d %d ", counted, ticks);
  }
  if (scene == "fork first" && !fork()) return printf("%d ", count_to(2)), 0;
  if (scene == "fork first") wait(nullptr), printf("%d ", count_to(3));
  if (scene == "fork busy") {
    int status = 0, failed = 0;
    count_to(1);
    for (int i = 0; i < 20; ++i) {
      hipLaunchHostFunc(nullptr, [](void*) { usleep(100); }, nullptr);
      add<<<1, 1>>>(counter);
      if (!fork()) exit(7);
      wait(&status);
      failed += status != 7 << 8;
    }
    printf("%d %d ", failed, count_to(4));
  }
  if (scene == "exit in a call") {
    count_to(1);
    signal(SIGUSR1, [](int) { exit(9); });
    std::thread([] {
      hipStream_t stream;
      hipStreamCreate(&stream);
      interrupt = true;
      hipStreamCreate(&stream);
    }).join();
  }
  if (scene == "stuck" || scene == "stuck with handler") {
    if (scene != "stuck") signal(SIGINT, [](int) { exit(9); });
    count_to(1);
    spin<<<1, 1>>>(counter);
    puts("waiting"), fflush(stdout);
    hipDeviceSynchronize();
  }
  if (scene == "memory" || scene == "address space") {
    count_to(1);
    if (scene == "address space") {
      long pages = 0;
      if (fscanf(fopen("/proc/self/statm", "r"), "%ld", &pages) != 1) abort();
      rlimit limit = {rlim_t(pages * sysconf(_SC_PAGESIZE) + (900l << 20)), RLIM_INFINITY};
      setrlimit(RLIMIT_AS, &limit);
    }
    size_t first = exhaust(), second = exhaust();
    printf("%d %d ", first && first == second, count_to(5));
  }
  if (scene == "no room to launch") {  // printf needs a buffer
    std::vector<void*> blocks;
    for (size_t size = 256 << 20; size >> 20; size /= 4)
      for (void* block; hipMalloc(&block, size) == hipSuccess;) blocks.push_back(block);
    for (int round = 0; round < 2; ++round) {
      hipError_t status = hipLaunchKernel((void*)speak, 1, 1, nullptr, 0, nullptr);
      hipDeviceSynchronize();
      printf("%s ", hipGetErrorName(status));
      for (; !blocks.empty(); blocks.pop_back()) hipFree(blocks.back());
    }
  }
  if (scene == "count") printf("%d ", count_to(2));
  if (scene == "uninstall") {
    count_to(1);
    if (system("rm -r site")) abort();
    hipGraph_t graph;
    hipGraphCreate(&graph, 0);
  }
  puts(hipGetErrorName(hipGetLastError()));
}
