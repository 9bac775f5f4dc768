/* Hands out, and takes back, device memory that the program has freed and Python has kept.
 *
 * Python claims what has been handed out before it looks at such memory. So what comes back here
 * is memory that Python never knew to be in use, and no plan refers to it.
 */
#include "gate.h"

enum { SPARES = 32 };

/* Python writes these without the lock. */
EXPORT struct {
  _Atomic uint64_t may_allocate;
  /* One more than chipstar_repeats when Python saw that a free has nothing to wait for; or 0. */
  _Atomic uint64_t idle_at;
} chipstar_spare_rules;

static struct spare {
  uint64_t address, device, least, most; /* an empty place has no address */
  uint64_t size;                         /* 0 unless the program has it */
} spares[SPARES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

EXPORT void chipstar_offer_spare(size_t place, uint64_t address, uint64_t device, uint64_t least,
                                 uint64_t most) {
  pthread_mutex_lock(&lock);
  spares[place] = (struct spare){address, device, least, most, 0};
  pthread_mutex_unlock(&lock);
}

/* Empties the place. Returns the size with which the program has its memory, or 0. */
EXPORT uint64_t chipstar_withdraw_spare(size_t place) {
  pthread_mutex_lock(&lock);
  uint64_t size = spares[place].size;
  spares[place] = (struct spare){0};
  pthread_mutex_unlock(&lock);
  return size;
}

/* A bit for each place whose memory the program has. */
EXPORT uint64_t chipstar_spares_in_use(void) {
  uint64_t places = 0;
  pthread_mutex_lock(&lock);
  for (int place = 0; place < SPARES; ++place) places |= (uint64_t)!!spares[place].size << place;
  pthread_mutex_unlock(&lock);
  return places;
}

int replay_allocate(void** address, size_t size) {
  if (!address || !chipstar_spare_rules.may_allocate) return 0;
  uint64_t device = this_thread.device, found = 0;
  pthread_mutex_lock(&lock);
  for (struct spare* spare = spares; spare < spares + SPARES && !found; ++spare)
    if (spare->address && !spare->size && spare->device == device && size >= spare->least &&
        size <= spare->most)
      spare->size = size, found = spare->address;
  pthread_mutex_unlock(&lock);
  if (found) *address = (void*)found;
  return found != 0;
}

int replay_free(void* address) {
  if (chipstar_spare_rules.idle_at != chipstar_repeats + 1) return 0;
  int found = 0;
  pthread_mutex_lock(&lock);
  for (struct spare* spare = spares; spare < spares + SPARES && !found; ++spare)
    if ((found = spare->size && spare->address == (uint64_t)address)) spare->size = 0;
  pthread_mutex_unlock(&lock);
  return found;
}

static void stop(void) { chipstar_spare_rules.may_allocate = chipstar_spare_rules.idle_at = 0; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(0, 0, stop); }
