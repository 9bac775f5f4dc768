"""Finds the OpenCL devices, and chooses those that become HIP devices."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from chipstar.backends.capabilities import Capabilities
from chipstar.backends.errors import BackendError, NoDeviceError
from chipstar.backends.opencl.binding import cl, environment_kept, info, signals_kept
from chipstar.backends.opencl.device import Device, Member, Platform
from chipstar.backends.opencl.driver import platforms_of, provoke_signal_handlers
from chipstar.backends.opencl.probe import read_capabilities, why_unusable
from chipstar.base import cache_files, log
from chipstar.base.settings import Settings

_PREFERENCE = ("gpu", "accel", "cpu")
_POCL = "Portable Computing Language"
_POCL_ROOM_BYTES = 16 << 20


def _room_for_pocl() -> dict[str, str]:
    """PoCL has no devices without a cache, and ends the process if that cannot take a kernel."""
    if "POCL_CACHE_DIR" in os.environ:
        return {}
    home = os.environ.get("HOME")
    base = os.environ.get("XDG_CACHE_HOME") or (home and f"{home}/.cache")
    with suppress(OSError):
        if base:  # without one, PoCL would take a folder that all users share
            usual = Path(base, "pocl", "kcache").absolute()
            nearest = next(folder for folder in (usual, *usual.parents) if folder.exists())
            disk = os.statvfs(nearest)
            writable = nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
            if writable and disk.f_bavail * disk.f_frsize >= _POCL_ROOM_BYTES:
                return {}
    with suppress(OSError):
        return {"POCL_CACHE_DIR": str(cache_files.spare_directory() / "pocl")}
    return {}


class Found(NamedTuple):
    platform_index: int
    device_index: int
    handle: Any
    capabilities: Capabilities
    bundled: bool


class Survey:
    """The devices of the user's drivers and, only once it is needed, of the bundled one."""

    def __init__(self) -> None:
        self.usable: list[Found] = []
        self.skipped: list[tuple[str, str]] = []  # what, and why
        self._platforms: list[Any] = []
        self._tried_bundled = False
        # The loader in pyopencl's wheel also looks for drivers under this variable.
        loader_home = os.path.dirname(cl.__file__)
        with signals_kept(), environment_kept(PYOPENCL_HOME=loader_home, **_room_for_pocl()):
            try:
                platforms = cl.get_platforms()
            except cl.Error:
                platforms = []
            for platform in platforms:
                self._add(platform, bundled=False)

    def add_bundled(self, install: bool) -> None:
        from chipstar.toolchain import bundled_driver  # lazy
        from chipstar.toolchain.errors import ToolchainError  # lazy

        if self._tried_bundled:
            return
        self._tried_bundled = True
        try:
            library = bundled_driver(install)
            if library is None:
                raise BackendError("it is not installed; `chipstar setup` installs it")
            with signals_kept(), environment_kept(**_room_for_pocl()):
                for platform in platforms_of(str(library)):
                    self._add(platform, bundled=True)
        except (ToolchainError, BackendError, OSError) as error:
            self.skipped.append(("the bundled PoCL", str(error)))

    def _add(self, platform: Any, bundled: bool) -> None:
        if platform in self._platforms:
            return
        self._platforms.append(platform)
        number = len(self._platforms) - 1
        # A broken driver may answer anything, and must not take the others with it.
        try:
            devices = platform.get_devices()
            provoke_signal_handlers(platform)
            if not devices:
                self.skipped.append((info(platform, "NAME"), "it has no devices"))
        except Exception as error:
            self.skipped.append((f"platform {number}", str(error)))
            return
        for index, device in enumerate(devices):
            try:
                capabilities = read_capabilities(device)
                if reason := why_unusable(device, capabilities):
                    self.skipped.append((f"{capabilities.name} ({capabilities.platform})", reason))
                else:
                    self.usable.append(Found(number, index, device, capabilities, bundled))
            except Exception as error:
                self.skipped.append((f"platform {number} device {index}", str(error)))

    def _matching(self, chosen: Settings) -> list[Found]:
        """The devices of the best kind among those that the variables allow."""
        wanted = (chosen.platform or ("0" if chosen.device is not None else "")).lower()
        if chosen.platform is None and chosen.device_type:
            wanted = ""
        allowed = [
            found
            for found in self.usable
            if (
                found.platform_index == int(wanted)
                if wanted.isdecimal()
                else wanted in found.capabilities.platform.lower()
            )
            and chosen.device in (None, found.device_index)
            and (
                found.capabilities.platform == _POCL
                if chosen.device_type == "pocl"
                else chosen.device_type in (None, found.capabilities.kind)
            )
        ]
        best = min(
            (found.capabilities.kind for found in allowed), key=_PREFERENCE.index, default=""
        )
        same_kind = [found for found in allowed if found.capabilities.kind == best]
        # One driver can be registered twice; its devices must not appear twice.
        first = {found.capabilities.platform: found.platform_index for found in reversed(same_kind)}
        return [f for f in same_kind if f.platform_index == first[f.capabilities.platform]]

    def choose(self, chosen: Settings, install: bool) -> list[Found]:
        matching = self._matching(chosen)
        explicit = (
            chosen.drivers_chosen
            or chosen.platform
            or chosen.device_type
            or chosen.device is not None
        )
        if matching and (explicit or matching[0].capabilities.kind == "gpu"):
            return matching
        names_pocl = chosen.device_type == "pocl" or not (chosen.platform or "0").isdecimal()
        if chosen.drivers_chosen and not (self.usable or names_pocl):
            cause = "OCL_ICD_VENDORS or OCL_ICD_FILENAMES names the drivers to use"
            self.skipped.append(("the bundled PoCL", cause))
        elif chosen.device_type not in ("gpu", "accel"):
            self.add_bundled(install)
        if not explicit:
            matching = [found for found in self.usable if found.bundled] or matching
        if matching := matching or self._matching(chosen):
            return matching
        present = [
            f"platform {f.platform_index} device {f.device_index} is {f.capabilities.name}"
            f" ({f.capabilities.kind})"
            for f in self.usable
        ]
        present += [f"{what} was skipped: {why}" for what, why in self.skipped]
        problem = (
            "matches CHIP_PLATFORM, CHIP_DEVICE and CHIP_DEVICE_TYPE" if self.usable else "found"
        )
        raise NoDeviceError("; ".join([f"no usable OpenCL device {problem}", *present]))


def _partition(found: Found, parts: int) -> list[tuple[Any, Capabilities]]:
    whole = found.capabilities
    if not 0 < parts <= whole.compute_units:
        raise NoDeviceError(
            f"CHIP_DEVICE_PARTITION={parts}: {whole.name} has {whole.compute_units} compute units"
        )
    equally = [cl.device_partition_property.EQUALLY, whole.compute_units // parts]
    try:
        pieces = found.handle.create_sub_devices(equally)[:parts]
    except cl.Error as error:
        raise NoDeviceError(f"CHIP_DEVICE_PARTITION: cannot split {whole.name}: {error}") from None
    return [
        (piece, whole._replace(compute_units=info(piece, "MAX_COMPUTE_UNITS"))) for piece in pieces
    ]


def _visible(count: int, listed: str | None) -> list[int]:
    """As in HIP, the list ends at the first entry that is not a new device's index."""
    if listed is None:
        return list(range(count))
    indices: list[int] = []
    for entry in map(str.strip, listed.split(",")):
        if not entry.isdecimal() or int(entry) >= count or int(entry) in indices:
            break
        indices.append(int(entry))
    if not indices:
        raise NoDeviceError(f"HIP_VISIBLE_DEVICES={listed} names none of the {count} devices")
    return indices


def _grouped(members: list[Member], groups: list[list[int]]) -> list[list[Member]]:
    """Each group takes the place of the first device in its list."""
    slots = {index: [index] for index in range(len(members))}
    for group in groups:
        if max(group) >= len(members):
            raise NoDeviceError(
                f"CHIP_DEVICE_GROUP: no device {max(group)}: there are {len(members)}"
            )
        slots |= {index: [] for index in group} | {group[0]: group}
    return [[members[index] for index in slot] for slot in slots.values() if slot]


def _with_moving_memory(member: Member) -> Member:
    """Between devices, or the host and one, the driver moves memory to the launch that names it."""
    quirks = tuple(q for q in member.capabilities.quirks if q != "keeps_svm_on_device")
    return member._replace(capabilities=member.capabilities._replace(quirks=quirks))


def open_devices(chosen: Settings, matching: list[Found]) -> list[Device]:
    """HIP's devices, in order. Those of one platform share a context."""
    if changes := chosen.capabilities:
        from chipstar.backends.nogpu.profile import overridden  # lazy

        matching = [f._replace(capabilities=overridden(f.capabilities, changes)) for f in matching]
    forces_barriers = chosen.thread_mapping in ("native", "portable")
    if forces_barriers and any(found.capabilities.platform == _POCL for found in matching):
        # PoCL's usual method repeats loads after a barrier. It reads this at each first launch.
        os.environ.setdefault("POCL_WORK_GROUP_METHOD", "cbs")
    pieces = [
        Member(*piece, whole=found.handle.int_ptr)
        for found in matching
        for piece in (
            [(found.handle, found.capabilities)]
            if chosen.partitions in (None, 1)
            else _partition(found, chosen.partitions or 0)
        )
    ]
    visible = [pieces[index] for index in _visible(len(pieces), chosen.visible_devices)]
    if len(visible) > 1 or chosen.svm_grain in ("coarse", "coarse-pinned"):
        visible = list(map(_with_moving_memory, visible))
    platforms: dict[int, Platform] = {}
    devices: list[Device] = []
    for members in _grouped(visible, chosen.groups):
        handle = info(members[0].handle, "PLATFORM")
        device = platforms.setdefault(handle.int_ptr, Platform(handle, chosen)).add(members)
        record = device.capabilities
        log.info(f"device {len(devices)} is {record.name} ({record.platform})")
        devices.append(device)
    return devices
