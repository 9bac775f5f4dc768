/* The run-time compiler. It compiles as C or C++, with any compiler. */
#pragma once
#include <hip/detail/rtc_api.h>
#include <hip/detail/rtc_legacy_names.h>
#include <stdlib.h>
