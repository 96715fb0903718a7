"""DINOv2, a general image network, on the whole head. It knows hair and light better than faces."""

from pathlib import Path

import torch
from torch import Tensor
from torchvision.transforms.functional import normalize
from transformers import Dinov2Model
from transformers.utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD, logging

from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import quick_dtype

SIZE = 112
LANDMARKS = [(43.0, 54.0), (68.0, 54.0), (55.5, 68.0), (45.0, 81.0), (66.0, 81.0)]


def load_dinov2(folder: Path, device: torch.device, dtype: torch.dtype | None = None) -> EmbeddingNetwork:
    dtype = dtype or quick_dtype(device)
    logging.disable_progress_bar()
    network = Dinov2Model.from_pretrained(folder, local_files_only=True, use_safetensors=True).to(device).eval()

    def embed(chips: Tensor) -> Tensor:
        pixels = normalize(chips / 255, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            return network(pixel_values=pixels).pooler_output.float()

    return EmbeddingNetwork(SIZE, LANDMARKS, embed)
