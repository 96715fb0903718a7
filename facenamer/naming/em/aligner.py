"""EM on a show: from its frames and faces, and some labelled tracks, to a probability for every track and name."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Exemplars, Show
from facenamer.footage import Floats, Ints
from facenamer.naming.em.faces import list_faces
from facenamer.naming.em.fit import Problem
from facenamer.naming.em.frames import FACES_PER_TRACK, pair_frames
from facenamer.naming.em.learner import Learner
from facenamer.naming.em.links import stack_links
from facenamer.settings import Settings
from facenamer.support.device import pick_device

STRANGERS = 0.1  # the prior share of faces that belong to nobody of the cast


class Aligner:
    """Holds what does not depend on the labels, so that active learning can fit twice."""

    def __init__(self, show: Show, settings: Settings, exemplars: Exemplars | None = None) -> None:
        self.show, self.settings, self.exemplars = show, settings, exemplars
        self.device = pick_device(settings.device)
        self.faces = list_faces(show, exemplars, settings, self.device)
        self.learner = Learner(self.faces.appearance, settings)
        self.frames = pair_frames(show)
        per_track = self.faces.per_track
        self.shown_face = self.frames.shown_track * per_track + self.frames.shown_sample % per_track

    def _label_of_tracks(self, labels: Mapping[int, str]) -> Ints:
        """[track], an index into the show's names; -1 for a track without a label."""
        label = np.full(self.show.track_count, -1)
        label[list(labels)] = [self.show.names.index(name) for name in labels.values()]
        return label

    def pose(self, labels: Mapping[int, str]) -> Problem:
        """A labelled face is linked for good: it leaves its frames, and takes its name with it (section 5.2.4)."""
        frames, name_count, per_track = self.frames, len(self.show.names), self.faces.per_track
        label = self._label_of_tracks(labels)
        shown = label[frames.shown_track] < 0
        taken = (frames.shown_frame * name_count + label[frames.shown_track])[~shown]
        offered = ~np.isin(frames.offered_frame * name_count + frames.offered_name, taken)
        cued = self.learner.likelihood.uses_cues
        named, pictured = (cued * np.log(p / (1 - p)) for p in (frames.named, frames.pictured))
        links = stack_links(
            *(frames.shown_frame[shown], self.shown_face[shown], named[shown]),
            *(frames.offered_frame[offered], frames.offered_name[offered], pictured[offered]),
            self.device,
        )
        face_label = np.repeat(label, per_track)
        if self.exemplars:
            face_label = np.append(face_label, [self.show.names.index(name) for name in self.exemplars.name])
        seeds = (face_label[:, None] == np.arange(name_count)) * FACES_PER_TRACK / per_track
        offers = np.bincount(frames.offered_name[offered], minlength=name_count)
        return Problem(links, *(torch.tensor(x, dtype=torch.float32, device=self.device) for x in (offers, seeds)))

    def probability(self, labels: Mapping[int, str], iterations: int) -> Floats:
        """[track, name]: the mean, over a track's frames, of its link, or of what its looks say where it has none."""
        problem = self.pose(labels)
        result = self.learner.fit(problem, iterations)
        track_count, per_track = self.show.track_count, self.faces.per_track

        def by_track(of_faces: Tensor) -> Tensor:
            return of_faces[: track_count * per_track].view(track_count, per_track, -1)

        found = (result.linked + problem.seeds).sum(dim=0)
        prior = (1 - STRANGERS) * found / found.sum().clamp(min=1e-9)
        prior[-1] += STRANGERS
        if self.settings.em_unlinked == "unknown":
            prior[:-1] = 0
        unlinked = (by_track(result.log_ratio).mean(dim=1) + prior.log()).softmax(dim=1)
        frames = torch.as_tensor(np.bincount(self.frames.shown_track, minlength=track_count)).to(unlinked)
        linked = by_track(result.linked).sum(dim=1) / frames[:, None]
        probability = (linked + (1 - linked.sum(dim=1, keepdim=True)).clamp(min=0) * unlinked).cpu().double().numpy()
        label = self._label_of_tracks(labels)
        probability[label >= 0] = np.eye(len(self.show.names))[label[label >= 0]]
        return probability / probability.sum(axis=1, keepdims=True)
