"""The detector and embedder on their device, loaded once for all the videos of a run."""

from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from facenamer.extraction.recipe import Recipe
from facenamer.faces.alignment import chip_placement
from facenamer.faces.crops import warp
from facenamer.faces.runtime import CPU_CHIPS, Batcher, in_few_shapes, keep_freed_memory, upload
from facenamer.footage import Floats, Footage
from facenamer.support.device import pick_device

_loaded: dict[tuple[str, torch.device], "Networks"] = {}  # the latest only


def load_networks(recipe: Recipe, device_name: str) -> "Networks":
    device = pick_device(device_name)
    if device.type == "cuda":
        device = torch.device("cuda", torch.cuda.current_device())  # a new thread would start on the first GPU
    networks = _loaded.get((recipe.key(), device))
    if networks is None:
        _loaded.clear()
        networks = _loaded[recipe.key(), device] = Networks(recipe, device)
    return networks


class Networks:
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        keep_freed_memory()
        self.device = device
        self.detector = recipe.detector.load(device)
        self.embedder = recipe.embedder.load(device)
        self.in_patch_batches = Batcher(device, on_cpu=32, on_gpu=2048)
        self._in_cutting_batches = Batcher(device, on_cpu=2, on_gpu=256)
        self._in_chip_batches = Batcher(device, on_cpu=CPU_CHIPS, on_gpu=256)

    def cut_chips(self, pictures: Tensor, frame: Tensor, box: Floats, landmarks: Floats) -> Tensor:
        """One or more faces as the embedder takes them, in uint8 [face, rgb, size, size]."""
        size = self.embedder.size

        def cut(frame: Tensor, to_picture: Tensor) -> Tensor:
            return warp(pictures, frame, to_picture, size).round_().byte()

        to_picture = upload(chip_placement(self.embedder, box, landmarks), self.device)
        return torch.cat(self._in_cutting_batches(cut, frame, to_picture))

    def blank_chips(self, count: int) -> Tensor:
        return torch.zeros(count, 3, self.embedder.size, self.embedder.size, dtype=torch.uint8, device=self.device)

    def embed(self, chips: Tensor) -> Floats:
        """[face, dim]"""
        if not len(chips):
            return self._no_embeddings
        batches = self._in_chip_batches(lambda batch: in_few_shapes(self.embedder.embed, batch.float()), chips)
        return torch.cat(batches).cpu().numpy()

    def normalised(self, footage: Footage) -> Footage:
        normalise = self.embedder.normalise
        tracks = footage.tracks
        if normalise is None or tracks.samples is None:
            return footage
        tracks = replace(tracks, descriptor=normalise(tracks.descriptor), samples=normalise(tracks.samples))
        return replace(footage, tracks=tracks)

    @cached_property
    def _no_embeddings(self) -> Floats:
        return self.embed(self.blank_chips(1))[:0]
