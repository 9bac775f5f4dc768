"""HIP's binary interface: its description, the C library, and that library's Python side."""
