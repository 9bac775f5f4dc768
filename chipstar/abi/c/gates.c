/* The open gates, found by stream. */
#include "gate.h"

#include <string.h>

enum { GATES = 256 };

static struct place {
  _Alignas(64) pthread_mutex_t lock;
  struct gate* gate;
} open_gates[GATES];

_Alignas(64) _Atomic uint64_t chipstar_repeats;

static struct place* place_of(uint64_t key) { return &open_gates[key / HANDLE_STEP % GATES]; }

/* Once closing returns, no thread is repeating work through the gate. */
EXPORT void chipstar_set_gate(struct gate* gate, int open) {
  struct place* place = place_of(gate->key);
  pthread_mutex_lock(&place->lock);
  if (open)
    place->gate = gate;
  else if (place->gate == gate)
    place->gate = NULL;
  pthread_mutex_unlock(&place->lock);
}

struct gate* lock_key(uint64_t key) {
  struct place* place = place_of(key);
  pthread_mutex_lock(&place->lock);
  if (place->gate && place->gate->key == key) return place->gate;
  pthread_mutex_unlock(&place->lock);
  return NULL;
}

struct gate* lock_gate(hipStream_t stream) {
  const struct thread* thread = &this_thread;
  if (stream == hipStreamPerThread || (!stream && thread->per_thread_default))
    return thread->own_stream ? lock_key(thread->own_stream) : NULL;
  if (!stream || stream == hipStreamLegacy) return lock_key(HANDLE_STEP * thread->device);
  /* A small number is no handle, though it could equal a null stream's key. */
  return (uint64_t)stream > UINT32_MAX ? lock_key((uint64_t)stream) : NULL;
}

void unlock_gate(struct gate* gate) { pthread_mutex_unlock(&place_of(gate->key)->lock); }

/* A forked child has the gates but not the driver's threads. */
static void close_gates(void) { memset(open_gates, 0, sizeof open_gates); }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(0, 0, close_gates); }
