"""Silero VAD, the voice activity detector, with the weights of its makers' package.

Their own module takes 32 ms a call. Here the convolutions take a whole block at once, and only the LSTM is sequential.
"""

from collections.abc import Iterable, Iterator
from importlib.metadata import distribution

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from facenamer.footage import Floats

WINDOW = 512  # samples at 16 kHz
_CONTEXT = 64  # samples of the window before
_BLOCK = 1024 * WINDOW
_WEIGHTS = "silero_vad/data/silero_vad_16k.safetensors"  # found without an import, which would take torch's threads


class SileroVad(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(129, 128, 3, padding=1)
        self.conv2 = nn.Conv1d(128, 64, 3, stride=2, padding=1)
        self.conv3 = nn.Conv1d(64, 64, 3, stride=2, padding=1)
        self.conv4 = nn.Conv1d(64, 128, 3, padding=1)
        self.stft_conv = nn.Conv1d(1, 258, 256, stride=128, bias=False)
        self.lstm = nn.LSTM(128, 128)
        self.final_conv = nn.Conv1d(128, 1, 1)
        weights = load_file(str(distribution("silero-vad").locate_file(_WEIGHTS)))
        self.load_state_dict(
            {key.replace("_cell", "") + "_l0" * ("_cell" in key): weight for key, weight in weights.items()}
        )

    def forward(self, windows: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """[window, context + sample] to the probability of speech, [window], and the LSTM's state."""
        padded = nn.functional.pad(windows[:, None], (0, _CONTEXT), mode="reflect")
        features = torch.hypot(*self.stft_conv(padded).chunk(2, dim=1))  # [window, frequency, time]
        for convolution in (self.conv1, self.conv2, self.conv3, self.conv4):
            features = convolution(features).relu()
        hidden, next_state = self.lstm(features[:, :, 0], state)  # [window, feature]
        return self.final_conv(hidden.relu().T)[0].sigmoid(), next_state


@torch.inference_mode()
def speech_probability(chunks: Iterable[Floats]) -> Floats:
    """[window], for samples that come in chunks of any length. The network is so small that the CPU serves."""
    network = SileroVad()
    state = None
    probabilities = [torch.zeros(0)]
    for block in _blocks(chunks):
        probability, state = network(torch.from_numpy(block).unfold(0, _CONTEXT + WINDOW, WINDOW), state)
        probabilities.append(probability)
    return torch.cat(probabilities).numpy()


def _blocks(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """[context + sample] each, of at least one window."""
    waiting = np.zeros(_CONTEXT, np.float32)
    for chunk in chunks:
        waiting = np.concatenate([waiting, chunk], dtype=np.float32)
        while len(waiting) >= _CONTEXT + _BLOCK:
            yield waiting[: _CONTEXT + _BLOCK]
            waiting = waiting[_BLOCK:]
    if len(waiting) >= _CONTEXT + WINDOW:
        yield waiting
