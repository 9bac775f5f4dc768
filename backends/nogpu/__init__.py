"""A backend without a driver. Memory and queues work, and kernels are listed but do not run."""
