/* The method that calls a kernel from Python: it packs the arguments and repeats the launch.
 *
 * It takes only values of the types that Python has listed for each parameter. Anything else goes
 * to the method written in Python, which converts the arguments or says what is wrong.
 * Like python.c it uses Python's stable ABI, looked up at run time.
 */
#include "library.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <sys/types.h>

typedef struct object object;

#define PYTHON_FUNCTIONS(X)                            \
  X(object*, PyDescr_NewMethod, object*, void*)        \
  X(object*, PyDict_GetItem, object*, object*)         \
  X(ssize_t, PyDict_Size, object*)                     \
  X(void, PyErr_Clear, void)                           \
  X(object*, PyErr_Occurred, void)                     \
  X(void, PyEval_RestoreThread, void*)                 \
  X(void*, PyEval_SaveThread, void)                    \
  X(double, PyFloat_AsDouble, object*)                 \
  X(long, PyLong_AsLong, object*)                      \
  X(object*, PyObject_Call, object*, object*, object*) \
  X(object*, PyObject_GetAttr, object*, object*)       \
  X(object*, PyObject_Type, object*)                   \
  X(object*, PySequence_Tuple, object*)                \
  X(int, PySet_Contains, object*, object*)             \
  X(object*, PyTuple_GetItem, object*, ssize_t)        \
  X(ssize_t, PyTuple_Size, object*)                    \
  X(void, Py_IncRef, object*)                          \
  X(void, Py_DecRef, object*)
#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
PYTHON_FUNCTIONS(DECLARE)

enum { TO_ADDRESS, TO_INTEGER, TO_REAL };

struct conversion {
  uint32_t kind, offset, size;
  int64_t least, most;
  object* accepted; /* a set: of an array's dtypes, or of a number's types */
};

static struct vocabulary {
  object *none, *no_arguments, *int_type, *tuple_type, *list_type, *array_type, *stream_type;
  object* current;
  /* Names of keywords and attributes. */
  object *shared_bytes, *stream, *stream_handle, *dtype, *device, *device_index, *address;
  object *launcher_address, *call_in_python;
} words;

struct launcher {
  const void* function;
  const struct conversion* conversions;
  uint64_t count, parameter_bytes;
};

static object* type_of(object* value) {
  object* type = PyObject_Type(value);
  Py_DecRef(type); /* the value holds it */
  return type;
}

static int read_integer(object* value, int64_t least, int64_t most, int64_t* number) {
  *number = PyLong_AsLong(value);
  return *number >= least && *number <= most && !(*number == -1 && PyErr_Occurred());
}

static int read_count(object* value, int64_t most, int64_t* count) {
  return value && type_of(value) == words.int_type && read_integer(value, 0, most, count);
}

static int read_extents(object* value, dim3* extents) {
  int64_t sides[3] = {1, 1, 1};
  if (type_of(value) == words.tuple_type) {
    ssize_t count = PyTuple_Size(value);
    if (count < 1 || count > 3) return 0;
    for (ssize_t i = 0; i < count; ++i)
      if (!read_count(PyTuple_GetItem(value, i), UINT32_MAX, &sides[i])) return 0;
  } else if (!read_count(value, UINT32_MAX, sides)) {
    return 0;
  }
  *extents = (dim3){sides[0], sides[1], sides[2]};
  return 1;
}

static int read_attribute(object* owner, object* name, int64_t* number) {
  object* value = owner ? PyObject_GetAttr(owner, name) : NULL;
  int read = read_count(value, INT64_MAX, number);
  Py_DecRef(value);
  return read;
}

static int read_address(object* value, object* dtypes, int64_t* address) {
  *address = 0;
  if (value == words.none) return 1;
  if (type_of(value) != words.array_type) return 0;
  object* dtype = PyObject_GetAttr(value, words.dtype);
  int fits = dtype && PySet_Contains(dtypes, dtype) == 1;
  Py_DecRef(dtype);
  object* device = fits ? PyObject_GetAttr(value, words.device) : NULL;
  int64_t index;
  fits = read_attribute(device, words.device_index, &index) && index == this_thread.device;
  Py_DecRef(device);
  return fits && read_attribute(value, words.address, address);
}

static int convert(const struct conversion* to, object* value, char* place) {
  union {
    int64_t integer;
    double wide;
    float narrow;
  } bits;
  if (to->kind == TO_ADDRESS) {
    if (!read_address(value, to->accepted, &bits.integer)) return 0;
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
    if (!convert(to, PyTuple_GetItem(values, i), packed + to->offset)) return 0;
  }
  return 1;
}

static int read_stream(object* given, int64_t* handle) {
  if (!given || given == words.none) return read_attribute(words.current, words.stream, handle);
  return type_of(given) == words.stream_type && read_attribute(given, words.stream_handle, handle);
}

/* Launches with `values` as the kernel's arguments, or does nothing. It may leave an error set. */
static int repeat(object* kernel, object* given, object* keywords, object* values) {
  object* shared_given = keywords ? PyDict_GetItem(keywords, words.shared_bytes) : NULL;
  object* stream_given = keywords ? PyDict_GetItem(keywords, words.stream) : NULL;
  if (keywords && PyDict_Size(keywords) != !!shared_given + !!stream_given) return 0;
  int64_t address, shared = 0, stream;
  if (!read_attribute(kernel, words.launcher_address, &address) || !address) return 0;
  const struct launcher* launcher = (void*)address;
  char packed[launcher->parameter_bytes + 1];
  dim3 grid, block;
  if (!read_extents(PyTuple_GetItem(given, 0), &grid) ||
      !read_extents(PyTuple_GetItem(given, 1), &block) ||
      (shared_given && !read_count(shared_given, INT64_MAX, &shared)) ||
      !read_stream(stream_given, &stream) || !pack(launcher, values, packed))
    return 0;
  /* The driver may wait for a host function, and the kernel's lock for Python. */
  void* state = PyEval_SaveThread();
  int done = replay_packed(launcher->function, grid, block, packed, shared, (hipStream_t)stream);
  PyEval_RestoreThread(state);
  return done;
}

static object* call(object* kernel, object* given, object* keywords) {
  ssize_t count = PyTuple_Size(given);
  object* listed = count == 3 ? PyTuple_GetItem(given, 2) : words.no_arguments;
  object* kind = count == 2 || count == 3 ? type_of(listed) : NULL;
  if (kind == words.tuple_type || kind == words.list_type) {
    /* The tuple keeps the arrays alive while other threads run, whatever they do to a list. */
    object* values = PySequence_Tuple(listed);
    int done = values && repeat(kernel, given, keywords, values);
    Py_DecRef(values);
    if (done) return Py_IncRef(words.none), words.none;
    PyErr_Clear();
  }
  object* in_python = PyObject_GetAttr(kernel, words.call_in_python);
  object* result = in_python ? PyObject_Call(in_python, given, keywords) : NULL;
  Py_DecRef(in_python);
  return result;
}

/* Makes `__call__` for the class. The words and the docstring must last. Needs the GIL. */
EXPORT object* chipstar_call_method(object* type, const struct vocabulary* given, const char* doc) {
  enum { METH_VARARGS = 1, METH_KEYWORDS = 2 };
  static struct {
    const char* name;
    object* (*function)(object*, object*, object*);
    int flags;
    const char* doc;
  } method = {"__call__", call, METH_VARARGS | METH_KEYWORDS, NULL};
#define FIND(result, name, ...) name = dlsym(RTLD_DEFAULT, #name);
  PYTHON_FUNCTIONS(FIND)
  words = *given;
  method.doc = doc;
  return PyDescr_NewMethod(type, &method);
}
