"""What a module holds, found without translating any function."""

from math import prod

from chipstar.spirv import binary
from chipstar.spirv.plan import InitialData, KernelInfo, ModuleInfo
from chipstar.spirv.reader.data import data_layout, wrapped_kernel
from chipstar.spirv.reader.index import ModuleIndex, index_module, reading
from chipstar.spirv.reader.signatures import lay_out, read_arguments

_LAUNCH_BOUNDS = "chip.launch_bounds="


def _describe_kernel(index: ModuleIndex, name: str, entry_point: int) -> KernelInfo:
    body = wrapped_kernel(index, entry_point)
    annotations = dict.fromkeys(
        binary.decode_string(words)[0]
        for id in (entry_point, body)
        for words in index.decorations.get(id, {}).get("UserSemantic", ())
    )
    bounds = [
        int(text.removeprefix(_LAUNCH_BOUNDS).split(",")[0])
        for text in annotations
        if text.startswith(_LAUNCH_BOUNDS)
    ]
    if entry_point in index.required_sizes:
        bounds.append(prod(index.required_sizes[entry_point]))
    parameters = lay_out(list(read_arguments(index, body, is_kernel=True).values()))
    return KernelInfo(name, parameters, min(filter(None, bounds), default=None), tuple(annotations))


def describe(module: bytes, red_zones: bool = False) -> ModuleInfo:
    """With `red_zones`, for checked kernels, even variables without a name are listed."""
    index = index_module(module)
    with reading():
        layout = data_layout(index, red_zones)
        kernels = {
            name: _describe_kernel(index, name, id) for name, id in index.entry_points.items()
        }
        variables = {
            index.name(id) or f".{id}": place
            for id, place in layout.places.items()
            if index.name(id) or red_zones
        }
    return ModuleInfo(kernels, variables, layout.size, layout.alignment)


def initial_data(module: bytes, red_zones: bool = False) -> InitialData:
    with reading():
        return data_layout(index_module(module), red_zones).initial_data()
