"""Reading one sound stream of a video on a player's clock, as packets to copy or as samples."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import av
import numpy as np

from facenamer.footage import Floats
from facenamer.video import VideoInfo
from facenamer.video.packets import JUMP_S

LEAD_S = 0.3  # decoded before a wanted moment, since a frame of sound builds on those before it
SEEK_BEYOND_S = 20.0
RUN_S = 0.5  # of sound that is resampled at once, since a call costs more than a frame's samples do
JITTER_S = 0.04  # a timestamp this near the last block's end continues it


class TimedPacket(NamedTuple):
    time_s: float
    packet: av.Packet


def sound_packets(stream: av.AudioStream, info: VideoInfo) -> Iterator[TimedPacket]:
    """From where the container stands. Across a splice in a broadcast's clock, the sound simply goes on."""
    due_s: float | None = None
    shift_s = -info.origin_s
    tick_s = float(stream.time_base or 1)
    with suppress(av.FFmpegError, IndexError):  # a damaged file's sound ends where it can be read no further
        for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
            if not packet.size:
                continue
            time_s = (due_s or 0.0) if packet.pts is None else packet.pts * tick_s + shift_s
            if info.clock_may_jump and due_s is not None and not -1 < time_s - due_s < JUMP_S:
                shift_s += due_s - time_s
                time_s = due_s
            due_s = time_s + (packet.duration or 0) * tick_s
            yield TimedPacket(time_s, packet)


class Block(NamedTuple):
    first: int  # the number of its first sample
    samples: Floats  # [sample, channel]

    @property
    def stop(self) -> int:
        return self.first + len(self.samples)


class _Run:
    """Decoded frames of one form that follow each other."""

    def __init__(self, start_s: float, frame: av.AudioFrame) -> None:
        self.start_s = start_s
        self.form = (frame.format.name, frame.layout.name, frame.sample_rate)
        self.fifo = av.AudioFifo()
        self.fifo.write(frame)

    def join(self, time_s: float, frame: av.AudioFrame) -> bool:
        """Add the frame if it belongs here, and say whether it did."""
        length_s = self.fifo.samples / frame.sample_rate
        if length_s >= RUN_S or abs(time_s - self.start_s - length_s) > JITTER_S:
            return False
        try:
            self.fifo.write(frame)
        except ValueError:  # another form
            return False
        return True


class SoundReader:
    """Goes forward through a stream, giving its samples at one rate and channel layout whatever the stream does."""

    def __init__(self, stream: av.AudioStream, info: VideoInfo, rate: int, layout: str) -> None:
        self._stream = stream
        self._info = info
        self._rate = rate
        self._layout = av.AudioLayout(layout)
        self._wanted_s = 0.0
        self._blocks = self._decode()
        self._held: Block | None = None
        self.decoded = 0  # the number after the last sample that has been decoded

    def read(self, first: int, count: int) -> Floats:
        """[sample, channel], silent where the stream has nothing."""
        start_s = first / self._rate
        if start_s > self._wanted_s + SEEK_BEYOND_S and not self._info.clock_may_jump:
            self._seek(start_s - LEAD_S)
        self._wanted_s = start_s
        samples = np.zeros((count, self._layout.nb_channels), np.float32)
        stop = first + count
        while block := self._held or next(self._blocks, None):
            self.decoded = block.stop
            start = max(block.first, first)
            end = min(block.stop, stop)
            if start < end:
                samples[start - first : end - first] = block.samples[start - block.first : end - block.first]
            self._held = block if block.stop > stop else None
            if self._held:
                break
        return samples

    def _seek(self, time_s: float) -> None:
        with suppress(av.FFmpegError):  # then the packets before the time are read past
            self._stream.container.seek(round((time_s + self._info.origin_s) * av.time_base))  # type: ignore[attr-defined]
            self._blocks = self._decode()
            self._held = None

    def _decode(self) -> Iterator[Block]:
        due = None
        form = None
        for run in self._runs():
            first = round(run.start_s * self._rate)
            if due is None or abs(first - due) > JITTER_S * self._rate:
                due = first
            # Broadcasts change between stereo and surround sound, and a resampler takes only one form.
            if run.form != form:
                form = run.form
                resampler = av.AudioResampler("flt", self._layout, self._rate)
            for converted in _resampled(resampler, run.fifo.read()):
                samples = np.asarray(converted.to_ndarray(), np.float32).reshape(-1, self._layout.nb_channels)
                yield Block(due, samples)
                due += len(samples)

    def _runs(self) -> Iterator[_Run]:
        tick_s = float(self._stream.time_base or 1)
        run = None
        for time_s, packet in sound_packets(self._stream, self._info):
            if time_s + (packet.duration or 0) * tick_s < self._wanted_s - LEAD_S:
                continue
            # An encoder's lead-in gives no frame. Its time would put all that follows early.
            for frame in _frames(packet):
                frame.pts = None
                if run is None or not run.join(time_s, frame):
                    if run:
                        yield run
                    run = _Run(time_s, frame)
                time_s += frame.samples / frame.sample_rate
        if run:
            yield run


def _resampled(resampler: av.AudioResampler, frame: av.AudioFrame | None) -> list[av.AudioFrame]:
    """None for channels that FFmpeg cannot mix, such as nine without names."""
    if frame is None:
        return []
    frame.pts = None
    try:
        return resampler.resample(frame)
    except av.FFmpegError:
        return []


def _frames(packet: av.Packet) -> list[av.AudioFrame]:
    """None for a damaged packet."""
    try:
        return packet.decode()
    except av.FFmpegError:
        return []
