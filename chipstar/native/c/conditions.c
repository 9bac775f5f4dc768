/* Tests a launch for the premises of a built kernel. spirv/premises.py says what they mean. */
#include "library.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct range {
  uint64_t start, end;
  int aliased;
  uint64_t traits;
  uint64_t texels; /* for a texture's descriptor, the start of the allocation that it reads */
};

static void* allocations; /* a tree of ranges */
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t removals;

static int compare(const void* one, const void* other) {
  const struct range *a = one, *b = other;
  return (a->start > b->end) - (a->end < b->start);
}

/* One that touches another, or finds no memory here, stays unknown, and so is apart from none. */
void chipstar_add_allocation(uint64_t start, uint64_t end) {
  struct range* range = malloc(sizeof *range);
  if (!range) return;
  *range = (struct range){.start = start, .end = end};
  pthread_mutex_lock(&allocations_lock);
  struct range** node = tsearch(range, &allocations, compare);
  if (!node || *node != range) free(range);
  pthread_mutex_unlock(&allocations_lock);
}

void chipstar_remove_allocation(uint64_t start) {
  pthread_mutex_lock(&allocations_lock);
  struct range** node = tfind(&(struct range){.start = start, .end = start}, &allocations, compare);
  if (node && (*node)->start == start) {
    struct range* range = *node;
    tdelete(range, &allocations, compare);
    free(range);
  }
  ++removals;
  pthread_mutex_unlock(&allocations_lock);
}

void chipstar_note_aliased(uint64_t start) {
  pthread_mutex_lock(&allocations_lock);
  struct range** node = tfind(&(struct range){.start = start, .end = start}, &allocations, compare);
  if (node) (*node)->aliased = 1;
  ++removals; /* so that threads forget what they know */
  pthread_mutex_unlock(&allocations_lock);
}

void chipstar_note_traits(uint64_t start, uint64_t traits, uint64_t texels) {
  pthread_mutex_lock(&allocations_lock);
  struct range** node = tfind(&(struct range){.start = start, .end = start}, &allocations, compare);
  struct range** read =
      tfind(&(struct range){.start = texels, .end = texels}, &allocations, compare);
  if (node) (*node)->traits = traits;
  if (node && read) (*node)->texels = (*read)->start, (*node)->aliased = (*read)->aliased;
  ++removals;
  pthread_mutex_unlock(&allocations_lock);
}

/* The address's allocation, or one that starts at 0. A thread remembers those that it has found. */
static struct range allocation_of(uint64_t address) {
  static _Thread_local struct known {
    uint64_t address, removals;
    struct range range;
  } all_known[64];
  struct known* known = &all_known[address * 0x9E3779B97F4A7C15u >> 58];
  if (known->address == address && known->removals == removals && known->range.start)
    return known->range;
  pthread_mutex_lock(&allocations_lock);
  struct range** node =
      tfind(&(struct range){.start = address, .end = address}, &allocations, compare);
  *known = (struct known){address, removals, node ? **node : (struct range){0}};
  pthread_mutex_unlock(&allocations_lock);
  return known->range;
}

static int are_apart(uint64_t one, uint64_t other, int* unknowable) {
  if (!one || !other) return 1;
  struct range first = allocation_of(one), second = allocation_of(other);
  *unknowable |= first.aliased || second.aliased;
  if (first.texels == second.start || second.texels == first.start) return 0;
  return first.start && second.start && first.start != second.start;
}

static int is_start(uint64_t address) { return allocation_of(address).start == address; }

static uint64_t traits_at(uint64_t address) {
  struct range range = allocation_of(address);
  return range.start == address ? range.traits : 0;
}

static __int128 low_bits(__int128 number, int bits, int with_sign) {
  unsigned __int128 shifted = (unsigned __int128)number << (128 - bits);
  return with_sign ? (__int128)shifted >> (128 - bits) : (__int128)(shifted >> (128 - bits));
}

static __int128 evaluate(const int64_t* words, const char* arguments, int* unknowable) {
  const int64_t op = words[0], *first = words + 2;
  if (op == OP_CONSTANT) return (unsigned __int128)first[0] << 64 | (uint64_t)first[1];
  if (op == OP_FIELD) {
    uint64_t field = 0;
    memcpy(&field, arguments + first[0], first[1]);
    return low_bits(field, 8 * first[1], 1);
  }
  __int128 a = evaluate(first, arguments, unknowable), result;
  if (op == OP_AND ? !a : op == OP_OR && a) return a;
  __int128 b = evaluate(first + first[1], arguments, unknowable);
  switch (op) {
  case OP_APART: return are_apart(a, b, unknowable);
  case OP_START: return is_start(a) && is_start(b);
  case OP_TRAIT: return traits_at(a) >> b & 1;
  case OP_ADD: *unknowable |= __builtin_add_overflow(a, b, &result); return result;
  case OP_MULTIPLY: *unknowable |= __builtin_mul_overflow(a, b, &result); return result;
  case OP_DIVIDE: return b > 0 ? a / b : 0;
  case OP_SIGNED: return low_bits(a, b, 1);
  case OP_UNSIGNED: return low_bits(a, b, 0);
  case OP_MAGNITUDE: result = low_bits(a, b, 1); return result < 0 ? -result : result;
  case OP_AT_MOST: return a <= b;
  default: return b;
  }
}

int chipstar_holds(const char* condition, const char* arguments) {
  int unknowable = 0;
  return evaluate((const int64_t*)condition, arguments, &unknowable) && !unknowable;
}
