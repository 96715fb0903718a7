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

# SubRip has no escapes, and players obey <tags> and {codes}, so these become their full-width twins.
INERT_IN_SRT = str.maketrans("<>{}", "＜＞｛｝")


def write_srt(run: Run, options: Options) -> Iterator[Path]:
    def spoken(speaker: str, text: str) -> str:
        return (f"{speaker}: {text}" if speaker else text).translate(INERT_IN_SRT)

    for view in _with_lines(run, options):
        write_text(path := view.path(".srt"), _cues(view, spoken, decimal_mark=","))
        yield path


def write_vtt(run: Run, options: Options) -> Iterator[Path]:
    def spoken(speaker: str, text: str) -> str:
        speaker, text = html.escape(speaker, quote=False), html.escape(text, quote=False)
        return f"<v {speaker}>{text}</v>" if speaker else text

    for view in _with_lines(run, options):
        note = "".join(f"{key}: {spoken('', _one_line(value))}\n" for key, value in view.origin.items())
        write_text(path := view.path(".vtt"), f"WEBVTT\n\nNOTE\n{note}\n{_cues(view, spoken, decimal_mark='.')}")
        yield path


def _with_lines(run: Run, options: Options) -> list[EpisodeView]:
    if found := [view for view in views(run, options) if view.episode.script.lines]:
        return found
    raise InputError(f"{run.folder}: has no subtitles to give speakers to")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cues(view: EpisodeView, spoken: Callable[[str, str], str], decimal_mark: str) -> str:
    def stamp(time_s: float) -> str:
        ms = max(round(time_s * 1000), 0)
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{decimal_mark}{ms % 1000:03}"

    lines = zip(view.episode.script.lines, view.run.speakers(view.index), strict=True)
    cues = itertools.groupby(lines, key=lambda pair: (pair[0].start_s, pair[0].end_s))
    return "".join(
        f"{number}\n{stamp(start_s)} --> {stamp(end_s)}\n"
        + "".join(f"{spoken(_one_line(speaker), _one_line(line.text))}\n" for line, speaker in parts)
        + "\n"
        for number, ((start_s, end_s), parts) in enumerate(cues, start=1)
    )
