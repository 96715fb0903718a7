"""Bringing subtitles back in step with the picture.

The times at which a subtitle shows are correlated with those at which lips move or, where that does not settle it,
speech is heard, for every shift and each usual ratio of frame rates. Both are first rid of their slow changes, so that
what matches is the rhythm of speech and pause. A score is in standard deviations of the same correlation at chance.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np

from facenamer.episode import Episode
from facenamer.footage import Floats
from facenamer.script import Script
from facenamer.text.subtitles.speech import speech_levels

log = logging.getLogger(__name__)

MAX_SHIFT_S = 120.0
_FILM_RATE = 24000 / 1001
_RATIOS = (25 / _FILM_RATE, 25 / 24, 24 / _FILM_RATE)
_SCALES = (1.0, *_RATIOS, *(1 / ratio for ratio in _RATIOS))
_STEP_S = 0.1
_TREND_STEPS = 31
_IN_STEP_S = 0.5  # subtitlers themselves lead and lag speech by nearly this much
_SURE = 5.5  # the best of all shifts and ratios reaches about 4 by chance
_PLAUSIBLE = 4.0  # for the one hypothesis that the times are right
_SAMPLE_S = 30.0
_SAMPLES = 4
_RATIO_HANDICAP = 0.5
_MIN_CUES = 20


@dataclass(frozen=True)
class _Fit:
    """Corrected time is scale * time + shift_s."""

    scale: float
    shift_s: float
    score: float
    score_as_given: float

    @property
    def favours_given(self) -> bool:
        return self.score_as_given > max(0.8 * self.score, _PLAUSIBLE)


def bring_in_step(episode: Episode) -> Script:
    """The episode's script at corrected times; the very same script unless the evidence against its times is sure."""
    script = episode.script
    spans = np.unique([(line.start_s, line.end_s) for line in script.lines], axis=0)  # [cue, (start, end)]
    if len(spans) < _MIN_CUES:
        return script
    fit, evidence = _weigh(episode, spans)
    moves_s = (fit.scale - 1) * spans[[0, -1], 0] + fit.shift_s  # of the first cue and the last
    if fit.score < _SURE or abs(moves_s).max() <= _IN_STEP_S or fit.favours_given:
        return script
    if fit.score_as_given > _PLAUSIBLE and abs(moves_s).min() > 2 * _IN_STEP_S:
        log.warning(
            "%s: part of the subtitles is in step and part is %.1f s off, as for another cut; left as they are",
            episode.id,
            abs(moves_s).mean(),
        )
        return script
    stretch = f"made for another frame rate; times were multiplied by {fit.scale:.4f} and" if fit.scale != 1 else ""
    log.info(
        "%s: the subtitles were %s moved by %+.1f s to match the %s",
        episode.id,
        stretch or "out of step, and were",
        fit.shift_s,
        evidence,
    )

    def moved(time_s: float) -> float:
        return round(max(fit.scale * time_s + fit.shift_s, 0.0), 3)

    return replace(
        script,
        lines=tuple(replace(each, start_s=moved(each.start_s), end_s=moved(each.end_s)) for each in script.lines),
        directions=tuple(replace(d, start_s=moved(d.start_s), end_s=moved(d.end_s)) for d in script.directions),
    )


def _weigh(episode: Episode, spans: Floats) -> tuple[_Fit, str]:
    """The cheapest evidence that settles it: the lips, then a few samples of the sound, then all of it."""
    faces = episode.footage.faces
    fit = _best_fit(_activity(faces.time_s, abs(faces.lip_motion)), spans)
    if fit.score >= _SURE or fit.favours_given or episode.video is None:
        return fit, "lips"
    fit = _best_fit(_activity(*speech_levels(episode.video, _busy_stretches(spans))), spans)
    if not fit.favours_given:
        fit = _best_fit(_activity(*speech_levels(episode.video, [(0.0, np.inf)])), spans)
    return fit, "speech"


def _busy_stretches(spans: Floats) -> list[tuple[float, float]]:
    """In each part of the episode, the stretch in which the most cues start."""
    stretches = []
    for starts_s in np.array_split(spans[:, 0], _SAMPLES):
        cues_within = np.searchsorted(starts_s, starts_s + _SAMPLE_S) - np.arange(len(starts_s))
        start_s = float(starts_s[cues_within.argmax()])
        stretches.append((start_s - 1, start_s + _SAMPLE_S))
    return stretches


def _activity(time_s: Floats, level: Floats) -> Floats:
    """[step]: how much higher a level is than in the seconds around; 0 where it is not known."""
    known = np.isfinite(level) & (time_s >= 0) & (time_s < 24 * 3600)
    if not known.any():
        return np.zeros(0)
    _, order, ties = np.unique(level[known], return_inverse=True, return_counts=True)
    rank = ((np.cumsum(ties) - ties / 2) / known.sum())[order]  # sources differ in scale
    step = (time_s[known] / _STEP_S).astype(np.int64)
    count = np.bincount(step, minlength=_TREND_STEPS)
    seen = (count > 0).astype(float)
    mean = np.bincount(step, rank, _TREND_STEPS) / np.maximum(count, 1)
    activity = (mean - _trend(mean) / np.maximum(_trend(seen), 1e-9)) * seen
    return np.where(abs(activity) > 1e-9, activity, 0.0)


def _trend(signal: Floats) -> Floats:
    return np.convolve(signal, np.full(_TREND_STEPS, 1 / _TREND_STEPS), "same")


def _best_fit(activity: Floats, spans: Floats) -> _Fit:
    best = _Fit(1.0, 0.0, 0.0, 0.0)
    if not activity.any():
        return best
    reach = round(MAX_SHIFT_S / _STEP_S)
    length = len(activity) + reach  # later cues cannot be brought into the picture
    size = 1 << (length + 2 * reach).bit_length()
    spectrum = np.fft.rfft(activity, size)
    shifts = np.arange(-reach, reach + 1)
    for scale in _SCALES:
        edges = np.clip(np.rint(spans * scale / _STEP_S), 0, length).astype(np.int64)
        changes = np.bincount(edges[:, 0], minlength=length + 1) - np.bincount(edges[:, 1], minlength=length + 1)
        showing = (np.cumsum(changes) > 0).astype(float)
        correlation = np.fft.irfft(spectrum * np.fft.rfft(showing - _trend(showing), size).conj(), size)  # [shift]
        # The energy of all shifts, over the stretch in which the two signals overlap, is the variance at chance.
        overlap = min(max(np.ptp(np.flatnonzero(activity)), np.ptp(edges)) + 1, len(activity))
        chance = max(np.sqrt((correlation**2).sum() / overlap), correlation[shifts].std() * 0.9, 1e-9)
        scores = correlation[shifts] / chance
        if scale == 1:
            best = replace(best, score_as_given=float(scores[abs(shifts) * _STEP_S <= _IN_STEP_S].max()))
        score = float(scores.max()) - _RATIO_HANDICAP * (scale != 1)
        if score > best.score:
            best = replace(best, scale=scale, shift_s=float(shifts[scores.argmax()] * _STEP_S), score=score)
    return best
