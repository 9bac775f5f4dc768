"""HIP's semantics, as objects that raise HipError."""
