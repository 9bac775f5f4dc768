"""What every pass is given."""

from dataclasses import dataclass, field

from chipstar.spirv.checks.catalogue import Catalogue
from chipstar.spirv.ir.values import Module
from chipstar.spirv.plan import LAUNCH_HEADER, Slot
from chipstar.spirv.target import Target, Variant


@dataclass
class Compilation:
    """One kernel on its way to one target. Passes change `module` and fill in the launch plan."""

    module: Module
    target: Target
    variant: Variant
    argument_bytes: int = LAUNCH_HEADER.size
    arguments_spilled: bool = False
    indirect_access: bool = False
    static_shared_bytes: int = 0
    private_bytes: int = 0
    max_work_items: int = 0
    left_to_driver: bool = False
    fault_lines: tuple[str, ...] = ()
    slots: list[Slot] = field(default_factory=list)
    catalogue: Catalogue = field(default_factory=Catalogue)
