"""When somebody is heard."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from facenamer.footage import Floats
from facenamer.support.heard import cached

WINDOW_S = 0.032
Samples = Callable[[], Iterator[Floats]]  # reads a sound from its start, a chunk at a time


def speech_activity(samples: Samples, checksum: str, track: int, cache: Path | None) -> Floats:
    """[window], the probability of speech. `samples` reads the stream `track` of the video with that checksum."""
    arrays = cached(cache, "speech", checksum, ("silero", track), lambda: {"probability": _listen(samples)})
    return arrays["probability"].astype(np.float32)


def _listen(samples: Samples) -> Floats:
    if not any(chunk.any() for chunk in samples()):
        return np.zeros(0)  # silence needs no network, and no torch
    from facenamer.sound.silero import speech_probability

    return speech_probability(samples()).astype(np.float16)
