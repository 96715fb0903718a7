"""Decoding with PyAV. One reader cuts the packets into parts at key frames, so no decoder seeks or works twice."""

import bisect
import logging
import threading
from collections.abc import Iterator
from functools import partial

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from facenamer.errors import InputError
from facenamer.video.decoders import Frame, Part, Sampling, first_of_each_slot
from facenamer.video.packets import CodedFrame, Demuxer, decode, hole_starts
from facenamer.video.picture import Converter
from facenamer.video.probe import VideoInfo, open_container

PART_BYTES = 48 << 20
log = logging.getLogger(__name__)


class PyAvDecoder:
    side_by_side = True

    def __init__(self, info: VideoInfo, sampling: Sampling) -> None:
        self.info, self.sampling = info, sampling
        self.missing_s = 0.0
        self._thread = threading.local()

    def parts(self) -> Iterator[Part]:
        with open_container(self.info.path) as container:
            demuxer = Demuxer(container, self.info)
            held: list[CodedFrame] = []
            start_s, size, border = None, 0, None
            for coded in demuxer:
                if border is not None and coded.time_s >= held[border].time_s:
                    # Frames stored after a key frame but shown before it refer to both sides: the old part keeps them.
                    yield self._part(held, start_s or 0.0, held[border].time_s)
                    held, start_s, size, border = held[border:], held[border].time_s, 0, None
                if coded.is_key:
                    if start_s is None:
                        start_s = max(coded.time_s, 0.0)
                    elif border is None and (coded.time_s - start_s >= self.sampling.part_s or size > PART_BYTES):
                        border = len(held)
                held.append(coded)
                size += sum(packet.size for packet in coded.packets)
            end_s = max((coded.time_s + coded.length_s for coded in held), default=0.0)
            self.missing_s = max(0.0, self.info.duration_s - max(end_s, demuxer.reached_s))
            yield self._part(held, start_s or 0.0, end_s)

    def _part(self, packets: list[CodedFrame], start_s: float, end_s: float) -> Part:
        return Part(start_s, end_s, partial(self._frames, packets, start_s, end_s))

    def _frames(self, packets: list[CodedFrame], start_s: float, end_s: float, threads: int) -> Iterator[Frame]:
        shown = [coded for coded in packets if start_s <= coded.time_s < end_s and coded.is_shown]
        # A slot's first frame in file order is nearly always one that others refer to, so it has to be decoded anyway.
        wanted = first_of_each_slot([coded.time_s for coded in shown], self.sampling.per_second)
        wanted |= self._lone_key_frames(shown)
        ends_s = sorted({*wanted, *hole_starts(packets), end_s})
        convert = Converter(self.info, self.sampling.size, "rgba")
        for time_s, frame in self._decoded(packets, wanted, threads):
            if not frame.is_corrupt:  # patched up by the decoder; left out, it counts as damage
                yield Frame(time_s, ends_s[bisect.bisect_right(ends_s, time_s)], convert(frame))

    def _decoded(
        self, packets: list[CodedFrame], wanted: set[float], threads: int
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each thread keeps its decoder from part to part, since one on a GPU is slow to open."""
        if not hasattr(self._thread, "container"):
            self._thread.container = self._on_hardware() or self._on_cpu(threads)
        done_s = -1.0
        try:
            for time_s, frame in decode(self._codec(), self.info, packets, wanted):
                done_s = time_s
                yield time_s, frame
        except av.FFmpegError as error:
            log.debug("Decoding on the CPU from here on: %s", error)
            self._thread.container = self._on_cpu(threads)
            yield from decode(self._codec(), self.info, packets, {time_s for time_s in wanted if time_s > done_s})

    @staticmethod
    def _lone_key_frames(shown: list[CodedFrame]) -> set[float]:
        """Encoders put key frames on cuts, which times the cuts exactly. In editing formats every frame is one."""
        keys = {coded.time_s for coded in shown if coded.is_key}
        return keys if 4 * len(keys) < len(shown) else {coded.time_s for coded in shown[:1]}

    def _codec(self) -> av.VideoCodecContext:
        return self._thread.container.streams[self.info.stream].codec_context

    def _on_cpu(self, threads: int) -> av.container.InputContainer:
        container = open_container(self.info.path)
        codec = container.streams[self.info.stream].codec_context
        codec.thread_type, codec.thread_count = "AUTO", threads
        codec.options = {"skip_loop_filter": "all"} if self.sampling.rough else {}
        return container

    def _on_hardware(self) -> av.container.InputContainer | None:
        """A container whose decoder runs on the device, if that has been seen to decode this video."""
        kind, _, number = (self.sampling.hardware or "").partition(":")
        if kind not in hwdevices_available():
            return None
        try:
            container = open_container(self.info.path, HWAccel(kind, number or None, allow_software_fallback=True))
            next(container.decode(container.streams[self.info.stream]))
        except (InputError, av.FFmpegError, RuntimeError, StopIteration) as error:
            log.debug("Decoding on the CPU, since %s cannot: %s", kind, error)
            return None
        return container
