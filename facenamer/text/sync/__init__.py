"""Laying each episode's subtitles on its video: left as they are, moved into step, or refused as another's."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from facenamer.episode import Episode, EpisodeFiles
from facenamer.footage import Floats
from facenamer.script import Direction, Line, Script
from facenamer.settings.text import TextSettings
from facenamer.text.drafts import Draft, Drafts, draft_of, wanted_language
from facenamer.text.subtitles.lines import clean_cues
from facenamer.text.sync.fitting import (
    PLAUSIBLE,
    SURE,
    Fit,
    check_given_times,
    score_at_best_shift,
    search_times,
)
from facenamer.text.sync.layouts import BEYOND_CHANCE
from facenamer.text.sync.signals import Signal, find_signals

log = logging.getLogger(__name__)

_LEAST_CUES = 20  # to be judged by
_FEW_CUES = 300  # tell too little for the quick look, and are soon searched
_DECISIVE = 12.0  # standard deviations: the picture alone settles it
_MOST_CHOICES = 4
_NEIGHBOURS = 8  # episodes
_HOUR_S = 3600.0

Timed = TypeVar("Timed", Line, Direction)


class Video:
    """An episode as the judge of subtitles. Its sound is read only if its picture leaves doubt."""

    def __init__(self, episode: Episode, language: str | None = None, cache: Path | None = None) -> None:
        self.episode = episode
        self._language = language
        self._cache = cache

    @cached_property
    def speech(self) -> Floats | None:
        if self.episode.video is None:
            return None
        from facenamer.text.listening import hear

        sound = hear(self.episode, self._language, self._cache)
        return sound.speech if sound else None

    def signals(self) -> list[Signal]:
        return find_signals(self.episode.footage, self.speech)

    def fit(self, spans_s: Floats) -> Fit:
        """`spans_s` is [cue, (start, end)], in order."""
        if len(spans_s) < _LEAST_CUES:
            return self._by_timecode(spans_s)
        signals = find_signals(self.episode.footage)
        fit = check_given_times(signals, spans_s)
        if (fit.score < _DECISIVE or fit.has_doubt or len(spans_s) < _FEW_CUES) and self.speech is not None:
            signals = self.signals()
            fit = check_given_times(signals, spans_s)
            fit = replace(fit, has_doubt=fit.has_doubt or len(spans_s) < _FEW_CUES)
        if signals and fit.has_doubt:
            fit = search_times(signals, spans_s, fit)
        return fit if fit.shift_s is not None or fit.score or fit.is_refuted else self._by_timecode(spans_s)

    def _by_timecode(self, spans_s: Floats) -> Fit:
        """Cues that all lie past the video's end, and in it but for whole hours, count from a tape's start."""
        duration_s = self.episode.footage.source.duration_s
        if len(spans_s) and spans_s[0, 0] > duration_s > spans_s[0, 0] % _HOUR_S:
            return Fit(0.0, 0.0, shift_s=np.full(len(spans_s), -(spans_s[0, 0] // _HOUR_S) * _HOUR_S))
        return Fit(0.0, 0.0)


def lay_on_videos(
    drafts: Drafts, episodes: Sequence[Episode], files: Sequence[EpisodeFiles], settings: TextSettings
) -> Drafts:
    """The drafts of these episodes at their videos' times. One that does not fit gives way to the next, or to none."""
    videos = [Video(episode, wanted_language(settings), settings.cache) for episode in episodes]
    if settings.sync == "off":
        return replace(drafts, by_episode={each.id: drafts.by_episode[each.id] for each in files})
    fits = [video.fit(cue_spans(drafts.by_episode[video.episode.id].script)) for video in videos]
    laid = {}
    for index, own_files in enumerate(files):
        nearest = sorted(range(len(videos)), key=lambda other: abs(other - index))[1:]
        judge = _Judge(videos[index], [videos[other] for other in nearest], [fits[other] for other in nearest])
        laid[own_files.id] = judge.first_to_fit(_choices(drafts, own_files, settings), fits[index])
    return replace(drafts, by_episode=laid)


def _choices(drafts: Drafts, files: EpisodeFiles, settings: TextSettings) -> Iterator[Draft]:
    yield drafts.by_episode[files.id]
    for _, subtitles in zip(range(_MOST_CHOICES - 1), drafts.other_subtitles[files.id], strict=False):
        yield draft_of(clean_cues(subtitles), subtitles.label, files, drafts.cast, settings)


@dataclass(frozen=True)
class _Judge:
    """Of one episode's subtitles."""

    video: Video
    others: list[Video]  # the nearest in order first
    others_fits: list[Fit]

    def first_to_fit(self, choices: Iterator[Draft], first_fit: Fit) -> Draft:
        episode = self.video.episode.id
        for number, draft in enumerate(choices):
            spans_s = cue_spans(draft.script)
            fit = (self.video.fit(spans_s) if number else first_fit).beside(self.others_fits)
            owner = self._owner(spans_s, fit)
            if not owner and not fit.is_refuted:
                if number:
                    log.info("%s: these subtitles fit %s, and are used instead", draft.label, episode)
                _say_changes(draft.label, spans_s, fit, self.video)
                return replace(draft, script=at_fitted_times(draft.script, fit))
            advice = "at any shift or frame rate; get the subtitles of this episode and cut"
            log.warning(
                "%s: not used, since these subtitles do not fit %s %s. If they are right, add sync=off",
                draft.label,
                episode,
                f"and do fit {owner}; give them that episode's name" if owner else advice,
            )
        return Draft(label=draft.label)

    def _owner(self, spans_s: Floats, own: Fit) -> str | None:
        """The episode that the cues surely fit, if they hardly fit their own."""
        if own.score > PLAUSIBLE + 0.5 or len(spans_s) < _LEAST_CUES:
            return None
        # Every episode and its sound are searched only to tell the user where refused subtitles belong.
        for other in self.others if own.is_refuted else self.others[:_NEIGHBOURS]:
            signals = other.signals() if own.is_refuted else find_signals(other.episode.footage)
            if check_given_times(signals, spans_s).score >= max(SURE, own.score + 3):
                return other.episode.id
            if own.is_refuted and signals and score_at_best_shift(signals, spans_s) >= BEYOND_CHANCE:
                return other.episode.id
        return None


def cue_spans(script: Script) -> Floats:
    """[cue, (start, end)], in order"""
    return np.array(sorted({(line.start_s, line.end_s) for line in script.lines}), dtype=float).reshape(-1, 2)


def at_fitted_times(script: Script, fit: Fit) -> Script:
    """The very same script if its times stand. A direction goes with the cue that it leads up to."""
    if fit.shift_s is None:
        return script
    starts_s = cue_spans(script)[:, 0]
    shifts_s = fit.shift_s

    def moved(items: Sequence[Timed], anchors_s: list[float]) -> tuple[Timed, ...]:
        cues = np.minimum(np.searchsorted(starts_s, anchors_s), len(starts_s) - 1)
        kept = []
        for item, shift_s in zip(items, shifts_s[cues].tolist(), strict=True):
            if not np.isnan(shift_s):
                start_s, end_s = (round(max(fit.scale * t + shift_s, 0.0), 3) for t in (item.start_s, item.end_s))
                kept.append(replace(item, start_s=start_s, end_s=end_s))
        return tuple(sorted(kept, key=lambda item: item.start_s))

    return Script(
        lines=moved(script.lines, [line.start_s for line in script.lines]),
        directions=moved(script.directions, [direction.start_s for direction in script.directions]),
    )


def _say_changes(label: str, spans_s: Floats, fit: Fit, video: Video) -> None:
    if fit.is_rough:
        log.warning(
            "%s: parts of these subtitles may be out of step, which cannot be put right without sound or lip motion; "
            "add the video, or subtitles made for this cut",
            label,
        )
    if fit.shift_s is None:
        if len(spans_s) and spans_s[0, 0] > video.episode.footage.source.duration_s:
            log.warning("%s: all these subtitles come after the video's end; get those of this episode", label)
        return
    is_placed = np.isfinite(fit.shift_s)
    shifts_s = fit.shift_s[is_placed]
    pieces_s = shifts_s[np.append(True, np.diff(shifts_s) != 0)]
    if fit.scale != 1 or pieces_s.any():
        rate = f"made for another frame rate; times were multiplied by {fit.scale:.4f} and" if fit.scale != 1 else ""
        how = f"in {len(pieces_s)} pieces, as for another cut, by" if len(pieces_s) > 1 else "by"
        amounts = ", ".join(f"{shift_s:+.1f}" for shift_s in pieces_s[:8]) + ", ..." * (len(pieces_s) > 8)
        log.info("%s: the subtitles were %s moved %s %s s", label, rate or "out of step, and were", how, amounts)
    if not is_placed.all():
        log.warning(
            "%s: %d cues of the subtitles, the first at %.0f s, have no place in the video and are left out; "
            "subtitles made for this cut would give more names",
            label,
            (~is_placed).sum(),
            spans_s[~is_placed][0, 0],
        )
