"""What is on screen between two times, for many people and times at once."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.footage import Floats, Footage, Ints

CELL_S = 0.2  # sightings are pooled to this rate, so that every source counts alike
LONGEST_SIGHTING_S = 1.0
CHANNELS = ("seen", "share", "size", "off_centre", "profile", "lips")


@dataclass(frozen=True, eq=False)
class Cells:
    """A row for each track and fifth of a second in which it is seen."""

    track: Ints  # [cell]
    time_s: Floats  # [cell]
    amount: Floats  # [cell, channel]: seconds, times the channel's value


def pool_sightings(footage: Footage) -> Cells:
    faces = footage.faces
    step = np.floor((faces.time_s - faces.time_s.min()) / CELL_S).astype(int)
    _, first, cell = np.unique(faces.track * (step.max() + 1) + step, return_index=True, return_inverse=True)

    def mean(values: Floats) -> Floats:
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(cell, np.where(known, values, 0)) / np.bincount(cell, known)

    track = faces.track[first]
    time_s = mean(faces.time_s)
    goes_on = np.append(np.diff(track) == 0, False)
    seconds = np.where(goes_on, np.append(np.diff(time_s), 0).clip(max=LONGEST_SIGHTING_S), CELL_S)
    x, _, width, height = faces.box.T
    area = mean(width * height).clip(min=1e-12)
    profile = mean(np.abs(faces.yaw_deg) / 90)
    values = {
        "seen": np.ones(len(first)),
        "share": area / np.bincount(step[first], area)[step[first]],
        "size": np.log(area / np.median(area)).clip(-4, 2) / 2,
        "off_centre": np.abs(2 * mean(x + width / 2) / max(footage.source.width, 1) - 1).clip(max=1),
        "profile": centred_rank(profile),
        "lips": centred_rank(mean(np.abs(faces.lip_motion))),
    }
    return Cells(track, time_s, np.stack([values[channel] * seconds for channel in CHANNELS], axis=1))


def centred_rank(values: Floats) -> Floats:
    """From -1 to 1 whatever the source's scale; 0 where not known, and everywhere for a constant."""
    known = np.isfinite(values)
    _, level, count = np.unique(values[known], return_inverse=True, return_counts=True)
    rank = np.zeros(len(values))
    rank[known] = ((2 * np.cumsum(count) - count) / max(known.sum(), 1) - 1)[level]
    return rank


class Screen:
    """Running sums over one episode's cells, ordered by person and time."""

    def __init__(self, cells: Cells, track_person: Ints) -> None:
        self.people = int(track_person.max()) + 1
        self._first_s = float(cells.time_s.min()) - 1
        self._span_s = float(cells.time_s.max()) - self._first_s + 1
        key = torch.from_numpy(track_person[cells.track] * self._span_s + (cells.time_s - self._first_s))
        self._key, order = key.sort(stable=True)
        sums = torch.from_numpy(cells.amount)[order].cumsum(0)
        self._sums = torch.cat([sums.new_zeros(1, len(CHANNELS)), sums])
        self.seconds = torch.from_numpy(np.bincount(track_person[cells.track], cells.amount[:, 0])).float()
        self.share = self.seconds / self.seconds.sum()

    def _row(self, person: Tensor, time_s: Tensor) -> Tensor:
        return torch.searchsorted(self._key, person.double() * self._span_s + self._inside(time_s)[:, None])

    def _inside(self, time_s: Tensor) -> Tensor:
        return (time_s - self._first_s).clamp(0, self._span_s)

    def between(self, person: Tensor, start_s: Tensor, end_s: Tensor) -> dict[str, Tensor]:
        """Each channel's mean [span, candidate] over the spans [span], for the people [span, candidate]."""
        first, last = (self._sums.index_select(0, self._row(person, each).flatten()) for each in (start_s, end_s))
        sums = (last - first).float().view(*person.shape, len(CHANNELS))
        means = sums / torch.maximum((end_s - start_s).clamp(min=CELL_S).float()[:, None, None], sums[..., :1])
        return dict(zip(CHANNELS, means.unbind(-1), strict=True))

    def nearest(self, start_s: Tensor, end_s: Tensor, count: int) -> Tensor:
        """[span, candidate]: the people whose sightings come closest to each span, the longer seen first."""
        person = torch.arange(self.people)[None]
        first, last = self._row(person, start_s), self._row(person, end_s)
        key = torch.cat([torch.tensor([-torch.inf]), self._key, torch.tensor([torch.inf])])
        before, after = (key[row] - person.double() * self._span_s for row in (first, last + 1))
        away_s = torch.minimum(
            torch.where(before > 0, self._inside(start_s)[:, None] - before, self._span_s),
            torch.where(after < self._span_s, after - self._inside(end_s)[:, None], self._span_s),
        )
        away_s = torch.where(last > first, 0, away_s)
        order = ((away_s + 3) / self.seconds.sqrt()).argsort(dim=1, stable=True)
        return order[:, :count]
