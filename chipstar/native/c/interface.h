/* What Python and the C library share, apart from replay. The build makes ../interface.py from
 * this file, so it keeps to the plain declarations that ../bindings.py reads. */
#pragma once

enum { HANDLE_STEP = 16 }; /* from one handle to the next */

/* The state that HIP keeps for each host thread. */
struct thread {
  int32_t last_error;
  int32_t device;
  int32_t per_thread_default; /* inside a NAME_spt call */
  int32_t depth;              /* calls that this thread is forwarding to Python */
  uint64_t own_stream;        /* the handle behind hipStreamPerThread, once it exists */
};
EXPORT struct thread* chipstar_thread(void);

/* words[0] is where a call that returns no status puts its result; the arguments follow. */
typedef int (*call_handler)(uint64_t* words);
typedef call_handler (*call_resolver)(const char* name);
/* If the calls are `observed`, by the log or a trace, even those that C could answer go to Python. */
EXPORT void chipstar_connect(call_resolver resolve, int observed);

/* A kernel or variable that the program has registered. */
struct symbol {
  const void* host; /* the program's handle for it */
  const void* code; /* the code object that defines it */
  const char* name;
  uint64_t is_kernel;
  struct symbol* next;
};
/* Copies out the first registration of `host`: inline kernels are registered by every user. */
EXPORT int chipstar_find_symbol(const void* host, struct symbol* found);
/* The program's handle for a kernel of that name, or null. */
EXPORT const void* chipstar_find_kernel(const char* name);
/* The registered code object that follows `previous` in address order, or null. */
EXPORT const void* chipstar_next_code(const void* previous);
/* Joins the distinct notes of that type, each a line, in the order of loading. */
EXPORT void chipstar_read_notes(uint32_t type, char* text, size_t capacity);

/* Whether the process has memory at all of these addresses. */
EXPORT int chipstar_is_mapped(uint64_t address, uint64_t size);
EXPORT struct signals* chipstar_save_signals(void);
EXPORT void chipstar_restore_signals(struct signals* saved);
EXPORT void chipstar_fail_at_exit(void);
EXPORT void chipstar_note_code(uint64_t start, uint64_t end, const char* library, const char* name);
EXPORT void chipstar_watch_crashes(const char* words);

/* A condition on an argument block, as words: an operator, the number of words up to its end, and
 * its two operands. Those of the first two operators are words, and the others' are conditions. */
enum {
  OP_CONSTANT, /* its high and its low word */
  OP_FIELD,    /* an offset and a size */
  OP_APART,    /* two addresses */
  OP_START,    /* two addresses */
  OP_TRAIT,    /* an address and the number of a bit */
  OP_ADD,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_SIGNED,
  OP_UNSIGNED,
  OP_MAGNITUDE,
  OP_AT_MOST,
  OP_AND,
  OP_OR
};
EXPORT int chipstar_holds(const char* condition, const char* arguments);
/* The allocations that OP_APART tells apart. They may not touch, as `end` counts as inside. */
EXPORT void chipstar_add_allocation(uint64_t start, uint64_t end);
EXPORT void chipstar_remove_allocation(uint64_t start);
/* Its memory has other addresses too, so a condition that asks about it with OP_APART is false. */
EXPORT void chipstar_note_aliased(uint64_t start);
/* The bits that OP_TRAIT gives for this address. Every other has none.
 * OP_APART then takes it to overlap the allocation of `texels` too. */
EXPORT void chipstar_note_traits(uint64_t start, uint64_t traits, uint64_t texels);

/* A backend's functions: OpenCL's, or others like them. Work that needs a null one is not replayed. */
struct driver_calls {
  int (*finish)(void* queue);
  int (*flush)(void* queue);
  int (*mark)(void* queue, uint32_t waits, void* list, void** event);
  int (*release_event)(void* event);
  int (*copy)(void* queue, uint32_t blocking, const void* target, const void* source, size_t size,
              uint32_t waits, void* list, void* event);
  int (*fill)(void* queue, const void* target, const void* pattern, size_t pattern_size,
              size_t size, uint32_t waits, void* list, void* event);
  /* If not null, pinned memory into which the driver copies twice as quickly as into a program's. */
  void* landing;
};
enum { LANDING_BYTES = 4096 };

/* A part of an argument block. For SLOT_VALUE_AT, that holds the host's address of the value. */
enum { SLOT_VALUE, SLOT_POINTER, SLOT_SHARED, SLOT_VALUE_AT };
struct field {
  uint32_t kind, offset, size;
};

/* A backend's built kernel, and how its arguments are set from an argument block. */
struct kernel_record {
  uint64_t lock[8]; /* a mutex: the driver's kernel object holds the arguments between calls */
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
EXPORT void chipstar_lock_kernel(struct kernel_record* kernel);
EXPORT void chipstar_unlock_kernel(struct kernel_record* kernel);

/* A launch with a pointer argument into such a buffer gives POINTER_REFUSED. 0 without memory. */
EXPORT int chipstar_add_pinned(uint64_t start, uint64_t end);
EXPORT void chipstar_remove_pinned(uint64_t start);

/* Gives 0, one of these, or the driver's own error, which is negative. */
enum { UNDECLARED = 1, POINTER_REFUSED };
EXPORT int chipstar_enqueue(struct kernel_record* kernel, void* queue, const char* arguments);
