"""The `device` setting of this process, readable without importing PyTorch."""

import os
import shutil
from contextlib import AbstractContextManager
from typing import Literal, cast, get_args

from hybridvec_nb.errors import InputError
from hybridvec_nb.runtime.environment import environment

DeviceName = Literal["auto", "cpu", "cuda", "mps"]
DEVICE_VARIABLE = "HYBRIDVEC_DEVICE"


def _check_device_name(name: str, parameter: str) -> DeviceName:
    if name not in get_args(DeviceName):
        choices = ", ".join(get_args(DeviceName))
        raise InputError(f"{parameter} must be one of {choices}, got {name!r}.")
    return cast(DeviceName, name)


def get_device_setting() -> DeviceName:
    """The value of HYBRIDVEC_DEVICE, which a study's `device` sets while it runs; else `auto`."""
    return _check_device_name(os.environ.get(DEVICE_VARIABLE) or "auto", DEVICE_VARIABLE)


def use_device(name: str | None) -> AbstractContextManager[None]:
    """Set the `device` setting for a block. None keeps the present one."""
    name = get_device_setting() if name is None else _check_device_name(name, "device")
    return environment(**{DEVICE_VARIABLE: name})


def should_use_gpu(is_bulk_job: bool) -> bool:
    """Whether a transformer encoder runs through PyTorch, for the sake of a GPU.

    Under `auto`, only a bulk job on a machine with an NVIDIA driver repays importing PyTorch.
    """
    name = get_device_setting()
    if name == "auto":
        return is_bulk_job and shutil.which("nvidia-smi") is not None
    return name != "cpu"
