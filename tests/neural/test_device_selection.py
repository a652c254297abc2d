import planted
import pytest
import torch

from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.neural import device
from hybridvec_nb.runtime.device_setting import get_device_setting, should_use_gpu

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def unsupported_gpu(monkeypatch):
    """A GPU that PyTorch reports as available, and on which every kernel fails."""
    create_ones = torch.ones

    def fail_off_cpu(*shape, device):
        if device != "cpu":
            raise RuntimeError(NO_KERNEL)
        return create_ones(*shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail_off_cpu)
    for function in (device._probe_device, device._select_automatically):
        function.cache_clear()
    yield
    for function in (device._probe_device, device._select_automatically):
        function.cache_clear()


def test_auto_skips_gpu_without_kernels(unsupported_gpu, monkeypatch, heard):
    monkeypatch.delenv("HYBRIDVEC_DEVICE", raising=False)
    assert device.select_device().type == "cpu"
    assert NO_KERNEL in heard[0]


@pytest.mark.parametrize("name", ["cuda", "mps"])
def test_unusable_explicit_device_raises(unsupported_gpu, monkeypatch, name):
    monkeypatch.setenv("HYBRIDVEC_DEVICE", name)
    with pytest.raises(Unavailable, match=f'device = "{name}".*no kernel image'):
        device.select_device()


def test_build_checks_explicit_device_first(unsupported_gpu):
    with pytest.raises(Unavailable, match='device = "cuda"'):
        planted.build(None, planted.GLOSSARY, device="cuda")


def test_unknown_device_raises(monkeypatch):
    monkeypatch.setenv("HYBRIDVEC_DEVICE", "gpu")
    with pytest.raises(InputError, match="auto, cpu, cuda, mps, got 'gpu'"):
        get_device_setting()


@pytest.mark.parametrize(
    ("name", "has_driver", "expected"),
    [
        ("auto", True, [False, True]),
        ("auto", False, [False, False]),
        ("cpu", True, [False, False]),
        ("cuda", True, [True, True]),
    ],
)
def test_gpu_use_for_small_and_bulk_jobs(monkeypatch, name, has_driver, expected):
    monkeypatch.setenv("HYBRIDVEC_DEVICE", name)
    monkeypatch.setattr("shutil.which", lambda program: program if has_driver else None)
    assert [should_use_gpu(is_bulk_job) for is_bulk_job in (False, True)] == expected
