"""Subtitle streams, inside a video or in a container of their own (.sup, .idx, .mks)."""

import hashlib
import io
import math
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import av

from facenamer.errors import InputError
from facenamer.support.heard import cached
from facenamer.text.limits import MAX_CUES
from facenamer.text.subtitles.cues import (
    OPEN_END_S,
    Cue,
    DecodedCue,
    as_arrays,
    ass_text,
    checked,
    from_arrays,
    plain_text,
)
from facenamer.text.subtitles.subrip import read_subrip
from facenamer.video.probe import open_container, probe

_BITMAP_CODECS = {"dvdsub", "dvbsub", "pgssub", "xsub"}
_PLAIN_CODECS = {"subrip", "srt", "webvtt"}  # taken as they are, since decoding drops <v Name>
_TELETEXT_IDENTIFIERS = range(0x10, 0x20)  # a packet's first byte, by EN 300 472
_PROBED_FRAMES = 30
_LONGEST_S = 600.0  # decoders give a cue that lasts until the next one a far longer time


@dataclass(frozen=True)
class Stream:
    index: int
    language: str  # as the container gives it
    description: str  # its title and dispositions
    is_bitmap: bool


@contextmanager
def _opened(video: Path) -> Iterator[Any]:
    try:
        with open_container(video) as container:
            yield container
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{video}: its subtitles cannot be read: {error.strerror}") from error


def list_streams(video: Path) -> list[Stream]:
    with _opened(video) as container:
        return [
            Stream(
                stream.index,
                (stream.language or "").split(",")[0],  # teletext lists one for each page
                " ".join([_title(stream), *(flag.name for flag in stream.disposition)]),
                is_bitmap=stream.codec_context is not None and stream.codec_context.name in _BITMAP_CODECS,
            )
            for stream in container.streams
            if stream.type == "subtitle" or (stream.type == "data" and stream.name == "ttml")
        ]


def _title(stream: Any) -> str:
    """MP4 has it under one of two other keys."""
    return " ".join(value for key, value in stream.metadata.items() if key.lower() in ("title", "name", "handler_name"))


def read_stream(video: Path, index: int, language: str | None = None, cache: Path | None = None) -> list[Cue]:
    """The cues of one stream, in a player's time, which starts at the container's first timestamp."""
    with _opened(video) as container:
        stream = container.streams[index]
        origin_s = (container.start_time or 0) / av.time_base if container.streams.video else 0.0
        packets = _packets(container, stream)
        if stream.codec_context is None:
            return checked(video, _without_decoder(video, index, list(packets), origin_s))
        if stream.codec_context.name not in _BITMAP_CODECS:
            return checked(video, decode_text(packets, origin_s))
        from facenamer.text.subtitles.ocr import read_pictures

        read = partial(read_pictures, video, _decoded(packets, origin_s), language)
        return checked(video, _remembered(video, (index, language), cache, read))


def decode_text(packets: Iterable[Any], origin_s: float) -> list[Cue]:
    cues = []
    for start_s, end_s, parts in _decoded(packets, origin_s):
        if text := "\n".join(filter(None, map(_text, parts))).strip():
            cues.append(Cue(start_s, end_s, text))
    return cues


def has_closed_captions(video: Path) -> bool:
    """Whether CEA-608 captions travel inside the pictures, as in American broadcasts."""
    with _opened(video) as container:
        frames = islice(_frames(container, probe(video).stream), _PROBED_FRAMES)
        return any(map(_caption_bytes, frames))


def read_closed_captions(video: Path, cache: Path | None = None) -> list[Cue]:
    """This decodes every picture, so it is cached."""

    def read() -> list[Cue]:
        info = probe(video)
        with _opened(video) as container:
            # As FFmpeg's own raw format for captions, which gives the decoder its clock.
            raw = [b"\xcc\xcc\xed\xcc\x00\x50\x00\x01\x00\x00\x00"]
            for frame in _frames(container, info.stream):
                if (triples := _caption_bytes(frame)) and frame.time is not None:
                    time_ms = max(round(1000 * (frame.time - info.origin_s)), 0)
                    raw += [time_ms.to_bytes(8, "little"), (len(triples) // 3).to_bytes(2, "little"), triples]
        with av.open(io.BytesIO(b"".join(raw)), "r", format="rcwt") as captions:
            return decode_text(captions.demux(), origin_s=0.0)

    return _remembered(video, "CEA-608", cache, read)


def _frames(container: Any, index: int) -> Iterator[Any]:
    stream = container.streams[index]
    stream.codec_context.thread_type = "AUTO"
    stream.codec_context.options = {"skip_loop_filter": "all", "skip_idct": "all"}  # the picture is not looked at
    for packet in _packets(container, stream):
        with suppress(av.FFmpegError):
            yield from packet.decode()


def _caption_bytes(frame: Any) -> bytes:
    captions = frame.side_data.get("A53_CC")
    return bytes(captions) if captions else b""


def _packets(container: Any, stream: Any) -> Iterator[Any]:
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    with suppress(av.FFmpegError, IndexError):  # the video is cut off, which extraction reports
        yield from container.demux(stream)


def _decoded(packets: Iterable[Any], origin_s: float) -> Iterator[DecodedCue]:
    """A cue without an end lasts until the next."""
    cues = islice(filter(None, (_decode(packet, origin_s) for packet in packets)), 2 * MAX_CUES)
    for cue, following in pairwise(chain(cues, [None])):
        assert cue is not None
        if cue.end_s < math.inf:
            yield cue
        elif following:
            yield cue._replace(end_s=min(following.start_s, cue.start_s + 2 * OPEN_END_S))
        else:
            yield cue._replace(end_s=cue.start_s + OPEN_END_S)


def _decode(packet: Any, origin_s: float) -> DecodedCue | None:
    """Its end is infinite if it states none."""

    def timed(start_s: float, length_s: float, parts: list[Any]) -> DecodedCue:
        start_s = round(max(start_s - origin_s, 0), 3)
        return DecodedCue(start_s, round(start_s + length_s, 3) if 0 < length_s < _LONGEST_S else math.inf, parts)

    if packet.pts is None or not packet.size:
        return None
    start_s = packet.pts * float(packet.time_base)
    length_s = (packet.duration or 0) * float(packet.time_base)
    codec = packet.stream.codec_context
    if codec.name in _PLAIN_CODECS:
        return timed(start_s, length_s, [plain_text(bytes(packet).decode(errors="replace").replace("\r", ""))])
    try:
        subtitle = codec.decode2(packet)
    except av.FFmpegError:
        return None
    if subtitle is None:
        return None
    if codec.name == "cc_dec":  # it answers when a caption leaves the screen
        start_s = subtitle.pts / av.time_base
    if codec.name == "cc_dec" or codec.name in _BITMAP_CODECS:
        start_s += subtitle.start_display_time / 1000
        length_s = (subtitle.end_display_time - subtitle.start_display_time) / 1000
    if codec.name == "dvbsub":  # that time is only a limit; an empty page ends it
        length_s = 0.0
    return timed(start_s, length_s, list(subtitle.rects))


def _text(part: Any) -> str:
    if isinstance(part, str):
        return part
    # Decoders answer in ASS: order, layer, style, name, three margins, effect, text.
    fields = part.ass.decode(errors="replace").split(",", 8)
    return ass_text(style=fields[2], name=fields[3], text=fields[8]) if len(fields) == 9 else ""


def _without_decoder(video: Path, index: int, packets: list[Any], origin_s: float) -> list[Cue]:
    payloads = [bytes(packet) for packet in packets if packet.size]
    if payloads and payloads[0].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        from facenamer.text.subtitles.broadcast import read_ttml

        # Each sample is a whole document, and a cue that spans two samples is in both.
        cues = {cue for payload in payloads for cue in read_ttml(video, payload.decode(errors="replace"))}
    elif payloads and payloads[0][0] in _TELETEXT_IDENTIFIERS:
        cues = set(_read_teletext(video, index))
    else:
        raise InputError(f"{video}: the subtitles in stream {index} are empty, or of a format that cannot be read")
    return [Cue(max(cue.start_s - origin_s, 0), max(cue.end_s - origin_s, 0), cue.text) for cue in sorted(cues)]


def _read_teletext(video: Path, index: int) -> list[Cue]:
    """PyAV's FFmpeg is built without the decoder, which the ffmpeg program mostly has."""
    if program := shutil.which("ffmpeg"):
        reading = "-nostdin -copyts -protocol_whitelist file -txt_format text -txt_page subtitle -fix_sub_duration"
        command = [program, *reading.split(), "-i", f"file:{video.absolute()}", "-map", f"0:{index}", "-f", "srt", "-"]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode == 0:
            cues, _ = read_subrip(video, done.stdout.decode(errors="replace"))
            return [cue._replace(end_s=min(cue.end_s, cue.start_s + 2 * OPEN_END_S)) for cue in cues]
    raise InputError(f"{video}: its subtitles are teletext, which needs the ffmpeg program, built with libzvbi")


def _remembered(video: Path, recipe: object, cache: Path | None, read: Callable[[], list[Cue]]) -> list[Cue]:
    stat = video.stat()
    identity = hashlib.sha256(repr((video.resolve(), stat.st_size, stat.st_mtime_ns)).encode(errors="replace"))
    return from_arrays(cached(cache, "cues", identity.hexdigest(), recipe, lambda: as_arrays(read())))
