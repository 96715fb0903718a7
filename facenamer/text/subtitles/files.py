"""Text files of subtitles to cues. The content decides the format, whatever the ending."""

import io
import logging
import re
import warnings
from pathlib import Path

from facenamer.errors import InputError
from facenamer.support.files import read_bytes
from facenamer.text.limits import MAX_CUES, MAX_SUBTITLE_BYTES, check_count, check_size, read_limited
from facenamer.text.subtitles.cues import Cue, ass_text, checked, one_after_another, parts_of
from facenamer.text.subtitles.subrip import read_subrip

log = logging.getLogger(__name__)

_ASS_EVENTS = re.compile(r"^[ \t]*(?:\[Events\]|Dialogue: *(?:Marked=)?\d+,)", re.MULTILINE)
_TTML = re.compile(r"<(?:\w+:)?tt\s[^<>]*xmlns")
_DEMUXERS = "sami,microdvd,mpl2,subviewer,subviewer1,stl,mcc,realtext,jacosub,vplayer,pjs"  # FFmpeg's, for the rest
_UNREAD_FORMATS = {".cap": "Cheetah CAP", ".pac": "Screen PAC", ".890": "Cavena 890", ".usf": "USF"}


def read_cues(path: Path, video: Path | None = None) -> list[Cue]:
    """Every cue of a file, in order of time. `video` gives the frame rate to a file that counts in frames."""
    if format_name := _UNREAD_FORMATS.get(path.suffix.lower()):
        raise InputError(f"{path}: {format_name} subtitles cannot be read; convert them to SRT, as with Subtitle Edit")
    check_size(path, MAX_SUBTITLE_BYTES)
    if re.match(rb"(?s).{3}STL\d\d\.01", content := read_bytes(path)):
        from facenamer.text.subtitles.broadcast import read_ebu_stl

        return checked(path, read_ebu_stl(path, content))
    text = read_limited(path, MAX_SUBTITLE_BYTES)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    check_count(path, text.count("-->") + text.count("\nDialogue:"), MAX_CUES, "cues")
    if _ASS_EVENTS.search(text):
        return checked(path, _read_ass(path, text))
    if (is_ttml := _TTML.search(text[:10_000])) or text.lstrip().startswith("Scenarist_SCC"):
        from facenamer.text.subtitles.broadcast import read_scc, read_ttml

        return checked(path, read_ttml(path, text) if is_ttml else read_scc(path, text))
    cues, faults = read_subrip(path, text)
    cues = one_after_another(parts_of(cues))
    if not cues and not (cues := _read_with_ffmpeg(text, video)):
        cause = faults[0] if faults else "it has no line of times, such as 00:00:01,000 --> 00:00:02,000"
        raise InputError(f"{path}: no subtitles in it: {cause}")
    cues = checked(path, cues)
    if faults:
        more = f" (and {len(faults) - 1} more faults)" if len(faults) > 1 else ""
        log.warning("%s: %s%s; cues read: %d", path, faults[0], more, len(cues))
    return cues


def _read_ass(path: Path, text: str) -> list[Cue]:
    import pysubs2

    rows = [row for row in text.split("\n") if row.lstrip().startswith("Dialogue:")]  # a bad style costs nothing
    if not rows:
        raise InputError(f"{path}: no subtitles in it: it has no Dialogue line")
    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string("\n".join(rows), "ssa" if "Marked=" in text else "ass")
    except ValueError as error:
        raise InputError(f"{path}: a Dialogue line cannot be read: {error}") from error
    return [
        Cue(event.start / 1000, event.end / 1000, ass_text(event.style, event.name, event.text)) for event in events
    ]


def _read_with_ffmpeg(text: str, video: Path | None) -> list[Cue]:
    import av

    from facenamer.text.subtitles.streams import decode_text
    from facenamer.video.probe import probe

    text = re.sub(r"(?is)\A.*?<sami\b[^<>]*>", "<SAMI>", text.lstrip())  # the one opening that FFmpeg knows
    options = {"format_whitelist": _DEMUXERS}
    counts_frames = re.match(r"{\d+}{\d*}", text) is not None
    if counts_frames and video and (frame_rate := probe(video).frame_rate):
        options["subfps"] = f"{frame_rate:.5f}"
    try:
        with av.open(io.BytesIO(text.encode()), "r", "microdvd" if counts_frames else None, options) as file:
            return decode_text(file.demux(), origin_s=0.0)
    except av.FFmpegError:
        return []
