// The shape of a grid or a block. Valid as C, and in hiprtc without the host API.
#pragma once

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  // Being constexpr makes it callable from device code too.
  constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_) {}
#endif
} dim3;
