"""The ways in which the pipeline refuses a module."""


class SpirvError(Exception):
    """A module cannot be used. The message is one line that names the cause."""


class InvalidModuleError(SpirvError):
    """The bytes are not well-formed SPIR-V."""


class UnsupportedError(SpirvError):
    """The module is well formed, but cannot be made right on the target."""


class StageError(SpirvError):
    """A stage of the pipeline failed. `stage_input` is the module that the stage was given."""

    def __init__(self, stage: str, kernel: str, cause: Exception, stage_input: bytes) -> None:
        super().__init__(f"kernel {kernel}: stage '{stage}' failed: {cause}")
        self.stage = stage
        self.cause = cause
        self.stage_input = stage_input
