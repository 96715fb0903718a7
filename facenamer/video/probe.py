"""What a video is, found quickly: its displayed size, its clock, and whether it can be read at all."""

import itertools
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from facenamer.errors import InputError

MAX_PIXELS = 8192 * 4352  # the largest picture of H.264, HEVC and AV1 at level 6
MAX_SIDE = 16384
PQ, HLG = 16, 18  # the transfer characteristics of HDR
TIMECODE = re.compile(r"\d\d:[0-5]\d:[0-5]\d[:;.]\d{2,3}")
PROBED_PACKETS = 2000  # a recording may open in the middle of a group of pictures, or with damage
# PyAV 18 refuses a file whose tags are not UTF-8 unless it is told otherwise. PyAV 19 reads it, and has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


@dataclass(frozen=True)
class VideoInfo:
    path: Path
    width: int  # as displayed
    height: int
    duration_s: float  # as the file states it; 0 when it does not
    frame_rate: float | None
    stream: int
    origin_s: float  # the timestamp that a player shows as 0:00
    quarter_turns: int  # anticlockwise, from stored to displayed
    interlaced: bool
    transfer: int  # the transfer characteristic, numbered as in ITU-T H.273
    container: str
    codec: str
    clock_may_jump: bool  # as in broadcast recordings and DVDs, where a timestamp is no place to seek to
    pixel_aspect: float  # the sample aspect ratio: a stored pixel's width over its height, before any turn
    stored_size: tuple[int, int]  # width and height of a frame that is upright, but not stretched to square pixels
    start_timecode: str | None  # of the first frame, as the file spells it: 01:00:00:00, or 01:00:00;00 for drop-frame
    has_sound: bool

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)


def open_container(path: Path, hardware: HWAccel | None = None) -> InputContainer:
    # Older torchvision sends FFmpeg's log to Python. Closing a codec then hangs if one of its threads is logging.
    av.logging.set_level(None)
    # A playlist saved under a video's name must not send FFmpeg to the network.
    options = {"protocol_whitelist": "file", "max_pixels": str(2 * MAX_PIXELS)}
    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        return av.open(str(path.absolute()), options=options, hwaccel=hardware, **LENIENT_TAGS)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a video, or its header is damaged or missing ({error.strerror})") from error


def probe(path: Path) -> VideoInfo:
    """Read the header and one picture. Raises InputError for what is not a readable video."""
    with open_container(path) as container:
        stream = _main_stream(container, path)
        check_picture_size(path, stream.codec_context.width, stream.codec_context.height)
        frame = _first_frame(container, stream, path)
        pixel_aspect = float(stream.sample_aspect_ratio or 1)
        width = max(1, round(frame.width * pixel_aspect))
        height = frame.height
        check_picture_size(path, width, height)
        quarter_turns = round(frame.rotation / 90) % 4
        origin_s = (container.start_time or 0) / av.time_base
        if container.format.name == "avi" and (frame.time or 0) < 0.2:
            origin_s = frame.time or 0.0  # AVI has no display times, and those made up for it start a frame late
        return VideoInfo(
            path=path,
            width=height if quarter_turns % 2 else width,
            height=width if quarter_turns % 2 else height,
            duration_s=_stated_end_s(container, stream, origin_s),
            frame_rate=_frame_rate(stream, frame),
            stream=stream.index,
            origin_s=origin_s,
            quarter_turns=quarter_turns,
            interlaced=bool(frame.interlaced_frame),
            transfer=int(frame.color_trc),
            container=container.format.name.split(",")[0],
            codec=stream.codec_context.codec.canonical_name,
            clock_may_jump=bool(container.format.flags & av.format.Flags.ts_discont.value),
            pixel_aspect=pixel_aspect,
            stored_size=(frame.height, frame.width) if quarter_turns % 2 else (frame.width, frame.height),
            start_timecode=_start_timecode(container, stream),
            has_sound=bool(container.streams.audio),
        )


def video_codec(container: InputContainer, info: VideoInfo) -> av.VideoCodecContext:
    stream = container.streams[info.stream]
    assert isinstance(stream, av.VideoStream)
    return stream.codec_context


def check_picture_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(f"{path}: the picture is {width}x{height}, and the limit is 8K (8192x4352); scale it down")


def _main_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The stream that a player shows: never cover art, the default one if marked, else the largest."""
    flags = av.stream.Disposition
    moving = [stream for stream in container.streams.video if not stream.disposition & flags.attached_pic]
    if not moving:
        raise InputError(f"{path}: has no video stream")
    known = [stream for stream in moving if stream.codec_context is not None]
    if not known:
        raise InputError(f"{path}: FFmpeg has no decoder for its video")

    def preference(stream: av.VideoStream) -> tuple[bool, int]:
        return bool(stream.disposition & flags.default), stream.codec_context.width * stream.codec_context.height

    return max(known, key=preference)


def _frame_rate(stream: av.VideoStream, frame: av.VideoFrame) -> float | None:
    rate = float(stream.average_rate or stream.guessed_rate or 0)
    if frame.interlaced_frame and (stated := stream.codec_context.framerate):
        rate = min(rate, float(stated))  # a container that stores fields apart counts each as a frame
    return rate or None


def _start_timecode(container: InputContainer, stream: av.VideoStream) -> str | None:
    """MOV and MP4 tag the video or a data stream with it, and MXF and Matroska the file."""
    for tags in (stream.metadata, container.metadata, *(other.metadata for other in container.streams.data)):
        for key, value in tags.items():
            if key.lower() == "timecode" and TIMECODE.fullmatch(value):
                return value
    return None


def _first_frame(container: InputContainer, stream: av.VideoStream, path: Path) -> av.VideoFrame:
    with suppress(av.FFmpegError, IndexError):
        for packet in itertools.islice(container.demux(stream), PROBED_PACKETS):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    return frame
    raise InputError(f"{path}: no picture can be decoded; the file is damaged or encrypted")


def _stated_end_s(container: InputContainer, stream: av.VideoStream, origin_s: float) -> float:
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin_s
    # Matroska states only the time at which its last stream ends.
    return max(0.0, (container.duration or 0) / av.time_base - max(origin_s, 0))
