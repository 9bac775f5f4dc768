/* Programs include this name for types that driver_types.h defines. */
#pragma once
#include <hip/driver_types.h>
