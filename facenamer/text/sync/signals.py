"""What in a video tells when a subtitle starts and ends.

People are heard and lips move while a cue shows, and both pause at its edges. Faces are on screen during dialogue,
scenes change in silence, and shots change as lines end. Each such signal scores a cue from step a to step b as

    at_start[a] + at_end[b]

which covers a sum over the cue too, as the difference of a running sum. Every signal is rid of its slow changes, so a
cue at a wrong place scores 0 on average.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats, Footage
from facenamer.sound.activity import WINDOW_S

STEP_S = 0.1
LONGEST_S = 24 * 3600.0
_LEAST_SPEECH_S = 10.0


@dataclass(frozen=True, eq=False)
class Signal:
    score: Floats  # [(at_start, at_end), step]
    # A rightly placed cue's mean score, in standard deviations of chance, on the weakest of the real shows measured.
    # A signal of strength 0 counts only once the cues that the others placed are seen to agree with it.
    strength: float
    shows_speech: bool = False  # the others follow an editor's habits, which fix a time to about a second


def find_signals(footage: Footage, speech: Floats | None = None) -> list[Signal]:
    """`speech` is [window], the probability that somebody is heard. Signals that never change are left out."""
    steps = int(np.clip(footage.source.duration_s, 1, LONGEST_S) / STEP_S) + 1
    signals = [*_of_editing(footage, steps), *_of_lips(footage, steps)]
    if speech is not None and (speech > 0.5).sum() * WINDOW_S >= _LEAST_SPEECH_S:
        heard = np.interp(np.arange(steps) * STEP_S, (np.arange(len(speech)) + 0.5) * WINDOW_S, speech, right=0)
        signals += _of_talking(heard, strength_during=0.6, strength_at_edges=0.4)
    return [signal for signal in signals if np.ptp(signal.score) > 1e-4]


def _of_editing(footage: Footage, steps: int) -> Iterator[Signal]:
    tracks = footage.tracks
    on_screen = np.cumsum(_count(tracks.start_s, steps) - _count(tracks.end_s, steps)) > 0
    yield Signal(_during(_detail(on_screen, trend_s=120)), 0.17)
    cut_s = footage.shots.start_s[1:]
    scene_changes = _mean_around(_mean_around(_count(cut_s[np.diff(footage.shots.scene) > 0], steps), 4), 4)
    yield Signal(_during(-_detail(scene_changes, trend_s=120)), 0.11)
    cuts = _detail(_mean_around(_mean_around(_count(cut_s, steps), 0.5), 0.5), trend_s=3)
    yield Signal(np.stack([np.zeros(steps), cuts]), 0.17)
    # Many subtitlers snap a cue's edges to a cut that is near.
    on_cut = _detail(_mean_around(_count(cut_s, steps), 0.35), trend_s=1.5)
    yield Signal(np.stack([on_cut, np.zeros(steps)]), 0.0)
    yield Signal(np.stack([np.zeros(steps), on_cut]), 0.0)


def _of_lips(footage: Footage, steps: int) -> Iterator[Signal]:
    known = np.isfinite(footage.faces.lip_motion)
    motion = abs(footage.faces.lip_motion[known])
    if not motion.any():
        return
    level = motion / (motion + np.median(motion[motion > 0]))  # sources differ in scale
    time_s = footage.faces.time_s[known]
    moving = _count(time_s, steps, level - level.mean()) / np.maximum(_count(time_s, steps), 1)
    yield from _of_talking(moving, strength_during=0.2, strength_at_edges=0.12)


def _of_talking(level: Floats, strength_during: float, strength_at_edges: float) -> Iterator[Signal]:
    level = np.roll(level, -1)  # a subtitle comes a moment before its speech
    yield Signal(_during(_detail(level, trend_s=10)), strength_during, shows_speech=True)
    for trend_s in (3, 120):  # for short cues that are timed tightly, and for dialogue that is sparse
        yield Signal(_during(_detail(level, trend_s)), 0.0, shows_speech=True)
    pause = -_detail(_mean_around(level, 0.3), trend_s=2)
    yield Signal(np.stack([pause, pause]), strength_at_edges, shows_speech=True)


def _during(level: Floats) -> Floats:
    running = np.cumsum(level - level.mean())
    running -= running.mean()
    return np.stack([-running, running])


def _count(time_s: Floats, steps: int, weights: Floats | None = None) -> Floats:
    """[step], how many of the times fall there."""
    step = np.clip(np.rint(time_s / STEP_S), 0, steps - 1).astype(np.int64)
    return np.bincount(step, weights, steps).astype(float)


def _detail(level: np.ndarray, trend_s: float) -> Floats:
    return level - _mean_around(level, trend_s)


def _mean_around(level: np.ndarray, width_s: float) -> Floats:
    reach = int(width_s / STEP_S / 2)
    width = 2 * reach + 1
    running = np.cumsum(np.pad(level, (reach + 1, reach), mode="symmetric"), dtype=float)
    return (running[width:] - running[:-width]) / width
