import pytest
import torch

from facenamer.faces.runtime import true_float32

cudnn = torch.backends.cudnn


def test_tf32_is_off_inside_and_as_it_was_after():
    with true_float32():
        assert not cudnn.allow_tf32
    assert cudnn.allow_tf32


@pytest.mark.skipif(not hasattr(cudnn, "conv"), reason="this torch has only the older flag")
@pytest.mark.parametrize("precision", ["ieee", "tf32"])
@pytest.mark.parametrize("holder", ["conv", "rnn"])
def test_a_caller_may_have_set_fp32_precision(request, holder, precision):
    request.addfinalizer(lambda: setattr(getattr(cudnn, holder), "fp32_precision", "tf32"))
    getattr(cudnn, holder).fp32_precision = precision
    with true_float32():
        assert cudnn.conv.fp32_precision == "ieee"
    assert getattr(cudnn, holder).fp32_precision == precision
