"""Any ArcFace-style ONNX file: an aligned RGB face in -1..1 goes in, and one vector comes out."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from facenamer.errors import InputError
from facenamer.faces.onnx_network import OnnxNetwork, read_model
from facenamer.faces.protocols import EmbeddingNetwork

SIZE = 112
LANDMARKS = [(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)]  # ArcFace's, at that size


def load_onnx(path: Path, device: torch.device) -> EmbeddingNetwork:
    model = read_model(path)
    network = OnnxNetwork(model, device)
    shape = network.input_shape
    channels_last = shape[3:] == [3]
    sides = shape[1:3] if channels_last else shape[2:]
    if len(shape) != 4 or not (channels_last or shape[1] == 3) or sides[0] != sides[1]:
        raise InputError(f"{path}: takes input {shape}, not square colour faces such as [N, 3, 112, 112]")
    size = sides[0] or SIZE
    # Files converted from MXNet, such as the ONNX zoo's ArcFace and OpenCV's SFace, scale the pixels themselves.
    opening = [node.op_type for node in model.graph.node if node.op_type not in ("Identity", "Constant", "Transpose")]
    scales_itself = opening[:2] in (["Sub", "Mul"], ["Sub", "Div"])

    def embed(chips: Tensor) -> Tensor:
        chips = chips if scales_itself else chips / 127.5 - 1
        chips = chips.permute(0, 2, 3, 1) if channels_last else chips
        rows = shape[0] or len(chips)  # a file may fix its batch
        padded = functional.pad(chips, (0, 0) * 3 + (0, -len(chips) % rows))
        vectors = torch.cat([next(iter(network(batch).values())) for batch in padded.split(rows)])
        return functional.normalize(vectors[: len(chips)].flatten(1))

    embed(torch.zeros(1, 3, size, size, device=device))  # a file that cannot run fails now, and not in a worker
    scale = size / SIZE
    return EmbeddingNetwork(size, [((x + 0.5) * scale - 0.5, (y + 0.5) * scale - 0.5) for x, y in LANDMARKS], embed)
