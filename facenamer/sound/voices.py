"""What each piece of speech sounds like. Imports torch only for a video that is not in the cache."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from facenamer.episode import Voices
from facenamer.errors import InputError
from facenamer.faces.weights import Pretrained, from_url, packaged_file
from facenamer.footage import Floats
from facenamer.progress import progress
from facenamer.settings.voices import VoiceSettings
from facenamer.sound.activity import Samples
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.pieces import cut_speech, piece_samples
from facenamer.support.cache_folder import checksum
from facenamer.support.heard import Arrays, cached

if TYPE_CHECKING:
    import torch
    from torch import Tensor

RECIPE = 1  # rises whenever the same network would give other pieces or descriptors
BATCH = 32
WHEEL = (
    "https://files.pythonhosted.org/packages/d9/b5/d897d5de5b2123a1ad5d32e8e007d83f76582f5c32c60992577263bd7c7e/"
    "Resemblyzer-0.1.4-py3-none-any.whl"
)
WHEEL_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
WEIGHTS_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"


class VoiceModel(Protocol):
    def load(self, device: torch.device) -> Callable[[Tensor], Tensor]:
        """A network from [piece, sample], 1.6 s at 16 kHz in -1..1, to [piece, dim]. Cosines compare the results."""


class Resemblyzer(Pretrained):
    name = "resemblyzer"
    file_name = "pretrained.pt"
    source = "github.com/resemble-ai/Resemblyzer; `pip install --no-deps resemblyzer` installs it too"

    def load(self, device: torch.device) -> Callable[[Tensor], Tensor]:
        from facenamer.faces.runtime import quick_dtype
        from facenamer.sound.resemblyzer import SpeakerEncoder

        with self._reading() as path:
            return SpeakerEncoder(path, quick_dtype(device)).to(device).eval()

    def label(self, own_sha256: str | None) -> str:
        return self.name if own_sha256 in (None, WEIGHTS_SHA256) else f"{self.name}:{own_sha256:.12}"

    def _published_weights(self) -> Path:
        # No extra installs the package: its dependencies are large, one needs a compiler, and one hides `typing`.
        with suppress(FileNotFoundError):
            return packaged_file("resemblyzer", self.file_name)
        return from_url(WHEEL, WHEEL_SHA256, "resemblyzer==0.1.4")


class VoiceDescriber:
    """The chosen voice model, loaded once for all episodes."""

    def __init__(self, settings: VoiceSettings) -> None:
        self._settings = settings
        self._part = settings.part("voice_model")
        self._model: VoiceModel = self._part.build()
        if not callable(getattr(self._model, "load", None)):
            raise InputError(f"{self._part}: its `load` must be a method")

    def describe(self, samples: Samples, speech: Floats, video_checksum: str, track: int) -> Voices:
        """`speech` [window] is the probability of speech in the stream `track`, which `samples` reads."""
        recipe = (RECIPE, self._label, track)
        arrays = cached(self._settings.cache, "voices", video_checksum, recipe, lambda: self._listen(samples, speech))
        return Voices(self._label, arrays["start_s"], arrays["end_s"], arrays["descriptor"])

    @cached_property
    def _label(self) -> str:
        if self._part.is_built_in and isinstance(self._model, Pretrained):
            own = self._model.own_weights()
            return self._model.label(checksum(own, self._settings.cache) if own else None)
        identity = json.dumps(self._part.identity(), sort_keys=True)
        return f"{self._part.name}:{hashlib.sha256(identity.encode()).hexdigest()[:12]}"

    @cached_property
    def _embed(self) -> Callable[[Floats], Floats]:
        import torch

        from facenamer.support.device import pick_device

        device = pick_device(self._settings.device)
        network = self._model.load(device)

        @torch.inference_mode()
        def embed(samples: Floats) -> Floats:
            descriptor = network(torch.from_numpy(samples).to(device))
            if descriptor.shape[:-1] != (len(samples),) or not descriptor.isfinite().all():
                shape = list(descriptor.shape)
                raise InputError(f"{self._part}: must give finite numbers as [{len(samples)}, dim], and gave {shape}")
            return torch.nn.functional.normalize(descriptor.float()).half().cpu().numpy()

        return embed

    def _listen(self, samples: Samples, speech: Floats) -> Arrays:
        pieces = cut_speech(speech)
        waiting = piece_samples(samples(), pieces)
        descriptors = []
        with progress("Voices", len(pieces), "piece") as advance:
            while batch := list(islice(waiting, BATCH)):
                descriptors.append(self._embed(np.stack(batch)))
                advance(len(batch))
        descriptor = np.concatenate(descriptors) if descriptors else np.zeros((0, 0), np.float16)
        start_s, end_s = pieces[: len(descriptor)].T / RATE_HZ
        return {"start_s": start_s, "end_s": end_s, "descriptor": descriptor}
