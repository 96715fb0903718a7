"""Subtitles with their speakers."""

import html
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from facenamer.errors import InputError
from facenamer.export import Options
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.support.files import write_text
from facenamer.support.wording import one_line

# SubRip has no escapes, and players obey <tags> and {codes}, so these become their full-width twins.
INERT_IN_SRT = str.maketrans("<>{}", "＜＞｛｝")


def write_srt(run: Run, options: Options) -> Iterator[Path]:
    def spoken(speaker: str, text: str) -> str:
        return (f"{speaker}: {text}" if speaker else text).translate(INERT_IN_SRT)

    for view in _with_lines(run, options):
        yield write_text(view.path(".srt"), _cues(view, spoken, decimal_mark=","))


def write_vtt(run: Run, options: Options) -> Iterator[Path]:
    def spoken(speaker: str, text: str) -> str:
        escaped = html.escape(text, quote=False)
        return f"<v {html.escape(speaker, quote=False)}>{escaped}</v>" if speaker else escaped

    for view in _with_lines(run, options):
        note = "".join(f"{key}: {spoken('', one_line(value))}\n" for key, value in view.origin.items())
        yield write_text(view.path(".vtt"), f"WEBVTT\n\nNOTE\n{note}\n{_cues(view, spoken, decimal_mark='.')}")


def _with_lines(run: Run, options: Options) -> list[EpisodeView]:
    if found := [view for view in views(run, options) if view.episode.script.lines]:
        return found
    raise InputError(f"{run.folder}: has no subtitles to give speakers to")


def _cues(view: EpisodeView, spoken: Callable[[str, str], str], decimal_mark: str) -> str:
    def stamp(time_s: float) -> str:
        ms = max(round(time_s * 1000), 0)
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{decimal_mark}{ms % 1000:03}"

    lines = zip(view.episode.script.lines, view.run.speakers(view.index), strict=True)
    cues: list[str] = []
    for (start_s, end_s), parts in itertools.groupby(lines, key=lambda pair: (pair[0].start_s, pair[0].end_s)):
        text = "".join(f"{spoken(one_line(speaker), one_line(line.text))}\n" for line, speaker in parts)
        cues.append(f"{len(cues) + 1}\n{stamp(start_s)} --> {stamp(end_s)}\n{text}\n")
    return "".join(cues)
