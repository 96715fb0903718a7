import pytest
import torch

from facenamer.errors import InputError
from facenamer.support.device import pick_device


@pytest.fixture
def gpu_too_old(monkeypatch):
    """Torch says that it is available, and has no code for it."""
    ones = torch.ones

    def ones_on_the_cpu_only(*shape, device):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nFor debugging")
        return ones(*shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", ones_on_the_cpu_only)
    pick_device.cache_clear()
    yield
    pick_device.cache_clear()


def test_auto_passes_over_a_gpu_that_cannot_run_and_says_so_once(gpu_too_old, caplog):
    assert pick_device("auto") == pick_device("auto") == torch.device("cpu")
    assert ["no kernel image" in record.message for record in caplog.records] == [True]


@pytest.mark.parametrize(("name", "cause"), [("cuda", "no kernel image"), ("mps", "no such device")])
def test_a_device_that_is_asked_for_and_cannot_run_gets_one_line(gpu_too_old, name, cause):
    with pytest.raises(InputError, match=f"^device={name}: .*{cause}.*$"):
        pick_device(name)
