"""What every pass is given."""

from dataclasses import dataclass, field

from chipstar.spirv.check_catalogue import Catalogue
from chipstar.spirv.ir.values import Module, SharedVariable
from chipstar.spirv.plan import LAUNCH_HEADER, Slot
from chipstar.spirv.premises import Premises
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
    uses_lanes: bool = False
    emulates_doubles: bool = False
    static_shared_bytes: int = 0
    # Shared variables that are the pipeline's, and so do not count against the program's limit.
    own_shared: set[SharedVariable] = field(default_factory=set)
    added_shared_bytes: int = 0
    private_bytes: int = 0
    max_work_items: int = 0
    subgroup_size: int = 0
    waits_for_blocks: bool = False
    polled: tuple[int, ...] = ()
    wants_block: bool = False
    fault_lines: tuple[str, ...] = ()
    slots: tuple[Slot, ...] = ()
    # Under CHIP_CHECK: whether threads keep a table of the variables whose addresses escape.
    lists_variables: bool = False
    catalogue: Catalogue = field(default_factory=Catalogue)
    premises: Premises = field(init=False)

    def __post_init__(self) -> None:
        self.premises = Premises(self.variant.denied)
