/* A stream's gate, through which the C library repeats work that Python has checked and planned.
 *
 * Python opens it while new work in the stream needs nothing else: no wait for another stream, no
 * capture, no memory to move. It changes a gate's tables only while it is closed.
 */
#pragma once
#include "library.h"

enum { LAUNCHES = 1024, ROUTES = 32, GRAPHS = 8, HANDLE_STEP = 16 };

/* OpenCL's functions, or others like them. One that is null must not be repeated. */
struct driver {
  int (*finish)(void* queue);
  int (*flush)(void* queue);
  int (*mark)(void* queue, uint32_t waits, void* list, void** event);
  int (*release_event)(void* event);
  int (*copy)(void* queue, uint32_t blocking, const void* target, const void* source, size_t size,
              uint32_t waits, void* list, void* event);
  int (*fill)(void* queue, const void* target, const void* pattern, size_t pattern_size,
              size_t size, uint32_t waits, void* list, void* event);
};

/* Addresses in one allocation, or between two, where the program's own memory may or may not be. */
struct span {
  uint64_t start, end, unchecked;
};

/* Between these spans, such a call needs one command of the driver, and perhaps a wait for it. */
struct route {
  struct span target, source;
  uint32_t transfer, kind, waits;
};

struct gate {
  uint64_t key; /* the stream's handle; for a null stream, HANDLE_STEP * device */
  uint64_t stream_identity, device;
  void* queue;
  struct driver driver;
  uint64_t timed; /* the queue serves events that need time stamps */
  /* Counts of commands: Python's as of its last visit, those repeated here, and how many of both
   * are known to be done. */
  uint64_t submitted, replayed, completed;
  uint64_t plain_wait; /* the widest wait that needs only the driver's `finish` */
  uint64_t route_count;
  struct route routes[ROUTES];
  uint64_t unmarked_graphs;
  struct graph* graphs[GRAPHS];
  struct launch* launches[LAUNCHES];
};

/* These give the gate, locked; or null if it is not open. */
struct gate* lock_gate(hipStream_t stream);
struct gate* lock_key(uint64_t key);
void unlock_gate(struct gate* gate);

/* Commands repeated through any gate. */
EXPORT extern _Atomic uint64_t chipstar_repeats;

static inline void count_repeat(struct gate* gate) {
  ++gate->replayed;
  ++chipstar_repeats;
}
