/* Repeats the waits, copies and fills that Python has planned. */
#include "gate.h"

struct copy {
  const void *target, *source;
  size_t size;
};

/* Unlocks the gate, then waits for the stream and the copy, if any. Others may launch meanwhile. */
static int leave_and_wait(struct gate* gate, enum wait wait, const struct copy* copy) {
  int plain = gate->plain_wait >= wait;
  uint64_t key = gate->key, position = gate->submitted + gate->replayed;
  void* queue = gate->queue;
  struct driver driver = gate->driver;
  unlock_gate(gate);
  if (!plain) return 0;
  if (copy ? driver.copy(queue, 1, copy->target, copy->source, copy->size, 0, 0, 0)
           : driver.finish(queue))
    return 0;
  if ((gate = lock_key(key))) {
    if (gate->queue == queue && gate->completed < position) gate->completed = position;
    unlock_gate(gate);
  }
  return 1;
}

int replay_wait(hipStream_t stream, enum wait wait) {
  struct gate* gate = lock_gate(stream);
  return gate && leave_and_wait(gate, wait, NULL);
}

static int holds(struct span span, const void* address, size_t size) {
  uint64_t start = (uint64_t)address;
  return size && start >= span.start && start < span.end && size <= span.end - start &&
         (!span.unchecked || chipstar_is_mapped(start, size));
}

static const struct route* find_route(const struct gate* gate, uint32_t transfer, uint32_t kind,
                                      const struct copy* copy) {
  for (const struct route* route = gate->routes; route < gate->routes + gate->route_count; ++route)
    if (route->transfer == transfer && route->kind == kind &&
        holds(route->target, copy->target, copy->size) &&
        holds(route->source, copy->source, copy->size))
      return route;
  return NULL;
}

/* Unlocks the gate, after the command that the driver has taken unless `failed`. */
static int leave(struct gate* gate, int failed, hipError_t* status) {
  if (!failed) {
    count_repeat(gate);
    if (gate->driver.flush(gate->queue)) this_thread.last_error = *status = hipErrorRuntimeOther;
  }
  unlock_gate(gate);
  return !failed;
}

int replay_copy(enum transfer transfer, void* target, const void* source, size_t size,
                hipMemcpyKind kind, hipStream_t stream, hipError_t* status) {
  uint64_t to = (uint64_t)target, from = (uint64_t)source;
  int overlap = (to > from ? to - from : from - to) < size;
  struct gate* gate = overlap ? NULL : lock_gate(stream);
  if (!gate) return 0;
  struct copy copy = {target, source, size};
  const struct route* route = find_route(gate, transfer, kind, &copy);
  if (route && route->waits) return leave_and_wait(gate, WAIT_STREAM, &copy);
  int failed = !route || gate->driver.copy(gate->queue, 0, target, source, size, 0, 0, 0);
  return leave(gate, failed, status);
}

int replay_fill(enum transfer transfer, void* target, unsigned char value, size_t size,
                hipStream_t stream, hipError_t* status) {
  struct gate* gate = lock_gate(stream);
  if (!gate) return 0;
  int failed = !find_route(gate, transfer, 0, &(struct copy){target, target, size}) ||
               gate->driver.fill(gate->queue, target, &value, 1, size, 0, 0, 0);
  return leave(gate, failed, status);
}
