// The operations that executables leave for the SPIR-V pipeline to lower once the device is known.
// Stored programs hold these names, so a meaning never changes: a new meaning gets a new name.
#pragma once

#define __CHIP_PURE extern "C" __attribute__((device, const, nothrow))
#define __CHIP_EFFECT extern "C" __attribute__((device, nothrow))
#define __CHIP_COLLECTIVE extern "C" __attribute__((device, convergent, nomerge, nothrow))

// `axis` is 0, 1 or 2. The rank counts a block's threads in x, y, z order.
__CHIP_PURE unsigned __chip_v1_thread_idx(unsigned axis);
__CHIP_PURE unsigned __chip_v1_block_idx(unsigned axis);
__CHIP_PURE unsigned __chip_v1_block_dim(unsigned axis);
__CHIP_PURE unsigned __chip_v1_grid_dim(unsigned axis);
__CHIP_PURE unsigned __chip_v1_thread_rank();

// Threads that have returned take no part in a barrier.
__CHIP_COLLECTIVE void __chip_v1_barrier();
__CHIP_COLLECTIVE unsigned __chip_v1_barrier_count(unsigned predicate);

// `lanes` names the lanes that take part. The constant 0 means those that are active here.
// `mode` and `operation` are constants.
enum { __chip_shuffle_index, __chip_shuffle_up, __chip_shuffle_down, __chip_shuffle_xor };
enum {
  __chip_reduce_add,
  __chip_reduce_min_signed,
  __chip_reduce_max_signed,
  __chip_reduce_min_unsigned,
  __chip_reduce_max_unsigned,
  __chip_reduce_and,
  __chip_reduce_or,
  __chip_reduce_xor
};
__CHIP_COLLECTIVE unsigned __chip_v1_active_lanes();
__CHIP_COLLECTIVE void __chip_v1_sync_warp(unsigned lanes);
__CHIP_COLLECTIVE unsigned __chip_v1_ballot(unsigned lanes, unsigned predicate);
__CHIP_COLLECTIVE unsigned __chip_v1_match_any(unsigned lanes, unsigned long long value);
__CHIP_COLLECTIVE unsigned __chip_v1_reduce(unsigned lanes, unsigned value, unsigned operation);
__CHIP_COLLECTIVE unsigned __chip_v1_shuffle32(unsigned lanes, unsigned value, unsigned mode,
                                               unsigned operand, unsigned width);
__CHIP_COLLECTIVE unsigned long long __chip_v1_shuffle64(unsigned lanes, unsigned long long value,
                                                         unsigned mode, unsigned operand,
                                                         unsigned width);

enum { __chip_scope_block, __chip_scope_device, __chip_scope_system };
__CHIP_EFFECT void __chip_v1_fence(unsigned scope);

// Ticks at the device's clock rate, and at its wall clock rate.
__CHIP_EFFECT unsigned long long __chip_v1_clock();
__CHIP_EFFECT unsigned long long __chip_v1_wall_clock();

// The address of a buffer that the runtime provides. `service` is a constant.
enum { __chip_service_report, __chip_service_heap, __chip_service_grid_sync };
__CHIP_PURE void *__chip_v1_service(unsigned service);

// Records the first fault, with its block and thread, in the report buffer and ends the thread.
enum {
  __chip_fault_trap = 1,
  __chip_fault_assert,
  __chip_fault_abort,
  __chip_fault_stack_overflow,
  __chip_fault_bad_function_pointer,
  __chip_fault_not_cooperative
};
__CHIP_EFFECT __attribute__((noreturn)) void __chip_v1_fault(unsigned fault);

#undef __CHIP_PURE
#undef __CHIP_EFFECT
#undef __CHIP_COLLECTIVE
