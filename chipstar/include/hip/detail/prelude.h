// What the compiler includes before any HIP source: the device side of the C and C++ libraries.
// It has to be declared before their headers are, for those to use it.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/detail/qualifiers.h>

#ifdef __HIP__
#pragma clang system_header

#include <hip/detail/complex_builtins.h>
#include <hip/detail/heap.h>
#include <hip/detail/math.h>
#include <hip/detail/math_fast.h>
#include <hip/detail/math_special.h>
#include <hip/detail/memory.h>
#include <hip/detail/report.h>

#include <hip/detail/std_names.h>
#endif

#include <hip/detail/restore_macros.h>
