"""What the pipeline tells the runtime: a module's contents, and how to launch a built kernel.

Everything here is plain data that survives JSON, so a cache hit needs none of the passes.
"""

import struct
import zlib
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Literal

from chipstar.spirv.checks.layout import CheckPlan
from chipstar.spirv.target import Dim3

# Grid x, y, z; block x, y, z; bytes of dynamic shared memory; padding.
LAUNCH_HEADER = struct.Struct("<7I4x")

# The start of the REPORT buffer: a Fault (0 for none); block x, y, z; thread x, y, z; line_key.
FAULT_RECORD = struct.Struct("<8I")


def line_key(line: str) -> int:
    """Stands for a source line in any kernel of any module. It is 0 for none."""
    return zlib.crc32(line.encode())


class Service(IntEnum):
    """Device buffers that the runtime provides to the kernels that ask for them."""

    REPORT = 0  # FAULT_RECORD, then the device library's printf and assert records
    HEAP = 1  # device malloc
    GRID_SYNC = 2  # 64 bytes, zeroed before a cooperative launch; null in any other launch
    # Only checked kernels have these.
    CHECK = 3  # see checks/layout.py
    HEAP_IF_ANY = 4  # null until some kernel has needed the heap


class Fault(IntEnum):
    """Why a kernel stopped early. The first fault is kept."""

    TRAP = 1
    ASSERT = 2
    ABORT = 3
    STACK_OVERFLOW = 4
    BAD_FUNCTION_POINTER = 5
    NOT_COOPERATIVE = 6


@dataclass(frozen=True)
class Parameter:
    """A kernel parameter, naturally aligned at `offset` among the kernel's parameters."""

    name: str
    kind: Literal["pointer", "integer", "float", "aggregate"]
    offset: int
    size: int
    alignment: int


@dataclass(frozen=True)
class KernelInfo:
    name: str
    parameters: tuple[Parameter, ...]
    launch_bounds: int | None
    annotations: tuple[str, ...]

    @property
    def header_offset(self) -> int:
        """Where LAUNCH_HEADER follows the parameters in the argument block."""
        end = max((p.offset + p.size for p in self.parameters), default=0)
        return -(-end // 8) * 8

    @property
    def block_bytes(self) -> int:
        """The size of the argument block: the parameters, then LAUNCH_HEADER."""
        return self.header_offset + LAUNCH_HEADER.size


@dataclass(frozen=True)
class VariableInfo:
    """A device variable's place in the module's data."""

    offset: int
    size: int


@dataclass(frozen=True)
class ModuleInfo:
    """A module's kernels and variables. All variables share one allocation: the module's data."""

    kernels: dict[str, KernelInfo]
    variables: dict[str, VariableInfo]
    data_bytes: int
    data_alignment: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "ModuleInfo":
        kernels = {
            name: KernelInfo(
                name,
                tuple(Parameter(**parameter) for parameter in kernel["parameters"]),
                kernel["launch_bounds"],
                tuple(kernel["annotations"]),
            )
            for name, kernel in fields["kernels"].items()
        }
        variables = {name: VariableInfo(**place) for name, place in fields["variables"].items()}
        return ModuleInfo(kernels, variables, fields["data_bytes"], fields["data_alignment"])


@dataclass(frozen=True)
class InitialData:
    """The module's data at load: `image`, then zeros up to `ModuleInfo.data_bytes`.

    The 64-bit value at each offset in `relocations` needs the data's device address added.
    """

    image: bytes
    relocations: tuple[int, ...]


@dataclass(frozen=True)
class Slot:
    """One argument of the built kernel.

    pointer: the device address at `offset` in the argument block
    value:   `size` bytes at `offset` in the argument block, by value
    spill:   the address of a device copy of the whole argument block, private to the launch
    shared:  local memory of the launch's dynamic size (at least one byte)
    data:    the address of the module's data
    service: the address of the buffer `Service(offset)`
    scratch: the address of `size` bytes per work-item, unshared with concurrent launches
    """

    kind: Literal["pointer", "value", "spill", "shared", "data", "service", "scratch"]
    offset: int = 0
    size: int = 0


@dataclass(frozen=True)
class LaunchPlan:
    entry_point: str
    slots: tuple[Slot, ...]
    # One work-group of this shape runs each block, unless `max_work_items` is set.
    work_group: Dim3
    # If not 0: a one-dimensional launch of at most this many work-items shares out the blocks.
    max_work_items: int
    static_shared_bytes: int
    private_bytes: int
    # The kernel may reach allocations that are not among its slots.
    indirect_access: bool
    build_options: tuple[str, ...]
    # The "file:line" of each place at which the kernel can fault, as far as they are known.
    fault_lines: tuple[str, ...] = ()
    checks: CheckPlan | None = None
    # The variant that names the exact block would run faster, as the driver's own work-groups.
    left_to_driver: bool = False

    def global_size(self, grid: Dim3) -> Dim3:
        if self.max_work_items:
            return (min(grid[0] * grid[1] * grid[2], self.max_work_items), 1, 1)
        x, y, z = self.work_group
        return (grid[0] * x, grid[1] * y, grid[2] * z)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "LaunchPlan":
        sequences: dict[str, Any] = {
            "slots": tuple(Slot(**slot) for slot in fields["slots"]),
            "work_group": tuple(fields["work_group"]),
            "build_options": tuple(fields["build_options"]),
            "fault_lines": tuple(fields["fault_lines"]),
            "checks": fields["checks"] and CheckPlan.from_json(fields["checks"]),
        }
        return LaunchPlan(**(fields | sequences))


@dataclass(frozen=True)
class Program:
    """One kernel, ready for the driver: SPIR-V or UTF-8 OpenCL C, as the target asked."""

    code: bytes
    plan: LaunchPlan
