// Part of hip_cooperative_groups.h, under the name that some programs include.
#pragma once

#include <hip/hip_cooperative_groups.h>
