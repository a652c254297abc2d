"""The device on which PyTorch computes, and at which precision."""

import functools
import warnings

import torch

from hybridvec_nb import notes
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.runtime.device_setting import get_device_setting
from hybridvec_nb.threads import thread_count


@functools.cache
def _probe_device(name: str) -> str:
    """Run one kernel on the device. Returns why that failed, or "" if it ran."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the error below states the same cause
            (torch.ones(2, device=name) + 1).sum().item()
    except (RuntimeError, AssertionError) as error:  # a CPU-only build raises AssertionError
        return str(error).strip().partition("\n")[0]
    return ""


@functools.cache
def _select_automatically() -> str:
    if not torch.cuda.is_available():
        return "cpu"
    # `is_available` is also true for a GPU that this build of PyTorch has no kernels for.
    if cause := _probe_device("cuda"):
        notes.say(f"Using the CPU, as PyTorch can't run on this GPU: {cause}", warning=True)
        return "cpu"
    return "cuda"


def select_device() -> torch.device:
    """The device that the `device` setting names. Also applies the thread limit to PyTorch.

    Raises `Unavailable` if the setting names a device on which PyTorch can't run.
    """
    if torch.get_num_threads() != thread_count():
        torch.set_num_threads(thread_count())
    name: str = get_device_setting()
    if name == "auto":
        name = _select_automatically()
    elif cause := _probe_device(name):
        raise Unavailable(f'device = "{name}" can\'t be used ({cause}). Set it to "auto" or "cpu".')
    return torch.device(name)


def has_bfloat16() -> bool:
    """Whether the device has bfloat16 in hardware. Emulated, it is slower than float32."""
    match select_device().type:
        case "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            return torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return False
