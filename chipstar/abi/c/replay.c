/* Hands launches to the driver, and repeats the launches and graphs that Python has planned. */
#include "gate.h"

#include <string.h>

enum { SLOT_VALUE, SLOT_POINTER, SLOT_SHARED };
enum { UNDECLARED = 1, POINTER_REFUSED = 2 }; /* OpenCL's own errors are negative */
enum { PROBES = 8 };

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

/* A graph node: a kernel of its own, whose arguments the driver still holds from an earlier launch;
 * or else, if it has a driver, a copy or a fill. */
struct bound {
  const struct kernel* kernel;
  size_t global[3];
  const struct driver* driver;
  const void *target, *source; /* a fill has no source */
  uint64_t size, pattern, pattern_size;
};

/* A graph of nothing but such nodes. Python withdraws it by clearing `executable`. */
struct graph {
  hipGraphExec_t executable;
  struct bound** nodes;
  uint64_t count;
  uint64_t unmarked; /* it has been repeated since Python last marked its end */
};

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

static int is_ready(const struct bound* node) {
  return node->driver || (node->kernel && node->kernel->declared);
}

static int enqueue_bound(const struct bound* node, void* queue) {
  const struct kernel* kernel = node->kernel;
  const struct driver* driver = node->driver;
  if (!driver)
    return kernel->enqueue(queue, kernel->handle, 3, 0, node->global, kernel->work_group, 0, 0, 0);
  if (node->source) return driver->copy(queue, 0, node->target, node->source, node->size, 0, 0, 0);
  return driver->fill(queue, node->target, &node->pattern, node->pattern_size, node->size, 0, 0, 0);
}

/* Enqueues list[next] and those after it. Returns the place of the first that needs Python. */
EXPORT size_t chipstar_enqueue_bound(struct bound** list, size_t next, size_t count, void* queue) {
  while (next < count && is_ready(list[next]) && !enqueue_bound(list[next], queue)) ++next;
  return next;
}

EXPORT void chipstar_lock_kernel(struct kernel* kernel) { pthread_mutex_lock(&kernel->lock); }
EXPORT void chipstar_unlock_kernel(struct kernel* kernel) { pthread_mutex_unlock(&kernel->lock); }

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
  count_repeat(gate);
  return 1;
}

static int through_gate(const struct request* request, void** values, const char* packed) {
  struct gate* gate = lock_gate(request->stream);
  if (!gate) return 0;
  int done = repeat(gate, request, values, packed);
  unlock_gate(gate);
  return done;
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
  int needs_flush = 0;
  for (size_t i = 0; i < graph->count; ++i) {
    if (!is_ready(graph->nodes[i])) return 0;
    needs_flush |= graph->nodes[i]->driver || graph->nodes[i]->kernel->flush;
  }
  size_t done = 0;
  while (done < graph->count && !enqueue_bound(graph->nodes[done], gate->queue)) ++done;
  if (!done) return 0;
  count_repeat(gate);
  graph->unmarked = gate->unmarked_graphs = 1;
  if (done < graph->count || (needs_flush && gate->driver.flush(gate->queue)))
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
  unlock_gate(gate);
  return done;
}

/* replay_launch for Python: one buffer holds a request, then the packed parameters. */
EXPORT int chipstar_repeat(const char* packed) {
  struct request request;
  memcpy(&request, packed, sizeof request);
  return through_gate(&request, NULL, packed + sizeof request);
}
