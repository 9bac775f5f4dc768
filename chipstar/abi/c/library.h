/* What the parts of the C library share. ../library.py mirrors the structures for Python. */
#pragma once
#define _GNU_SOURCE
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* The state that HIP keeps for each host thread. */
struct thread {
  int32_t last_error;
  int32_t device;
  int32_t per_thread_default; /* inside a NAME_spt call */
  int32_t depth;              /* calls that this thread is forwarding to Python */
  uint64_t own_stream;        /* the handle behind hipStreamPerThread, once it exists */
};
extern __thread struct thread this_thread;
EXPORT struct thread* chipstar_thread(void);

/* words[0] is where a call that returns no status puts its result; the arguments follow. */
typedef int (*call_handler)(uint64_t* words);
struct call {
  const char* name;
  int unavailable; /* the status when Python cannot be reached */
  _Atomic(call_handler) handler;
};
EXPORT int chipstar_forward(struct call* call, uint64_t* words);

/* Starts Python unless it runs already. Says why on stderr and returns 0 if it cannot be used. */
int python_enter(void);
int python_is_running(void);
call_handler python_resolve(const char* name);

/* These repeat what Python has planned. They return 0 if Python has to see this call. */
enum wait { WAIT_STREAM = 1, WAIT_DEVICE = 3 };
int replay_wait(hipStream_t stream, enum wait wait);
enum transfer { COPY, ASYNC_COPY, FILL, ASYNC_FILL };
int replay_copy(enum transfer transfer, void* target, const void* source, size_t size,
                hipMemcpyKind kind, hipStream_t stream, hipError_t* status);
int replay_fill(enum transfer transfer, void* target, unsigned char value, size_t size,
                hipStream_t stream, hipError_t* status);
int replay_record(hipEvent_t event, hipStream_t stream, hipError_t* status);
int replay_allocate(void** address, size_t size);
int replay_free(void* address);
int replay_graph(hipGraphExec_t executable, hipStream_t stream, hipError_t* status);
int replay_launch(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                  hipStream_t stream);
int replay_packed(const void* function, dim3 grid, dim3 block, const char* parameters,
                  size_t shared, hipStream_t stream);

/* Whether the process has memory at all of these addresses. */
EXPORT int chipstar_is_mapped(uint64_t address, uint64_t size);

/* Called before the runtime loads any library. */
void note_program_libraries(void);

/* Whether Python can be asked to finish work, as the thread or the process ends. */
int may_clean_up(void);

struct signals;
EXPORT struct signals* chipstar_save_signals(void);
EXPORT void chipstar_restore_signals(struct signals* saved);
