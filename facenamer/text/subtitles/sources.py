"""Choosing one episode's subtitles among the files and streams at hand."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.text.languages import guess_language, language_code
from facenamer.text.subtitles.cues import Cue, read_cues
from facenamer.text.subtitles.streams import list_streams, read_stream

_BITMAP_ENDINGS = {".sup", ".idx", ".sub"}
_FLAGS = {"forced", "foreign", "sdh", "cc", "default"}


@dataclass(frozen=True)
class _Source:
    path: Path
    read: Callable[[], list[Cue]]
    tagged_language: str | None
    is_forced: bool
    is_bitmap: bool

    def language(self) -> str | None:
        if self.tagged_language or self.is_bitmap:
            return self.tagged_language
        try:
            return guess_language(cue.text for cue in self.read())
        except InputError:
            return None  # raised again if this source is the one taken


def choose_cues(files: EpisodeFiles, language: str | None) -> tuple[list[Cue], str]:
    """The cues in `language` (a two-letter code), and a remark for the user if there was a choice to make."""
    sources = [_file_source(path) for path in sorted(files.subtitles)]
    readable = [source for source in sources if not source.is_bitmap]
    if len(readable) == 1 and language is None:
        return readable[0].read(), ""
    if files.video and (not readable or (language and language not in (s.language() for s in readable))):
        sources += _stream_sources(files.video)
    if not sources:
        return [], ""
    spoken = [(source, source.language()) for source in sources if not source.is_bitmap]
    if not spoken:
        raise InputError(
            f"{sources[0].path}: the subtitles are bitmaps (pictures of text); "
            "put an .srt beside the video, or make one with an OCR tool"
        )
    wanted = language or "en"
    source, taken = min(spoken, key=lambda pair: (pair[1] != wanted, pair[0].is_forced, pair[1] is not None))
    at_hand = ", ".join(sorted({code or "unmarked" for _, code in spoken}))
    if language and taken not in (language, None):
        raise InputError(f"{source.path}: no text subtitles for language={language}; at hand: {at_hand}")
    remark = f"Subtitles: took {taken or 'unmarked'} of {at_hand}; language= picks another" if "," in at_hand else ""
    return source.read(), remark


def _file_source(path: Path) -> _Source:
    """Media libraries end a name with the language and flags: ep.en.forced.srt, ep.en.hi.srt, 2_English.srt."""
    parts = re.split(r"[._]", path.stem)[1:]
    is_forced = bool({"forced", "foreign"} & {part.lower() for part in parts[-2:]})
    parts = [part for part in parts if part.lower() not in _FLAGS]
    tags = parts[-2:] if parts and parts[-1].lower() == "hi" else parts[-1:]
    language = next(filter(None, map(language_code, tags)), None)
    return _Source(path, cache(partial(read_cues, path)), language, is_forced, path.suffix.lower() in _BITMAP_ENDINGS)


def _stream_sources(video: Path) -> list[_Source]:
    return [
        _Source(video, cache(partial(read_stream, video, s.index)), language_code(s.language), s.is_forced, s.is_bitmap)
        for s in list_streams(video)
    ]
