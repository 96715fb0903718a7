"""Resemblyzer's speaker encoder: an LSTM over a mel spectrogram, trained with the GE2E loss."""

import math
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from facenamer.sound.audio import RATE_HZ

WINDOW = 400  # samples
HOP = 160
BANDS = 40
WIDTH = 256
LOUDNESS = 10 ** (-26 / 20)  # the spectrogram has no logarithm, so each piece is brought to the usual level of speech
IN_WHEEL = "resemblyzer/pretrained.pt"


class SpeakerEncoder(nn.Module):
    bands: Tensor  # [frequency, band]
    window: Tensor

    def __init__(self, weights: Path, dtype: torch.dtype) -> None:
        super().__init__()
        self.lstm = nn.LSTM(BANDS, WIDTH, num_layers=3, batch_first=True)
        self.linear = nn.Linear(WIDTH, WIDTH)
        stored = _read(weights)["model_state"]
        self.load_state_dict({key: stored[key] for key in self.state_dict()})
        self.to(dtype)  # the spectrogram stays in float32
        self.register_buffer("bands", _mel_bands())
        self.register_buffer("window", torch.hann_window(WINDOW))

    def forward(self, samples: Tensor) -> Tensor:
        """[piece, sample] to [piece, dim]."""
        level = samples.square().mean(1, keepdim=True).sqrt().clamp(min=1e-6)
        spectrum = torch.stft(
            samples * LOUDNESS / level, WINDOW, HOP, window=self.window, pad_mode="constant", return_complex=True
        )
        power = spectrum.real.square() + spectrum.imag.square()  # [piece, frequency, frame]
        mel = power.mT[:, :-1] @ self.bands  # [piece, frame, band]
        hidden, _ = self.lstm(mel.to(self.linear.weight.dtype))
        return self.linear(hidden[:, -1]).relu().float()


def _mel_bands() -> Tensor:
    """[frequency, band]: Slaney's triangles of equal area. His scale is linear up to 15 mel, which is 1 kHz."""
    log_step = math.log(6.4) / 27
    mel = torch.linspace(0, 15 + math.log(RATE_HZ / 2 / 1000) / log_step, BANDS + 2)
    corner_hz = 1000 * torch.where(mel < 15, mel / 15, ((mel - 15) * log_step).exp())
    low, middle, high = corner_hz.unfold(0, BANDS, 1)
    frequency = torch.fft.rfftfreq(WINDOW, 1 / RATE_HZ)[:, None]
    triangle = torch.minimum((frequency - low) / (middle - low), (high - frequency) / (high - middle)).relu()
    return triangle * 2 / (high - low)


def _read(weights: Path) -> dict[str, Any]:
    """The file itself, or the package that holds it."""
    holder = zipfile.Path(weights, IN_WHEEL) if weights.suffix == ".whl" else weights
    with holder.open("rb") as file:
        return torch.load(file, map_location="cpu", weights_only=True)
