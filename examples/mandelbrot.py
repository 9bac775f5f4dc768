"""Draws the Mandelbrot set with a kernel, and checks it against numpy."""

import sys

import numpy as np

import chipstar

SOURCE = """
__global__ void escape(const float2 *points, int *steps, int n, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, step = 0;
  if (i >= n) return;
  for (float2 z = {0, 0}; step < limit && z.x * z.x + z.y * z.y <= 4; step++)
    z = make_float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + points[i];
  steps[i] = step;
}
"""
SHADES = " .,:;-=+*#%@"
LIMIT = len(SHADES) - 1

points = (np.linspace(-2.1, 0.8, 78) + 1j * np.linspace(-1.2, 1.2, 25)[:, None]).astype("c8")
steps = chipstar.empty(points.shape, "i4")
# Without fused multiply-adds, the kernel rounds exactly as numpy does.
escape = chipstar.compile(SOURCE, options=["-ffp-contract=off"]).kernel("escape")
escape(-(-points.size // 256), 256, (chipstar.asarray(points), steps, points.size, LIMIT))
picture = steps.get()
print("\n".join("".join(SHADES[step] for step in row) for row in picture))

x, y, expected = np.zeros((3, *points.shape), "f4")
for _ in range(LIMIT):
    inside = x * x + y * y <= 4
    expected += inside
    x, y = np.where(inside, [x * x - y * y + points.real, 2 * x * y + points.imag], [x, y])
wrong = np.count_nonzero(picture != expected)
print(f"{points.size} points: {wrong} wrong")
sys.exit(1 if wrong else 0)
