// Clang's header declares __bf16 vectors under __SSE2__, and the device half has no such type.
#ifdef __HIP_DEVICE_COMPILE__
#pragma push_macro("__SSE2__")
#undef __SSE2__
#include_next <emmintrin.h>
#pragma pop_macro("__SSE2__")
#else
#include_next <emmintrin.h>
#endif
