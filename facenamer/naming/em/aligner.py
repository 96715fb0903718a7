"""EM on a show: from its frames and faces, and some labelled tracks, to a probability for every track and name."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Exemplars, Show
from facenamer.footage import Floats, Ints
from facenamer.naming.em.faces import list_faces
from facenamer.naming.em.fit import Fit, Problem
from facenamer.naming.em.frames import FACES_PER_TRACK, pair_frames
from facenamer.naming.em.learner import Learner
from facenamer.naming.em.links import Members, stack_links
from facenamer.settings.em import EmSettings
from facenamer.support.device import pick_device

STRANGERS = 0.1  # the prior share of faces that belong to nobody of the cast


class Aligner:
    """Holds what does not depend on the labels, so that active learning can fit twice."""

    def __init__(self, show: Show, settings: EmSettings, exemplars: Exemplars | None = None) -> None:
        self.show = show
        self.settings = settings
        self.exemplars = exemplars
        self.device = pick_device(settings.device)
        self.faces = list_faces(show, exemplars, settings, self.device)
        self.learner = Learner(self.faces.appearance, settings)
        self.frames = pair_frames(show)
        per_track = self.faces.per_track
        self.shown_face = self.frames.shown_track * per_track + self.frames.shown_sample % per_track

    def pose(self, labels: Mapping[int, str]) -> Problem:
        """A labelled face is linked for good: it leaves its frames, and takes its name with it (section 5.2.4)."""
        frames = self.frames
        name_count = len(self.show.names)
        label = self.show.name_indices(labels)
        is_shown = label[frames.shown_track] < 0
        taken = (frames.shown_frame * name_count + label[frames.shown_track])[~is_shown]
        is_offered = ~np.isin(frames.offered_frame * name_count + frames.offered_name, taken)
        shown = Members(frames.shown_frame[is_shown], self.shown_face[is_shown], self._cue(frames.named[is_shown]))
        offered = Members(
            frames.offered_frame[is_offered], frames.offered_name[is_offered], self._cue(frames.pictured[is_offered])
        )
        return Problem(
            links=stack_links(shown, offered, self.device),
            offers=self._tensor(np.bincount(offered.index, minlength=name_count)),
            seeds=self._tensor(self._seeds(label)),
        )

    def probability(self, labels: Mapping[int, str], problem: Problem, result: Fit) -> Floats:
        """[track, name]: the mean, over a track's frames, of its link, or of what its face says where it has none."""
        face_counts = (result.linked + problem.seeds).sum(dim=0)
        prior = (1 - STRANGERS) * face_counts / face_counts.sum().clamp(min=1e-9)
        prior[-1] += STRANGERS
        if self.settings.em_unlinked == "unknown":
            prior[:-1] = 0
        by_appearance = (self._by_track(result.log_ratio).mean(dim=1) + prior.log()).softmax(dim=1)
        frame_count = self._tensor(np.bincount(self.frames.shown_track, minlength=self.show.track_count))
        linked = self._by_track(result.linked).sum(dim=1) / frame_count[:, None]
        unlinked = (1 - linked.sum(dim=1, keepdim=True)).clamp(min=0)
        probability = (linked + unlinked * by_appearance).cpu().double().numpy()
        label = self.show.name_indices(labels)
        probability[label >= 0] = np.eye(len(self.show.names))[label[label >= 0]]
        return probability / probability.sum(axis=1, keepdims=True)

    def _cue(self, probability: Floats) -> Floats:
        """Picturedness or namedness as log odds, or 0 under a likelihood that ignores them."""
        return self.learner.likelihood.uses_cues * np.log(probability / (1 - probability))

    def _seeds(self, track_label: Ints) -> Floats:
        """[face, name]. A labelled track counts as three faces, however many it has."""
        face_label = np.repeat(track_label, self.faces.per_track)
        if self.exemplars:
            face_label = np.append(face_label, [self.show.names.index(name) for name in self.exemplars.name])
        return (face_label[:, None] == np.arange(len(self.show.names))) * FACES_PER_TRACK / self.faces.per_track

    def _by_track(self, of_faces: Tensor) -> Tensor:
        """[track, sample, name] from [face, name], without the exemplars."""
        track_count = self.show.track_count
        return of_faces[: track_count * self.faces.per_track].view(track_count, self.faces.per_track, -1)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)
