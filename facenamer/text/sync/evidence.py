"""Signals weighed into one score of how well cues lie on a video, in standard deviations of chance.

Chance is the same cues at other shifts, taken around the video's end. Neighbouring cues' scores are far from
independent, so its spread is measured on runs of cues as long as those that will be judged.
"""

from collections.abc import Sequence

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.text.sync.signals import STEP_S, Signal

_LONGEST_CUE_S = 12.0
_SAMPLES = 200


def in_steps(spans_s: Floats) -> Ints:
    """[cue, (start, end)]"""
    return np.rint(np.minimum(spans_s, spans_s[:, :1] + _LONGEST_CUE_S) / STEP_S).astype(np.int64)


class Evidence:
    """At a wrong place, the sum of n cues' scores has mean 0 and variance n, for n near `run`."""

    def __init__(self, signals: Sequence[Signal], spans: Ints, run: int, weights: Floats | None = None) -> None:
        self._signals = signals
        scores = np.stack([signal.score for signal in signals], dtype=np.float32)  # [signal, edge, step]
        self.steps = scores.shape[2]
        covariance = _covariance_at_chance(scores, spans, min(run, len(spans)))
        spread = np.sqrt(np.diag(covariance)) + 1e-9
        self._correlation = covariance / np.outer(spread, spread)
        if run < len(spans):  # where cues abut, the errors of a run cancel, and those of a shorter one do not
            spread = np.maximum(spread, np.sqrt(np.diag(_covariance_at_chance(scores, spans, 2))))
        self._scores = scores / spread[:, None, None]
        self._least = np.array([signal.strength for signal in signals])
        self._shows_speech = np.array([signal.shows_speech for signal in signals])
        self.least_strength = float(self._least @ self._least / self._spread(self._least))
        self._weights = self._least if weights is None else weights
        self.score = self._weighted(self._weights)  # [(at_start, at_end), step]

    def learn(self, spans: Ints) -> None:
        """Weigh each signal by how well it agrees with cues that are taken to be rightly placed."""
        start, end = spans[self.holds(spans)].T
        mean = (self._scores[:, 0, start] + self._scores[:, 1, end]).mean(axis=1)
        self._weights = np.maximum(mean + self._least, 0.1 * self._least)
        self.score = self._weighted(self._weights)

    def of_run(self, spans: Ints) -> float:
        """Of some of the cues together, against their own chance."""
        return float(Evidence(self._signals, spans, len(spans), self._weights).of_all(spans))

    def holds(self, spans: Ints) -> Bools:
        """[..., cue], whether it lies within the video."""
        return (spans[..., 0] >= 0) & (spans[..., 1] < self.steps)

    def of_cues(self, spans: Ints, speech_only: bool = False) -> Floats:
        """[..., cue]; 0 outside the video."""
        at_start, at_end = self._weighted(self._least * self._shows_speech) if speech_only else self.score
        scores = at_start.take(spans[..., 0], mode="clip") + at_end.take(spans[..., 1], mode="clip")
        return scores * self.holds(spans)

    def of_all(self, spans: Ints, speech_only: bool = False) -> Floats:
        """[...], of the cues together."""
        return self.of_cues(spans, speech_only).sum(axis=-1) / np.sqrt(np.maximum(self.holds(spans).sum(axis=-1), 1))

    def at_every_shift(self, parts: Sequence[Ints]) -> Floats:
        """[part, shift], the sum of each part's scores. Shifts wrap around, so only the best value has a meaning."""
        size = _fast_size(self.steps)
        edges = np.stack([_edge_spectra(part % size, size) for part in parts])  # [part, edge, frequency]
        return np.fft.irfft((np.fft.rfft(self.score, size) * edges.conj()).sum(axis=1), size)

    def _weighted(self, weights: Floats) -> Floats:
        return np.tensordot((weights / self._spread(weights)).astype(np.float32), self._scores, axes=1)

    def _spread(self, weights: Floats) -> float:
        return float(np.sqrt(max(float(weights @ self._correlation @ weights), 1e-12)))


def _covariance_at_chance(scores: Floats, spans: Ints, run: int) -> Floats:
    """[signal, signal], for each cue of a run."""
    steps = scores.shape[2]
    runs = len(spans) // run
    shifts = np.linspace(0, steps, max(_SAMPLES // runs, 16) + 1, endpoint=False, dtype=np.int64)[1:]
    start, end = (spans[: runs * run] % steps).T[:, :, None] + shifts  # [cue, shift] each
    # A signal at a time stays in the processor's cache.
    of_cues = (at_start.take(start, mode="wrap") + at_end.take(end, mode="wrap") for at_start, at_end in scores)
    sums = np.stack([each.reshape(runs, run, -1).sum(axis=1).ravel() for each in of_cues])  # [signal, sample]
    return sums @ sums.T / (sums.shape[1] * run)


def _edge_spectra(spans: Ints, size: int) -> np.ndarray:
    """[(start, end), frequency]"""
    return np.fft.rfft(np.stack([np.bincount(edge, minlength=size) for edge in spans.T], dtype=np.float32))


def _fast_size(steps: int) -> int:
    """A power of two times 9 to 16."""
    unit = 1 << max(steps.bit_length() - 4, 0)
    return (steps // unit + 1) * unit
