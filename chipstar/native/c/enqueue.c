/* Hands a launch to the driver. */
#include "library.h"

#include <string.h>

void chipstar_lock_kernel(struct kernel_record* kernel) {
  _Static_assert(sizeof kernel->lock >= sizeof(pthread_mutex_t), "the lock has no room");
  pthread_mutex_lock((pthread_mutex_t*)kernel->lock);
}

void chipstar_unlock_kernel(struct kernel_record* kernel) {
  pthread_mutex_unlock((pthread_mutex_t*)kernel->lock);
}

static int set_arguments(struct kernel_record* kernel, const char* arguments, size_t shared) {
  for (uint32_t i = 0; i < kernel->slot_count; ++i) {
    struct field slot = kernel->slots[i];
    int status;
    if (slot.kind == SLOT_VALUE) {
      status = kernel->set_value(kernel->handle, i, slot.size, arguments + slot.offset);
    } else if (slot.kind == SLOT_VALUE_AT) {
      const void* value;
      memcpy(&value, arguments + slot.offset, sizeof value);
      status = kernel->set_value(kernel->handle, i, slot.size, value);
    } else if (slot.kind == SLOT_SHARED) {
      status = kernel->set_value(kernel->handle, i, shared ? shared : 1, NULL);
    } else {
      uint64_t address;
      memcpy(&address, arguments + slot.offset, sizeof address);
      if (address && is_pinned(address))
        status = POINTER_REFUSED;
      else if (address)
        status = kernel->set_pointer(kernel->handle, i, address) ? POINTER_REFUSED : 0;
      else /* every driver takes a null buffer, but not a null address */
        status = kernel->set_value(kernel->handle, i, sizeof address, NULL);
    }
    if (status) return status;
  }
  return 0;
}

int chipstar_enqueue(struct kernel_record* kernel, void* queue, const char* arguments) {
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
  chipstar_lock_kernel(kernel);
  int status = kernel->declared ? set_arguments(kernel, arguments, header.shared) : UNDECLARED;
  if (!status)
    status = kernel->enqueue(queue, kernel->handle, 3, NULL, global, kernel->work_group, 0, NULL,
                             kernel->first_event ? NULL : &kernel->first_event);
  chipstar_unlock_kernel(kernel);
  if (!status && kernel->flush) status = kernel->flush(queue);
  return status;
}
