/* A Python callable that packs a kernel's arguments and repeats its launch.
 *
 * It takes only values of the types that Python has listed for each parameter. For anything else
 * it does nothing and gives False, and Python converts the arguments or says what is wrong.
 * Like python.c it uses Python's stable ABI, looked up at run time.
 */
#include "library.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <sys/types.h>

typedef struct object object;

#define PYTHON_FUNCTIONS(X)                                  \
  X(object*, PyBool_FromLong, long)                          \
  X(object*, PyCFunction_NewEx, void*, object*, object*)     \
  X(void, PyErr_Clear, void)                                 \
  X(object*, PyErr_Occurred, void)                           \
  X(void, PyEval_RestoreThread, void*)                       \
  X(void*, PyEval_SaveThread, void)                          \
  X(double, PyFloat_AsDouble, object*)                       \
  X(long long, PyLong_AsLongLong, object*)                   \
  X(object*, PyObject_GetAttr, object*, object*)             \
  X(object*, PyObject_Type, object*)                         \
  X(object*, PySequence_Tuple, object*)                      \
  X(int, PySet_Contains, object*, object*)                   \
  X(object*, PyTuple_GetItem, object*, ssize_t)              \
  X(ssize_t, PyTuple_Size, object*)                          \
  X(void, Py_DecRef, object*)
#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
PYTHON_FUNCTIONS(DECLARE)

enum { TO_ADDRESS, TO_INTEGER, TO_REAL };

struct conversion {
  uint32_t kind, offset, size;
  int64_t least, most;
  object* accepted; /* a set: of an array's dtypes, or of a number's types */
};

struct vocabulary {
  object *none, *int_type, *tuple_type, *list_type, *array_type;
  object *dtype, *device, *device_index, *address; /* attribute names */
};

struct launcher {
  const void* function;
  const struct vocabulary* words;
  const struct conversion* conversions;
  uint64_t count, parameter_bytes;
};

static object* type_of(object* value) {
  object* type = PyObject_Type(value);
  Py_DecRef(type); /* the value holds it */
  return type;
}

static int read_integer(object* value, int64_t least, int64_t most, int64_t* number) {
  *number = PyLong_AsLongLong(value);
  return *number >= least && *number <= most && !(*number == -1 && PyErr_Occurred());
}

static int read_count(const struct vocabulary* words, object* value, int64_t most, int64_t* count) {
  return value && type_of(value) == words->int_type && read_integer(value, 0, most, count);
}

static int read_extents(const struct vocabulary* words, object* value, dim3* extents) {
  int64_t sides[3] = {1, 1, 1};
  if (type_of(value) == words->tuple_type) {
    ssize_t count = PyTuple_Size(value);
    if (count < 1 || count > 3) return 0;
    for (ssize_t i = 0; i < count; ++i)
      if (!read_count(words, PyTuple_GetItem(value, i), UINT32_MAX, &sides[i])) return 0;
  } else if (!read_count(words, value, UINT32_MAX, sides)) {
    return 0;
  }
  *extents = (dim3){sides[0], sides[1], sides[2]};
  return 1;
}

static int read_attribute(const struct vocabulary* words, object* owner, object* name,
                          int64_t* number) {
  object* value = owner ? PyObject_GetAttr(owner, name) : NULL;
  int read = read_count(words, value, INT64_MAX, number);
  Py_DecRef(value);
  return read;
}

static int read_address(const struct vocabulary* words, object* value, object* dtypes,
                        int64_t* address) {
  *address = 0;
  if (value == words->none) return 1;
  if (type_of(value) != words->array_type) return 0;
  object* dtype = PyObject_GetAttr(value, words->dtype);
  int fits = dtype && PySet_Contains(dtypes, dtype) == 1;
  Py_DecRef(dtype);
  object* device = fits ? PyObject_GetAttr(value, words->device) : NULL;
  int64_t index;
  fits = read_attribute(words, device, words->device_index, &index) && index == this_thread.device;
  Py_DecRef(device);
  return fits && read_attribute(words, value, words->address, address);
}

static int convert(const struct vocabulary* words, const struct conversion* to, object* value,
                   char* place) {
  union {
    int64_t integer;
    double wide;
    float narrow;
  } bits;
  if (to->kind == TO_ADDRESS) {
    if (!read_address(words, value, to->accepted, &bits.integer)) return 0;
  } else if (PySet_Contains(to->accepted, type_of(value)) != 1) {
    return 0;
  } else if (to->kind == TO_INTEGER) {
    if (!read_integer(value, to->least, to->most, &bits.integer)) return 0;
  } else {
    double real = bits.wide = PyFloat_AsDouble(value);
    if (real == -1 && PyErr_Occurred()) return 0;
    if (to->size == sizeof(float) && isinf(bits.narrow = real) && !isinf(real)) return 0;
  }
  memcpy(place, &bits, to->size);
  return 1;
}

static int pack(const struct launcher* launcher, object* values, char* packed) {
  if (PyTuple_Size(values) != (ssize_t)launcher->count) return 0;
  for (size_t i = 0; i < launcher->count; ++i) {
    const struct conversion* to = &launcher->conversions[i];
    if (!convert(launcher->words, to, PyTuple_GetItem(values, i), packed + to->offset)) return 0;
  }
  return 1;
}

/* Takes the grid, the block, the arguments, the bytes of shared memory and the stream. */
static object* launch(object* self, object* const* given, ssize_t count) {
  const struct launcher* launcher = (void*)PyLong_AsLongLong(PyTuple_GetItem(self, 0));
  const struct vocabulary* words = launcher->words;
  object* kind = count == 5 ? type_of(given[2]) : NULL;
  if (kind != words->tuple_type && kind != words->list_type) return PyBool_FromLong(0);
  /* The tuple keeps the arrays alive while other threads run, whatever they do to a list. */
  object* values = PySequence_Tuple(given[2]);
  char packed[launcher->parameter_bytes + 1];
  dim3 grid, block;
  int64_t shared, stream;
  int done = values && read_extents(words, given[0], &grid) &&
             read_extents(words, given[1], &block) &&
             read_count(words, given[3], INT64_MAX, &shared) &&
             read_count(words, given[4], INT64_MAX, &stream) && pack(launcher, values, packed);
  if (done) {
    /* The driver may wait for a host function, and the kernel's lock for Python. */
    void* state = PyEval_SaveThread();
    done = replay_packed(launcher->function, grid, block, packed, shared, (hipStream_t)stream);
    PyEval_RestoreThread(state);
  } else {
    PyErr_Clear();
  }
  Py_DecRef(values);
  return PyBool_FromLong(done);
}

/* `owner` is a tuple: the address of a launcher, then what keeps it alive. Needs the GIL. */
EXPORT object* chipstar_new_launcher(object* owner) {
  enum { METH_FASTCALL = 0x80 };
  static struct {
    const char* name;
    object* (*function)(object*, object* const*, ssize_t);
    int flags;
    const char* doc;
  } method = {"launch", launch, METH_FASTCALL, NULL};
#define FIND(result, name, ...) name = dlsym(RTLD_DEFAULT, #name);
  if (!Py_DecRef) {
    PYTHON_FUNCTIONS(FIND)
  }
  return PyCFunction_NewEx(&method, owner, NULL);
}
