"""What a video is, found quickly: its displayed size, its clock, and whether it can be read at all."""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from facenamer.errors import InputError

MAX_PIXELS = 8192 * 4352  # the largest picture of H.264, HEVC and AV1 at level 6
MAX_SIDE = 16384
PROBED_PACKETS = 2000  # a recording may open in the middle of a group of pictures, or with damage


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


def open_container(path: Path, hardware: HWAccel | None = None) -> InputContainer:
    # A playlist saved under a video's name must not send FFmpeg to the network.
    options = {"protocol_whitelist": "file", "max_pixels": str(2 * MAX_PIXELS)}
    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        return av.open(str(path.absolute()), options=options, metadata_errors="ignore", hwaccel=hardware)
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
        width, height = max(1, round(frame.width * (stream.sample_aspect_ratio or 1))), frame.height
        check_picture_size(path, width, height)
        quarter_turns = round(frame.rotation / 90) % 4
        origin_s = (container.start_time or 0) / av.time_base
        if container.format.name == "avi" and (frame.time or 0) < 0.2:
            origin_s = frame.time or 0.0  # AVI has no display times, and those made up for it start a frame late
        rate = stream.average_rate or stream.guessed_rate
        return VideoInfo(
            path=path,
            width=height if quarter_turns % 2 else width,
            height=width if quarter_turns % 2 else height,
            duration_s=_stated_end_s(container, stream, origin_s),
            frame_rate=float(rate) if rate else None,
            stream=stream.index,
            origin_s=origin_s,
            quarter_turns=quarter_turns,
            interlaced=bool(frame.interlaced_frame),
            transfer=int(frame.color_trc),
            container=container.format.name.split(",")[0],
            codec=stream.codec_context.codec.canonical_name,
            clock_may_jump=bool(container.format.flags & av.format.Flags.ts_discont.value),  # type: ignore[operator]
        )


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
    return max(known, key=lambda stream: (bool(stream.disposition & flags.default), stream.width * stream.height))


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
