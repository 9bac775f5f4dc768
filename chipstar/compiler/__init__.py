"""From HIP source to code objects and executables: hipcc, hiprtc and their toolchain."""
