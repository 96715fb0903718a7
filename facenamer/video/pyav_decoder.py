"""Decoding with PyAV. One reader cuts the packets into segments at key frames, so no decoder seeks or works twice."""

import bisect
import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import av
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.container import InputContainer

from facenamer.errors import InputError
from facenamer.video.decoding import Frame, Picture, Sampling, Segment, first_of_each_slot, in_bursts
from facenamer.video.deferred import Deferrer
from facenamer.video.packets import CodedFrame, DecodedFrame, Demuxer, decode, hole_starts
from facenamer.video.picture import Converter
from facenamer.video.probe import VideoInfo, open_container, video_codec

SEGMENT_BYTES = 48 << 20
log = logging.getLogger(__name__)


@dataclass
class PyAv:
    hardware_decoding: bool = True
    side_by_side = True

    def check(self, info: VideoInfo) -> None:
        """It reads whatever can be probed."""

    def segments(self, info: VideoInfo, sampling: Sampling) -> Iterator[Segment]:
        frames = _SegmentDecoder(info, sampling, self.hardware_decoding).frames
        held: list[CodedFrame] = []
        held_bytes = 0
        start_s: float | None = None  # until the first key frame
        border: int | None = None  # the row of `held` at which the next segment starts
        with open_container(info.path) as container:
            demuxer = Demuxer(container, info)
            for coded in demuxer:
                # Frames stored after a key frame but shown before it refer to both sides: the old segment keeps them.
                if border is not None and coded.time_s >= (end_s := held[border].time_s):
                    yield Segment(start_s or 0.0, end_s, partial(frames, held, start_s or 0.0, end_s))
                    held = held[border:]
                    held_bytes = 0
                    start_s = end_s
                    border = None
                if coded.is_key and start_s is None:
                    start_s = max(coded.time_s, 0.0)
                elif coded.is_key and start_s is not None and border is None:
                    is_full = coded.time_s - start_s >= sampling.segment_s or held_bytes > SEGMENT_BYTES
                    border = len(held) if is_full else None
                held.append(coded)
                held_bytes += sum(packet.size for packet in coded.packets)
            end_s = max((coded.time_s + coded.length_s for coded in held), default=0.0)
            yield Segment(start_s or 0.0, end_s, partial(frames, held, start_s or 0.0, end_s), demuxer.missing_s(end_s))


class _SegmentDecoder:
    """Each thread keeps its codec from segment to segment, since one on a GPU is slow to open."""

    def __init__(self, info: VideoInfo, sampling: Sampling, may_use_hardware: bool) -> None:
        self.info = info
        self.sampling = sampling
        self.may_use_hardware = may_use_hardware
        self._thread = threading.local()

    def frames(self, stored: list[CodedFrame], start_s: float, end_s: float, threads: int) -> Iterator[Frame]:
        shown = [coded for coded in stored if start_s <= coded.time_s < end_s and coded.is_shown]
        # A slot's first frame in file order is nearly always one that others refer to, so it has to be decoded anyway.
        wanted = first_of_each_slot([coded.time_s for coded in shown], self.sampling.per_second)
        wanted |= _lone_key_frames(shown)
        ends_s = sorted({*wanted, *hole_starts(stored), end_s})
        convert = Converter(self.info, self.sampling.size, "rgba")
        # A corrupt frame was patched up by the decoder. Left out, it counts as damage.
        whole = (frame for frame in self._decoded(stored, wanted, threads) if not frame.picture.is_corrupt)
        for time_s, pixels in self._pictures(whole, convert):
            yield Frame(time_s, ends_s[bisect.bisect_right(ends_s, time_s)], pixels)

    def _pictures(self, frames: Iterator[DecodedFrame], convert: Converter) -> Iterator[tuple[float, Picture]]:
        if self.sampling.may_defer:
            defer = Deferrer(convert)
            return ((time_s, defer(picture)) for time_s, picture in frames)
        if not self.sampling.device.startswith("cuda"):
            return ((time_s, convert(picture)) for time_s, picture in in_bursts(frames, self.info.stored_size))
        from facenamer.video.gpu_pictures import pictures_of  # which imports torch

        return pictures_of(frames, convert)

    def _decoded(self, stored: list[CodedFrame], wanted: set[float], threads: int) -> Iterator[DecodedFrame]:
        if not hasattr(self._thread, "container"):
            self._thread.container = self._on_hardware() or self._on_cpu(threads)
        done_s = -1.0
        try:
            for frame in decode(self._codec(), self.info, stored, wanted):
                done_s = frame.time_s
                yield frame
        except av.FFmpegError as error:
            log.debug("Decoding on the CPU from here on: %s", error)
            self._thread.container = self._on_cpu(threads)
            yield from decode(self._codec(), self.info, stored, {time_s for time_s in wanted if time_s > done_s})

    def _codec(self) -> av.VideoCodecContext:
        return video_codec(self._thread.container, self.info)

    def _on_cpu(self, threads: int) -> InputContainer:
        container = open_container(self.info.path)
        codec = video_codec(container, self.info)
        codec.thread_type = "AUTO"
        codec.thread_count = threads
        codec.options = {"skip_loop_filter": "all"} if self.sampling.rough else {}
        return container

    def _on_hardware(self) -> InputContainer | None:
        """A container whose codec runs on the device, if that has been seen to decode this video."""
        kind, _, number = self.sampling.device.partition(":")
        if not self.may_use_hardware or kind not in hwdevices_available():
            return None
        # Share the CUDA context that torch has made current in this thread: each new one takes GPU memory and time
        # slices. FFmpeg's `primary_ctx` would not do, since it refuses a context that torch has started.
        options: dict[str, object] = {"current_ctx": "1", "primary_ctx": "0"}
        hardware = HWAccel(kind, number or None, allow_software_fallback=True, options=options, is_hw_owned=True)
        try:
            container = open_container(self.info.path, hardware)
            next(container.decode(container.streams[self.info.stream]))
        except (InputError, av.FFmpegError, RuntimeError, StopIteration) as error:
            log.debug("Decoding on the CPU, since %s cannot: %s", kind, error)
            return None
        return container


def _lone_key_frames(shown: list[CodedFrame]) -> set[float]:
    """Encoders put key frames on cuts, which times the cuts exactly. In editing formats every frame is one."""
    keys = {coded.time_s for coded in shown if coded.is_key}
    return keys if 4 * len(keys) < len(shown) else {coded.time_s for coded in shown[:1]}
