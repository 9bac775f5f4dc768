// Part of driver_types.h, under the name that some programs include.
#pragma once

#include <hip/driver_types.h>
