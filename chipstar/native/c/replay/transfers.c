/* Repeats the waits, copies and fills that Python has planned. */
#include "replay.h"

#include <string.h>

struct copy {
  const void *target, *source;
  size_t size;
  int to_program; /* the target is memory that the program has made by itself */
};

static int copy_and_wait(const struct driver_calls* driver, void* queue, const struct copy* copy) {
  static pthread_mutex_t landing_lock = PTHREAD_MUTEX_INITIALIZER;
  int lands = driver->landing && copy->to_program && copy->size <= LANDING_BYTES;
  if (!lands || pthread_mutex_trylock(&landing_lock))
    return driver->copy(queue, 1, copy->target, copy->source, copy->size, 0, 0, 0);
  int status = driver->copy(queue, 1, driver->landing, copy->source, copy->size, 0, 0, 0);
  if (!status) memcpy((void*)copy->target, driver->landing, copy->size);
  pthread_mutex_unlock(&landing_lock);
  return status;
}

/* Unlocks, then waits for the stream and the copy, if any. Others may launch meanwhile. */
static int leave_and_wait(struct fast_path* path, enum wait wait, const struct copy* copy) {
  int plain = path->widest_wait >= wait;
  uint64_t key = path->key, position = path->submitted + path->replayed;
  void* queue = path->queue;
  struct driver_calls driver = path->driver;
  unlock(path);
  if (!plain) return 0;
  if (copy ? copy_and_wait(&driver, queue, copy) : driver.finish(queue)) return 0;
  if ((path = lock_key(key))) {
    if (path->queue == queue && path->completed < position) path->completed = position;
    unlock(path);
  }
  return 1;
}

int replay_wait(hipStream_t stream, enum wait wait) {
  struct fast_path* path = lock_stream(stream);
  return path && leave_and_wait(path, wait, NULL);
}

static int holds(struct span span, const void* address, size_t size) {
  uint64_t start = (uint64_t)address;
  return size && start >= span.start && start < span.end && size <= span.end - start &&
         (!span.unchecked || chipstar_is_mapped(start, size));
}

static const struct transfer_plan* find_plan(const struct fast_path* path, uint32_t transfer,
                                             uint32_t kind, const struct copy* copy) {
  const struct transfer_plan* end = path->transfers + path->transfer_count;
  for (const struct transfer_plan* plan = path->transfers; plan < end; ++plan)
    if (plan->transfer == transfer && plan->kind == kind &&
        holds(plan->target, copy->target, copy->size) &&
        holds(plan->source, copy->source, copy->size))
      return plan;
  return NULL;
}

/* Unlocks the fast path, after the command that the driver has taken unless `failed`. */
static int leave(struct fast_path* path, int failed, hipError_t* status) {
  if (!failed) {
    count_repeat(path);
    if (path->driver.flush(path->queue)) this_thread.last_error = *status = hipErrorRuntimeOther;
  }
  unlock(path);
  return !failed;
}

int replay_copy(enum transfer transfer, void* target, const void* source, size_t size,
                hipMemcpyKind kind, hipStream_t stream, hipError_t* status) {
  uint64_t to = (uint64_t)target, from = (uint64_t)source;
  int overlap = (to > from ? to - from : from - to) < size;
  struct fast_path* path = overlap ? NULL : lock_stream(stream);
  if (!path) return 0;
  struct copy copy = {target, source, size, 0};
  const struct transfer_plan* plan = find_plan(path, transfer, kind, &copy);
  copy.to_program = plan && plan->target.unchecked;
  if (plan && plan->waits) return leave_and_wait(path, WAIT_STREAM, &copy);
  int failed = !plan || path->driver.copy(path->queue, 0, target, source, size, 0, 0, 0);
  return leave(path, failed, status);
}

int replay_fill(enum transfer transfer, void* target, unsigned char value, size_t size,
                hipStream_t stream, hipError_t* status) {
  struct fast_path* path = lock_stream(stream);
  if (!path) return 0;
  int failed = !find_plan(path, transfer, 0, &(struct copy){target, target, size, 0}) ||
               path->driver.fill(path->queue, target, &value, 1, size, 0, 0, 0);
  return leave(path, failed, status);
}
