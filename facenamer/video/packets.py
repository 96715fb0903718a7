"""The compressed frames of a video in file order, on a player's clock, and their decoding."""

from collections.abc import Container, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from facenamer.video.fields import Field, FieldReader
from facenamer.video.probe import VideoInfo, video_codec

JUMP_S = 10.0  # a longer step of a broadcast clock is a splice, as it is to FFmpeg
HOLE_S = 0.3  # a longer gap is damage if it passes over unread bytes; without them, it is a held picture
HOLE_BYTES = 2048
LONGEST_HOLD_S = 3600.0  # of one picture, in a file that states no length
READ_ATTEMPTS = 100


@dataclass(slots=True)
class CodedFrame:
    packets: list[av.Packet]  # one, or one for each field
    time_s: float
    length_s: float
    is_key: bool
    is_shown: bool  # not so where an edit list trims the video
    after_unread: bool  # bytes before this frame belong to no packet


class DecodedFrame(NamedTuple):
    time_s: float
    picture: av.VideoFrame


class Demuxer:
    """Iterates over the video's coded frames, whose `pts` it mends to be present and free of jumps."""

    def __init__(self, container: InputContainer, info: VideoInfo) -> None:
        self.container = container
        self.info = info
        self.tick_s = float(container.streams[info.stream].time_base or 1)
        self.reached_s = 0.0  # by any stream, since sound may go on after the last picture
        self._due: int | None = None  # the next packet's expected decoding time, in ticks
        self._shift = 0  # of the clock, by splices

    def __iter__(self) -> Iterator[CodedFrame]:
        if self.info.codec != "h264":
            return self._pictures()
        extradata = video_codec(self.container, self.info).extradata
        return self._with_fields_paired(FieldReader(extradata or b""))

    def missing_s(self, end_s: float) -> float:
        """How much of its stated length a file lacks that was read to its end, and whose last frame ends at `end_s`."""
        return max(0.0, self.info.duration_s - max(end_s, self.reached_s))

    def _with_fields_paired(self, fields: FieldReader) -> Iterator[CodedFrame]:
        held: CodedFrame | None = None
        awaited: Field | None = None
        for coded in self._pictures():
            field = fields.field_in(coded.packets[0])
            if held and field and field == awaited:
                held.packets += coded.packets
                held.length_s = 1 / (self.info.frame_rate or 25)
                held.after_unread |= coded.after_unread
                awaited = None
                continue
            if held:
                yield held
            held = coded
            awaited = field.other() if field else None
        if held:
            yield held

    def _pictures(self) -> Iterator[CodedFrame]:
        read_to: int | None = None
        unread = 0
        ticks_s = {stream.index: float(stream.time_base or 0) for stream in self.container.streams}
        for packet in self._readable():
            if packet.pos is not None:
                unread += max(0, packet.pos - read_to) if read_to is not None else 0
                read_to = max(read_to or 0, packet.pos + packet.size)
            if packet.pts is not None and (tick_s := ticks_s.get(packet.stream_index)):
                end_s = (packet.pts + (packet.duration or 0)) * tick_s - self.info.origin_s
                self.reached_s = max(self.reached_s, end_s)
            if packet.stream_index == self.info.stream:
                time_s, length_s = self._mend_times(packet)
                is_shown = not packet.is_discard
                yield CodedFrame([packet], time_s, length_s, packet.is_keyframe, is_shown, unread > HOLE_BYTES)
                unread = 0

    def _mend_times(self, packet: av.Packet) -> tuple[float, float]:
        """Gives the packet's time and length in seconds."""
        length = packet.duration or max(1, round(1 / (self.info.frame_rate or 25) / self.tick_s))
        stamps = [stamp + self._shift for stamp in (packet.dts, packet.pts) if stamp is not None] or [self._due or 0]
        dts, pts = stamps[0], stamps[-1]
        due = dts if self._due is None else self._due
        if self.info.clock_may_jump:
            length = min(length, round(0.5 / self.tick_s))  # there it is only FFmpeg's guess
            pts = pts if abs(pts - dts) * self.tick_s < JUMP_S else dts
            if not -1 < (dts - due) * self.tick_s < JUMP_S:
                self._shift += due - dts
                dts, pts = due, pts + due - dts
        else:  # here a leap past the file's end is a damaged timestamp
            end_s = self.info.duration_s or self._time_s(due) + LONGEST_HOLD_S
            dts, pts = (at if self._time_s(at) < max(end_s, self._time_s(due)) + JUMP_S else due for at in (dts, pts))
        packet.dts, packet.pts = dts, pts
        self._due = dts + length
        return self._time_s(pts), length * self.tick_s

    def _time_s(self, stamp: int) -> float:
        return round(stamp * self.tick_s - self.info.origin_s, 5) + 0.0  # the origin is itself a rounded number

    def _readable(self) -> Iterator[av.Packet]:
        for _ in range(READ_ATTEMPTS):
            # Most containers find their feet again after damage. PyAV's IndexError is for a stream that began midway.
            with suppress(av.FFmpegError, IndexError):
                yield from (packet for packet in self.container.demux() if packet.size)
                return


def hole_starts(frames: list[CodedFrame]) -> list[float]:
    """The times at which pictures are missing because their packets could not be read."""
    shown = sorted(range(len(frames)), key=lambda row: frames[row].time_s)
    return [
        end_s
        for early, late in pairwise(shown)
        if frames[late].time_s - (end_s := frames[early].time_s + frames[early].length_s) > HOLE_S
        and any(coded.after_unread for coded in frames[early + 1 : late + 1])
    ]


def decode(
    codec: av.VideoCodecContext, info: VideoInfo, frames: Iterable[CodedFrame], wanted: Container[float] | None = None
) -> Iterator[DecodedFrame]:
    """The frames that can be decoded, with rising times. Given `wanted` times, only those and what they refer to.

    Damaged packets are passed over. A hardware decoder's errors are raised, since the file may not be their cause.
    """
    # AVI stores no display times: its frames come out in order and take the stored times in turn.
    in_turn = info.container in ("avi", "h264", "hevc")
    waiting: dict[Any, float] = {}  # times by pts
    latest_s = -float("inf")
    codec.flush_buffers()

    def timed(packet: av.Packet | None) -> Iterator[DecodedFrame]:
        nonlocal latest_s
        with nullcontext() if codec.is_hwaccel else suppress(av.FFmpegError):
            for picture in codec.decode(packet):
                if in_turn and picture.key_frame and picture.pts in waiting:  # its own time is right: get back in step
                    for lost in [pts for pts in waiting if pts < picture.pts]:
                        del waiting[lost]
                time_s = waiting.pop(min(waiting, default=0) if in_turn else picture.pts, None)
                if time_s is not None and time_s > latest_s and (wanted is None or time_s in wanted):
                    latest_s = time_s
                    yield DecodedFrame(time_s, picture)

    for coded in frames:
        needed = wanted is None or in_turn or coded.time_s in wanted
        codec.skip_frame = "DEFAULT" if needed else "NONREF"
        if needed:
            waiting[coded.packets[0].pts] = coded.time_s
        for packet in coded.packets:
            yield from timed(packet)
    yield from timed(None)
