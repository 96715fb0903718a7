"""The faces that EM aligns: up to three for each track, then the exemplars."""

from dataclasses import dataclass

import numpy as np
import torch

from facenamer.episode import Exemplars, Show
from facenamer.errors import InputError
from facenamer.footage import Floats, Tracks
from facenamer.naming.active import centred_unit
from facenamer.naming.em.codes import Appearance
from facenamer.naming.em.frames import FACES_PER_TRACK
from facenamer.settings.em import EmSettings


@dataclass(frozen=True, eq=False)
class FaceTable:
    """Face t · per_track + s is sample s of the show's row t. Exemplars follow the last track."""

    appearance: Appearance
    per_track: int  # 1 where tracks have only their mean descriptor


def _samples(tracks: Tracks) -> Floats:
    """[track, FACES_PER_TRACK, dim]: the best single faces, and the track's mean where it has fewer."""
    samples = np.repeat(tracks.descriptor[:, None], FACES_PER_TRACK, axis=1)
    if tracks.samples is not None:
        best = tracks.samples[:, :FACES_PER_TRACK]
        np.copyto(samples[:, : best.shape[1]], best, where=~np.isnan(best))
    return samples


def _clothing(show: Show, appearance: str) -> Floats:
    """[track, bin]"""
    seen = [episode for episode in show.episodes if len(episode.footage.tracks)]
    for episode in seen:
        if episode.footage.tracks.clothing is None:
            raise InputError(
                f"em_appearance={appearance}: {episode.id} has no clothing, as imported tracks never do; "
                "use em_appearance=face"
            )
    return np.concatenate([np.asarray(episode.footage.tracks.clothing) for episode in seen])


def list_faces(show: Show, exemplars: Exemplars | None, settings: EmSettings, device: torch.device) -> FaceTable:
    tracks = [episode.footage.tracks for episode in show.episodes if len(episode.footage.tracks)]
    per_track = FACES_PER_TRACK if any(each.samples is not None for each in tracks) else 1
    parts = [_samples(each)[:, :per_track].reshape(len(each) * per_track, -1) for each in tracks]
    if exemplars and exemplars.name:
        parts.append(exemplars.descriptor)
    face = torch.as_tensor(centred_unit(np.concatenate(parts, dtype=np.float32)), device=device)
    if settings.em_appearance == "face":
        return FaceTable(Appearance(face), per_track)
    worn = np.repeat(_clothing(show, settings.em_appearance), per_track, axis=0)
    clothing = np.pad(worn.astype(np.float32), ((0, len(face) - len(worn)), (0, 0)), constant_values=np.nan)
    face_weight = settings.em_face_weight if settings.em_appearance == "both" else 0.0
    return FaceTable(Appearance(face, torch.as_tensor(clothing, device=device), face_weight), per_track)
