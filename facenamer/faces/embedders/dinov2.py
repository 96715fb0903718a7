"""DINOv2, a general image network, on the whole head. It knows hair and light better than faces."""

from pathlib import Path

import torch
from torch import Tensor
from transformers import Dinov2Model
from transformers.utils import logging

from facenamer.faces.alignment import template
from facenamer.faces.embedders import Embedder

SIZE = 112
LANDMARKS = [(43.0, 54.0), (68.0, 54.0), (55.5, 68.0), (45.0, 81.0), (66.0, 81.0)]
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def load(folder: Path, device: torch.device, dtype: torch.dtype) -> Embedder:
    logging.disable_progress_bar()
    network = Dinov2Model.from_pretrained(folder, local_files_only=True, use_safetensors=True).to(device).eval()
    mean, spread = (255 * torch.tensor(rgb, device=device)[:, None, None] for rgb in (IMAGENET_MEAN, IMAGENET_SPREAD))

    def embed(chips: Tensor) -> Tensor:
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            return network(pixel_values=(chips - mean) / spread).pooler_output.float()

    return Embedder(SIZE, template(LANDMARKS, SIZE), network.config.hidden_size, embed)
