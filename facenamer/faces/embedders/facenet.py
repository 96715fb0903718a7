"""FaceNet: facenet-pytorch's InceptionResnetV1."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

import torch
from torch import Tensor
from torch.nn.utils import fuse_conv_bn_eval

from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import quick_dtype
from facenamer.faces.weights import packaged_file

SIZE = 160
# The network takes MTCNN's box with a small margin, in which a frontal face's landmarks fall about here.
LANDMARKS = [(50.5, 64.0), (109.5, 64.0), (80.0, 93.0), (56.0, 122.0), (104.0, 122.0)]


def load_facenet(path: Path, device: torch.device, dtype: torch.dtype | None = None) -> EmbeddingNetwork:
    dtype = dtype or quick_dtype(device)
    state = torch.load(path, "cpu", weights_only=True)
    network_class = _network_class()
    with torch.device("meta"):  # spares filling 24 million weights at random
        network = network_class().eval()
    network.load_state_dict({key: value for key, value in state.items() if not key.startswith("logits.")}, assign=True)
    for layer in list(network.modules()):
        if hasattr(layer, "bn"):
            layer.conv = fuse_conv_bn_eval(layer.conv, layer.bn)
            layer.bn = torch.nn.Identity()
    network.to(device, dtype, memory_format=torch.channels_last)
    network.last_linear.float()
    network.last_bn.float()
    network.avgpool_1a.register_forward_hook(lambda module, inputs, pooled: pooled.float())

    def embed(chips: Tensor) -> Tensor:
        return network((chips - 127.5).mul_(1 / 128).to(dtype, memory_format=torch.channels_last))

    return EmbeddingNetwork(SIZE, LANDMARKS, embed)


def _network_class() -> type:
    """Imported past facenet-pytorch's own `__init__`, which brings in torchvision and so takes as long as torch."""
    models = ModuleType("facenet_pytorch_models")
    models.__path__ = [str(packaged_file("facenet_pytorch", "models"))]
    sys.modules.setdefault(models.__name__, models)
    return importlib.import_module(f"{models.__name__}.inception_resnet_v1").InceptionResnetV1
