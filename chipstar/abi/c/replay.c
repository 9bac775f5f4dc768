/* Hands launches to the driver, and repeats the launches, copies and waits that Python has already
 * checked and planned.
 *
 * Python opens a stream's gate while a launch on it needs no other work: no wait for another
 * stream, no capture, no memory to move. It changes a gate's tables only while it is closed.
 */
#include "library.h"

#include <string.h>

enum { SLOT_VALUE, SLOT_POINTER, SLOT_SHARED };
enum { UNDECLARED = 1, POINTER_REFUSED = 2 }; /* OpenCL's own errors are negative */
enum { GATES = 256, LAUNCHES = 1024, PROBES = 8, ROUTES = 8, GRAPHS = 8, HANDLE_STEP = 16 };

struct field {
  uint32_t kind, offset, size;
};

/* LAUNCH_HEADER of the pipeline's argument block. */
struct header {
  uint32_t grid[3], block[3], shared;
};

/* A built kernel, and how its arguments are set from an argument block. */
struct kernel {
  union {
    pthread_mutex_t lock; /* the driver's kernel object holds the arguments between calls */
    uint64_t lock_space[8];
  };
  int (*set_value)(void* kernel, uint32_t index, size_t size, const void* value);
  int (*set_pointer)(void* kernel, uint32_t index, uint64_t address);
  int (*enqueue)(void* queue, void* kernel, uint32_t dimensions, const size_t* offset,
                 const size_t* global, const size_t* local, uint32_t waits, void* list,
                 void* event);
  int (*flush)(void* queue); /* null if the driver starts work unasked */
  void* handle;
  const struct field* slots;
  uint64_t slot_count, header_offset, max_work_items;
  uint64_t declared; /* the driver knows every allocation that the kernel may reach */
  size_t work_group[3];
  void* first_event; /* of the first launch, at which a driver may compile, and fail */
};

/* A launch to repeat: its argument block lacks only the parameters, grid and shared size. */
struct launch {
  const void* function;
  dim3 block, max_grid;
  struct kernel* kernel;
  const struct field* parameters;
  uint64_t parameter_count, max_shared;
  char* arguments;
};

struct request {
  const void* function;
  hipStream_t stream;
  uint64_t shared;
  dim3 grid, block;
};

/* Addresses in one allocation, or between two, where the program's own memory may or may not be. */
struct span {
  uint64_t start, end, unchecked;
};

/* Synchronous copies of this kind between these spans need only the driver. */
struct route {
  struct span target, source;
  uint64_t kind;
};

struct copy {
  const void *target, *source;
  uint64_t size, kind;
};

/* A graph node's own kernel, whose arguments the driver still holds from an earlier launch. */
struct bound {
  const struct kernel* kernel;
  size_t global[3];
};

/* A graph of nothing but such nodes. Python withdraws it by clearing `executable`. */
struct graph {
  hipGraphExec_t executable;
  struct bound** nodes;
  uint64_t count;
  uint64_t unmarked; /* it has been repeated since Python last marked its end */
};

struct gate {
  uint64_t key; /* the stream's handle; for a null stream, HANDLE_STEP * device */
  void* queue;
  uint64_t replayed;
  /* The widest wait that needs only the driver's `finish`. Python had then submitted `submitted`
   * commands, and `completed` tells it how many of those and of the replayed ones are done. */
  uint64_t plain_wait, submitted, completed;
  int (*finish)(void* queue);
  int (*copy)(void* queue, uint32_t blocking, const void* target, const void* source, size_t size,
              uint32_t waits, void* list, void* event);
  struct route routes[ROUTES];
  uint64_t unmarked_graphs;
  struct graph* graphs[GRAPHS];
  struct launch* launches[LAUNCHES];
};

static struct {
  _Alignas(64) pthread_mutex_t lock;
  struct gate* gate;
} open_gates[GATES];

static int set_arguments(struct kernel* kernel, const char* arguments, size_t shared) {
  for (uint32_t i = 0; i < kernel->slot_count; ++i) {
    struct field slot = kernel->slots[i];
    int status;
    if (slot.kind == SLOT_VALUE) {
      status = kernel->set_value(kernel->handle, i, slot.size, arguments + slot.offset);
    } else if (slot.kind == SLOT_SHARED) {
      status = kernel->set_value(kernel->handle, i, shared ? shared : 1, NULL);
    } else {
      uint64_t address;
      memcpy(&address, arguments + slot.offset, sizeof address);
      if (address)
        status = kernel->set_pointer(kernel->handle, i, address) ? POINTER_REFUSED : 0;
      else /* every driver takes a null buffer, but not a null address */
        status = kernel->set_value(kernel->handle, i, sizeof address, NULL);
    }
    if (status) return status;
  }
  return 0;
}

EXPORT int chipstar_enqueue(struct kernel* kernel, void* queue, const char* arguments) {
  struct header header;
  memcpy(&header, arguments + kernel->header_offset, sizeof header);
  size_t global[3] = {1, 1, 1};
  if (kernel->max_work_items) {
    size_t blocks = (size_t)header.grid[0] * header.grid[1] * header.grid[2];
    global[0] = blocks < kernel->max_work_items ? blocks : kernel->max_work_items;
  } else {
    for (int axis = 0; axis < 3; ++axis)
      global[axis] = header.grid[axis] * kernel->work_group[axis];
  }
  pthread_mutex_lock(&kernel->lock);
  int status = kernel->declared ? set_arguments(kernel, arguments, header.shared) : UNDECLARED;
  if (!status)
    status = kernel->enqueue(queue, kernel->handle, 3, NULL, global, kernel->work_group, 0, NULL,
                             kernel->first_event ? NULL : &kernel->first_event);
  pthread_mutex_unlock(&kernel->lock);
  if (!status && kernel->flush) status = kernel->flush(queue);
  return status;
}

static int enqueue_bound(const struct bound* node, void* queue) {
  const struct kernel* kernel = node->kernel;
  return kernel->enqueue(queue, kernel->handle, 3, NULL, node->global, kernel->work_group, 0, 0, 0);
}

/* Enqueues list[next] and those after it. Returns the place of the first that needs Python. */
EXPORT size_t chipstar_enqueue_bound(struct bound** list, size_t next, size_t count, void* queue) {
  while (next < count && list[next]->kernel && list[next]->kernel->declared &&
         !enqueue_bound(list[next], queue))
    ++next;
  return next;
}

EXPORT void chipstar_lock_kernel(struct kernel* kernel) { pthread_mutex_lock(&kernel->lock); }
EXPORT void chipstar_unlock_kernel(struct kernel* kernel) { pthread_mutex_unlock(&kernel->lock); }

/* Once closing returns, no thread is repeating a launch through the gate. */
EXPORT void chipstar_set_gate(struct gate* gate, int open) {
  size_t place = gate->key / HANDLE_STEP % GATES;
  pthread_mutex_lock(&open_gates[place].lock);
  if (open)
    open_gates[place].gate = gate;
  else if (open_gates[place].gate == gate)
    open_gates[place].gate = NULL;
  pthread_mutex_unlock(&open_gates[place].lock);
}

static int matches(const struct launch* launch, const void* function, dim3 block) {
  return launch && launch->function == function && launch->block.x == block.x &&
         launch->block.y == block.y && launch->block.z == block.z;
}

/* Where the launch is in the gate's table, or else where it would go. */
static size_t place_of(const struct gate* gate, const void* function, dim3 block) {
  uint64_t key = (uint64_t)function + ((uint64_t)(block.x ^ block.y << 11 ^ block.z << 22) << 32);
  size_t first = (key * 0x9E3779B97F4A7C15u >> 40) % LAUNCHES;
  for (size_t probe = 0; probe < PROBES; ++probe) {
    size_t place = (first + probe) % LAUNCHES;
    if (!gate->launches[place] || matches(gate->launches[place], function, block)) return place;
  }
  return first;
}

/* Returns the launch's place, so that Python can drop the one that it displaces. */
EXPORT size_t chipstar_remember(struct gate* gate, struct launch* launch) {
  size_t place = place_of(gate, launch->function, launch->block);
  gate->launches[place] = launch;
  return place;
}

/* Takes the parameters from `packed`, where they lie at their offsets, or else from `values`. */
static int repeat(struct gate* gate, const struct request* request, void** values,
                  const char* packed) {
  dim3 grid = request->grid, block = request->block;
  struct launch* launch = gate->launches[place_of(gate, request->function, block)];
  if (!matches(launch, request->function, block) || request->shared > launch->max_shared) return 0;
  dim3 limit = launch->max_grid;
  if (grid.x - 1 >= limit.x || grid.y - 1 >= limit.y || grid.z - 1 >= limit.z) return 0;
  for (size_t i = 0; i < launch->parameter_count; ++i) {
    struct field parameter = launch->parameters[i];
    const void* value = packed ? packed + parameter.offset : values ? values[i] : NULL;
    if (!value) return 0;
    memcpy(launch->arguments + parameter.offset, value, parameter.size);
  }
  struct header header = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, request->shared};
  memcpy(launch->arguments + launch->kernel->header_offset, &header, sizeof header);
  if (chipstar_enqueue(launch->kernel, gate->queue, launch->arguments)) return 0;
  ++gate->replayed;
  return 1;
}

static pthread_mutex_t* lock_of(uint64_t key) {
  return &open_gates[key / HANDLE_STEP % GATES].lock;
}

static struct gate* lock_key(uint64_t key) {
  pthread_mutex_lock(lock_of(key));
  struct gate* gate = open_gates[key / HANDLE_STEP % GATES].gate;
  if (gate && gate->key == key) return gate;
  pthread_mutex_unlock(lock_of(key));
  return NULL;
}

/* The stream's gate, locked; or null if it is not open. */
static struct gate* lock_gate(hipStream_t stream) {
  const struct thread* thread = &this_thread;
  if (stream == hipStreamPerThread || (!stream && thread->per_thread_default))
    return thread->own_stream ? lock_key(thread->own_stream) : NULL;
  if (!stream || stream == hipStreamLegacy) return lock_key(HANDLE_STEP * thread->device);
  /* A small number is no handle, though it could equal a null stream's key. */
  return (uint64_t)stream > UINT32_MAX ? lock_key((uint64_t)stream) : NULL;
}

static int through_gate(const struct request* request, void** values, const char* packed) {
  struct gate* gate = lock_gate(request->stream);
  if (!gate) return 0;
  int done = repeat(gate, request, values, packed);
  pthread_mutex_unlock(lock_of(gate->key));
  return done;
}

static int holds(struct span span, const void* address, size_t size) {
  uint64_t start = (uint64_t)address;
  return size && start >= span.start && start < span.end && size <= span.end - start;
}

static int is_usable(struct span span, const void* address, size_t size) {
  return !span.unchecked || chipstar_is_mapped((uint64_t)address, size);
}

static int is_planned(const struct gate* gate, const struct copy* copy) {
  for (const struct route* route = gate->routes; route < gate->routes + ROUTES; ++route)
    if (route->kind == copy->kind && holds(route->target, copy->target, copy->size) &&
        holds(route->source, copy->source, copy->size))
      return is_usable(route->target, copy->target, copy->size) &&
             is_usable(route->source, copy->source, copy->size);
  return 0;
}

/* Waits for the stream, and for the copy if one is given. Other threads may launch meanwhile. */
static int wait_at_gate(hipStream_t stream, enum wait wait, const struct copy* copy) {
  struct gate* gate = lock_gate(stream);
  if (!gate) return 0;
  int plain = gate->plain_wait >= wait && (!copy || is_planned(gate, copy));
  uint64_t key = gate->key, position = gate->submitted + gate->replayed;
  void* queue = gate->queue;
  __auto_type finish = gate->finish;
  __auto_type transfer = gate->copy;
  pthread_mutex_unlock(lock_of(key));
  if (!plain) return 0;
  if (copy ? transfer(queue, 1, copy->target, copy->source, copy->size, 0, 0, 0) : finish(queue))
    return 0;
  if ((gate = lock_key(key))) {
    if (gate->queue == queue && gate->completed < position) gate->completed = position;
    pthread_mutex_unlock(lock_of(key));
  }
  return 1;
}

int replay_wait(hipStream_t stream, enum wait wait) { return wait_at_gate(stream, wait, NULL); }

int replay_copy(void* target, const void* source, size_t size, hipMemcpyKind kind) {
  return wait_at_gate(NULL, WAIT_STREAM, &(struct copy){target, source, size, kind});
}

int replay_launch(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                  hipStream_t stream) {
  return through_gate(&(struct request){function, stream, shared, grid, block}, arguments, NULL);
}

int replay_packed(const void* function, dim3 grid, dim3 block, const char* parameters,
                  size_t shared, hipStream_t stream) {
  return through_gate(&(struct request){function, stream, shared, grid, block}, NULL, parameters);
}

/* Does nothing unless it can start. A failure after that is a status, or nodes would run twice. */
static int repeat_graph(struct gate* gate, struct graph* graph, hipError_t* status) {
  for (size_t i = 0; i < graph->count; ++i)
    if (!graph->nodes[i]->kernel || !graph->nodes[i]->kernel->declared) return 0;
  const struct kernel* first = graph->nodes[0]->kernel;
  size_t done = 0;
  while (done < graph->count && !enqueue_bound(graph->nodes[done], gate->queue)) ++done;
  if (!done) return 0;
  ++gate->replayed;
  graph->unmarked = gate->unmarked_graphs = 1;
  if (done < graph->count || (first->flush && first->flush(gate->queue)))
    this_thread.last_error = *status = hipErrorLaunchFailure;
  return 1;
}

int replay_graph(hipGraphExec_t executable, hipStream_t stream, hipError_t* status) {
  struct gate* gate = executable ? lock_gate(stream) : NULL;
  if (!gate) return 0;
  int done = 0;
  for (int i = 0; i < GRAPHS && !done; ++i)
    if (gate->graphs[i] && gate->graphs[i]->executable == executable)
      done = repeat_graph(gate, gate->graphs[i], status);
  pthread_mutex_unlock(lock_of(gate->key));
  return done;
}

/* replay_launch for Python: one buffer holds a request, then the packed parameters. */
EXPORT int chipstar_repeat(const char* packed) {
  struct request request;
  memcpy(&request, packed, sizeof request);
  return through_gate(&request, NULL, packed + sizeof request);
}

/* A forked child has the gates but not the driver's threads. */
static void close_gates(void) { memset(open_gates, 0, sizeof open_gates); }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(0, 0, close_gates); }
