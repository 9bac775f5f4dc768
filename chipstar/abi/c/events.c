/* Repeats records of the events that Python has listed, and holds each one's latest for it. */
#include "gate.h"

enum { EVENTS = 1024 };

struct record {
  void* marker; /* whoever has it must release it */
  uint64_t stream_identity, position;
};

static struct event {
  pthread_mutex_t lock;
  uint64_t handle, device, timed;
  struct record latest;
} events[EVENTS];

static struct event* lock_event(uint64_t handle) {
  struct event* event = &events[handle / HANDLE_STEP % EVENTS];
  pthread_mutex_lock(&event->lock);
  return event;
}

/* The event's place must be empty. */
EXPORT void chipstar_list_event(uint64_t handle, uint64_t device, uint64_t timed) {
  struct event* event = lock_event(handle);
  event->handle = handle, event->device = device, event->timed = timed;
  pthread_mutex_unlock(&event->lock);
}

/* Hands over a listed event's latest record, if any. With `unlist`, there will be no later one. */
EXPORT void chipstar_take_record(uint64_t handle, int unlist, struct record* taken) {
  struct event* event = lock_event(handle);
  *taken = event->latest;
  event->latest.marker = NULL;
  if (unlist) event->handle = 0;
  pthread_mutex_unlock(&event->lock);
}

int replay_record(hipEvent_t handle, hipStream_t stream, hipError_t* status) {
  struct gate* gate = handle ? lock_gate(stream) : NULL;
  if (!gate) return 0;
  const struct driver* driver = &gate->driver;
  struct event* event = lock_event((uint64_t)handle);
  void* marker;
  int done = event->handle == (uint64_t)handle && event->device == gate->device &&
             event->timed <= gate->timed && driver->mark &&
             !driver->mark(gate->queue, 0, NULL, &marker);
  if (done) {
    count_repeat(gate);
    if (driver->flush(gate->queue)) this_thread.last_error = *status = hipErrorRuntimeOther;
    if (event->latest.marker) driver->release_event(event->latest.marker);
    uint64_t position = gate->submitted + gate->replayed;
    event->latest = (struct record){marker, gate->stream_identity, position};
  }
  pthread_mutex_unlock(&event->lock);
  unlock_gate(gate);
  return done;
}
