"""Device backends: what the runtime needs from a driver, without HIP semantics."""
