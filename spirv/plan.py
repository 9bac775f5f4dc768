"""What the pipeline tells the runtime: a module's contents, and how to launch a built kernel.

Everything here is plain data that survives JSON, so a cache hit needs none of the passes.
"""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Literal

from chipstar.spirv.check_plan import CheckPlan
from chipstar.spirv.premises import Expression, restored
from chipstar.spirv.target import Dim3

# Grid x, y, z; block x, y, z; bytes of dynamic shared memory; padding.
LAUNCH_HEADER = struct.Struct("<7I4x")

FRAME_ALIGNMENT = 256
# A constant that is passed by value is padded and aligned to this.
CONSTANT_WORD = 8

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
    CHECK = 3  # see check_plan.py
    HEAP_IF_ANY = 4  # null until some kernel has needed the heap


class Fault(IntEnum):
    """Why a kernel stopped early. The first fault is kept."""

    TRAP = 1
    ASSERT = 2
    ABORT = 3
    STACK_OVERFLOW = 4
    BAD_FUNCTION_POINTER = 5
    NOT_COOPERATIVE = 6
    ALLOCA_OVERFLOW = 7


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "KernelInfo":
        parameters = tuple(Parameter(**parameter) for parameter in fields["parameters"])
        annotations = tuple(fields["annotations"])
        return KernelInfo(fields["name"], parameters, fields["launch_bounds"], annotations)


@dataclass(frozen=True)
class VariableInfo:
    """A device variable's place in the module's data."""

    offset: int
    size: int


class Kernels(Mapping[str, KernelInfo]):
    """A module may have thousands, so each is described when it is first asked for."""

    def __init__(self, names: Iterable[str], describe: Callable[[str], KernelInfo]) -> None:
        self._known: dict[str, KernelInfo | None] = dict.fromkeys(names)
        self._describe = describe

    def __getitem__(self, name: str) -> KernelInfo:
        info = self._known[name] = self._known[name] or self._describe(name)
        return info

    def __contains__(self, name: object) -> bool:
        return name in self._known

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)


@dataclass(frozen=True)
class ModuleInfo:
    """A module's kernels and variables. All variables share one allocation: the module's data."""

    kernels: Mapping[str, KernelInfo]
    variables: dict[str, VariableInfo]
    data_bytes: int
    data_alignment: int

    def to_json(self) -> dict[str, Any]:
        """Of the kernels it has only the names."""
        variables = {name: asdict(place) for name, place in self.variables.items()}
        return vars(self) | {"kernels": list(self.kernels), "variables": variables}

    @staticmethod
    def from_json(fields: dict[str, Any], describe: Callable[[str], KernelInfo]) -> "ModuleInfo":
        kernels = Kernels(fields["kernels"], describe)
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
    null:    a null pointer
    value:   `size` bytes at `offset` in the argument block, by value
    spill:   the address of a device copy of the whole argument block, private to the launch
    shared:  local memory of the launch's dynamic size (at least one byte)
    data:    the address of the module's data
    constant: the variable of `size` bytes at `offset` in that data, by value
    service: the address of the buffer `Service(offset)`
    scratch: the address of `size` bytes per work-item, unshared with concurrent launches
    frames:  likewise FRAME_ALIGNMENT bytes that are zero at first, then `size` bytes for each
             resident block; if `offset` is 1, its dynamic shared memory too
    """

    kind: Literal[
        "pointer",
        "null",
        "value",
        "spill",
        "shared",
        "data",
        "constant",
        "service",
        "scratch",
        "frames",
    ]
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
    # The kernel has shuffles, votes or other operations of a warp.
    uses_lanes: bool = False
    checks: CheckPlan | None = None
    # If set, there is no program: the variant that names the block's shape should be built.
    wants_block: bool = False
    # The conditions that a launch must meet, by name. See premises.py.
    premises: tuple[tuple[str, Expression], ...] = ()
    # What emulated warps need, besides the program's own `static_shared_bytes`.
    added_shared_bytes: int = 0
    emulates_doubles: bool = False
    # If not 0, the program is right only if its subgroups have this size.
    subgroup_size: int = 0
    # Dynamic shared memory is aligned as declared only in a variant with a `shared_array`.
    needs_shared_array: bool = False
    # Its work-groups may wait for each other. Not known under PTX, which has no need of it.
    waits_for_blocks: bool = False
    # The offsets of the pointers among the arguments through which a loop may await a write.
    polled: tuple[int, ...] = ()
    # The slots with addresses are integers of 64 bits, of which the driver knows nothing.
    plain_addresses: bool = False

    @property
    def takes_dynamic_shared(self) -> bool:
        return any(s.kind == "shared" or (s.kind == "frames" and s.offset) for s in self.slots)

    @property
    def takes_constants(self) -> bool:
        return any(slot.kind == "constant" for slot in self.slots)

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
            "polled": tuple(fields["polled"]),
            "premises": tuple((name, restored(test)) for name, test in fields["premises"]),
            "checks": fields["checks"] and CheckPlan.from_json(fields["checks"]),
        }
        return LaunchPlan(**(fields | sequences))


@dataclass(frozen=True)
class Program:
    """One kernel, ready for the driver: SPIR-V or UTF-8 OpenCL C, as the target asked."""

    code: bytes
    plan: LaunchPlan
