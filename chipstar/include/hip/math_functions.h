// Part of hip_runtime.h, under the name that some programs include.
#pragma once

#include <hip/hip_runtime.h>
