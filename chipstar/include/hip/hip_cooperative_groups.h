// Cooperative groups: the grid, blocks, tiles of up to a warp, and sets of lanes.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __HIP__
#pragma clang system_header

#include <hip/detail/group_collectives.h>
#include <hip/detail/group_types.h>
#endif
