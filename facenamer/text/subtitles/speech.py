"""A measure of speech in a video's sound: how fast the spectrum changes, which is much in talk and little in music."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Floats

_RATE_HZ = 8000
_WINDOW = 400  # samples
_WINDOWS_A_CHUNK = 100
_BANDS = slice(10, 170)  # 200 to 3400 Hz
_BINS_A_BAND = 8


def speech_levels(video: Path, stretches_s: Sequence[tuple[float, float]]) -> tuple[Floats, Floats]:
    """[window] each: a player's time, and the level then. Empty for a video with no sound that can be read."""
    import av

    from facenamer.video.probe import open_container

    times, levels = [np.zeros(0)], [np.zeros(0)]
    with suppress(av.FFmpegError, InputError, ValueError), open_container(video) as container:
        for start_s, end_s in stretches_s if container.streams.audio else ():
            for time_s, samples in _chunks(container, start_s, end_s):
                windows = samples[: len(samples) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
                power = abs(np.fft.rfft(windows * np.hanning(_WINDOW))[:, _BANDS]) ** 2  # [window, bin]
                bands = np.log(power + 1e-6).reshape(len(power), power.shape[1] // _BINS_A_BAND, _BINS_A_BAND).mean(2)
                levels.append(abs(np.diff(bands, axis=0)).mean(axis=1))
                times.append(time_s + np.arange(1, len(bands)) * _WINDOW / _RATE_HZ)
    return np.concatenate(times), np.concatenate(levels)


def _chunks(container: Any, start_s: float, end_s: float) -> Iterator[tuple[float, Floats]]:
    import av

    origin_s = (container.start_time or 0) / av.time_base
    stream = container.streams.best("audio")
    if start_s > 0:
        container.seek(round((start_s + origin_s) * av.time_base))
    resampler = av.AudioResampler("flt", "mono", _RATE_HZ, frame_size=_WINDOW * _WINDOWS_A_CHUNK)
    for frame in container.decode(stream):
        is_last = frame.time is not None and frame.time - origin_s > end_s
        for chunk in resampler.resample(None if is_last else frame):
            if chunk.time is not None:
                yield chunk.time - origin_s, chunk.to_ndarray()[0]
        if is_last:
            return
