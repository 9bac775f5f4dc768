/* The run-time compiler. It compiles as C or C++, with any compiler. */
#pragma once
#include <stdlib.h>

#include <hip/detail/hide_macros.h>

#include <hip/detail/rtc_api.h>
#include <hip/detail/rtc_legacy_names.h>

#include <hip/detail/restore_macros.h>
