"""HIP's calls, types and constants, with the conventions of AMD's hip-python.

A call returns a tuple: the status, then its outputs. The modules in this package hold the
implementations, which raise instead; C programs start by importing them, so this one stays light.
"""


def __getattr__(name: str) -> object:
    if not name.startswith(("hip", "HIP", "dim3", "DeviceArray", "Pointer", "texture", "surface")):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from chipstar.python import namespaces

    return globals().setdefault(name, namespaces.HIP.find(name))


def __dir__() -> list[str]:
    from chipstar.python import namespaces

    return namespaces.HIP.names()
