"""Run unmodified HIP programs on OpenCL devices."""
