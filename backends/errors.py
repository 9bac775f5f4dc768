"""The ways in which a backend fails. Each message is one line that names the cause."""


class BackendError(Exception):
    """The driver refused an operation."""


class NoDeviceError(BackendError):
    """No device matches the user's choice."""


class UnavailableError(BackendError):
    """The device lacks a feature that was asked for."""


class OutOfMemoryError(BackendError):
    pass


class OutOfResourcesError(BackendError):
    """A launch needs more registers, threads or shared memory than the device has."""


class PointerRefusedError(BackendError):
    """The driver does not take one of a launch's addresses as a pointer argument."""


class BuildError(BackendError):
    def __init__(self, message: str, log: str) -> None:
        super().__init__(message)
        self.log = log
