"""Subtitle streams inside a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pysubs2

from facenamer.errors import InputError
from facenamer.text.limits import MAX_CUES
from facenamer.text.subtitles.cues import Cue, ass_cue, check_cues, plain_text

_BITMAP_CODECS = {"dvdsub", "dvbsub", "pgssub", "xsub", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle"}
_PLAIN_CODECS = {"subrip", "srt", "webvtt"}  # taken as they are, since decoding drops <v Name>


@dataclass(frozen=True)
class Stream:
    index: int
    language: str  # as the container gives it
    is_bitmap: bool
    is_forced: bool  # only signs and foreign speech


@contextmanager
def _opened(video: Path) -> Iterator[Any]:
    import av

    from facenamer.video.probe import open_container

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
                stream.language or "",
                is_bitmap=stream.codec_context.name in _BITMAP_CODECS,
                is_forced="forced" in f"{stream.disposition.name} {stream.metadata.get('title')}".lower(),
            )
            for stream in container.streams.subtitles
            if stream.codec_context is not None
        ]


def read_stream(video: Path, index: int) -> list[Cue]:
    """The cues of one text stream, in a player's time, which starts at the container's first timestamp."""
    import av

    cues: list[Cue] = []
    with _opened(video) as container:
        stream = container.streams[index]
        for other in container.streams:
            if other is not stream:
                other.discard = av.stream.Discard.all
        origin_s = (container.start_time or 0) / av.time_base
        try:
            for packet in container.demux(stream):
                if packet.pts is not None and (text := _packet_text(packet)):
                    start_s = float(packet.pts * packet.time_base) - origin_s
                    end_s = start_s + float((packet.duration or 0) * packet.time_base)
                    cues.append(Cue(round(max(start_s, 0), 3), round(max(end_s, 0), 3), text))
                if len(cues) > MAX_CUES:
                    break
        except av.FFmpegError:
            if not cues:  # otherwise the video is cut off, which extraction reports
                raise
    check_cues(video, cues)
    return sorted(cues, key=lambda cue: cue.start_s)


def _packet_text(packet: Any) -> str:
    if packet.stream.codec_context.name in _PLAIN_CODECS:
        return plain_text(bytes(packet).decode(errors="replace").replace("\r", ""))
    # Decoders answer in ASS: order, layer, style, name, three margins, effect, text.
    events = (subtitle.ass.decode(errors="replace").split(",", 8) for subtitle in packet.decode())
    return "\n".join(ass_cue(pysubs2.SSAEvent(style=e[2], name=e[3], text=e[8])).text for e in events if len(e) == 9)
