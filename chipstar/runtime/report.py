"""What `chipstar info` shows."""

import dataclasses
from typing import Any

from chipstar.backends.capabilities import Capabilities, strategy_for, target_for
from chipstar.backends.errors import BackendError
from chipstar.runtime.errors import as_hip_error
from chipstar.settings import SettingError, settings

REPORT_VERSION = 1


def _describe(index: int, capabilities: Capabilities) -> dict[str, Any]:
    return {
        "index": index,
        "name": capabilities.name,
        "strategy": strategy_for(capabilities, settings()),
        "capabilities": capabilities._asdict(),
        "target": dataclasses.asdict(target_for(capabilities, settings())),
    }


def describe_devices() -> dict[str, Any]:
    """The devices that a program would get, and why others are left out. Installs nothing."""
    from chipstar.backends.opencl.discovery import Survey, open_devices

    try:
        chosen = settings()
    except SettingError as error:
        raise as_hip_error(error) from None
    survey = Survey()
    report: dict[str, Any] = {"version": REPORT_VERSION, "devices": []}
    matching = []
    try:
        matching = survey.choose(chosen, install=False)
        opened = open_devices(chosen, matching)
        report["devices"] = [_describe(i, device.capabilities) for i, device in enumerate(opened)]
    except BackendError as error:
        report["problem"] = str(error)
    report["skipped"] = [{"name": name, "reason": reason} for name, reason in survey.skipped] + [
        {
            "name": f"{found.capabilities.name} ({found.capabilities.platform})",
            "reason": "not chosen; to use it, set"
            f" CHIP_PLATFORM={found.platform_index} CHIP_DEVICE={found.device_index}",
        }
        for found in survey.usable
        if found not in matching
    ]
    return report
