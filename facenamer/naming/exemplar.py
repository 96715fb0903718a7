"""`method=exemplar`, the baseline of both papers (Everingham et al.): speaking faces take the transcript's speaker,
and a classifier trained on them names the rest."""

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Episode, Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.footage import Floats, Ints
from facenamer.naming.active import centred_unit
from facenamer.naming.checking import checked
from facenamer.naming.grouping import group_tracks
from facenamer.naming.supervision import check_transcript, has_seeds
from facenamer.naming.svm import balanced_hinges, fit_svms, shares
from facenamer.settings.stages import NamingSettings
from facenamer.support.device import pick_device
from facenamer.support.spans import inside, overlapping

LEAST_SPEECH_S = 0.5
AGREEMENT = 0.75  # the share of a track's speech that must be one character's
SHARPNESS = 6.0  # log odds for each unit of an SVM's margin
NEAREST_SHARPNESS = 15.0  # log odds for each unit of cosine
ROWS_AT_ONCE = 2048


def lip_ranks(lip_motion: Floats) -> Floats:
    """[face]: the share of faces whose lips move less, whatever the source's scale and sign; NaN where not known."""
    size = np.abs(lip_motion)
    known = np.sort(size[~np.isnan(size)])
    return np.where(np.isnan(size), np.nan, np.searchsorted(known, size) / max(len(known), 1))


def speaking_names(episode: Episode, names: tuple[str, ...], speaking: float) -> Ints:
    """[track]: the index of the name whose lines the track speaks, or -1.

    A line goes to the face whose lips move most during it, if they rank above `speaking`. Where the episode has no
    lip motion at all, it goes to a face that is alone on screen.
    """
    faces = episode.footage.faces
    tracks = episode.footage.tracks
    lines = [line for line in episode.script.lines if line.speaker in names and not line.off_screen]
    if not lines or not len(tracks):
        return np.full(len(tracks), -1)
    speaker = np.array([names.index(line.speaker) for line in lines])
    start_s, end_s = np.array([(line.start_s, line.end_s) for line in lines]).T
    middle_s = (start_s + end_s) / 2
    one, other = overlapping(middle_s, middle_s, start_s, end_s)
    is_shared = np.isin(np.arange(len(lines)), one[speaker[one] != speaker[other]])

    rank = lip_ranks(faces.lip_motion)
    has_lips = not np.isnan(rank).all()
    line, face = inside(faces.time_s, start_s, end_s)
    counts = ~is_shared[line] & ~(has_lips & np.isnan(rank[face]))
    line = line[counts]
    face = face[counts]
    pairs, pair, seen = np.unique(line * len(tracks) + faces.track[face], return_inverse=True, return_counts=True)
    line, track = np.divmod(pairs, len(tracks))
    seconds = seen * ((tracks.end_s - tracks.start_s) / np.diff(episode.footage.first_face))[track]
    if has_lips:
        motion = np.bincount(pair, rank[face], len(pairs)) / seen * (seconds >= LEAST_SPEECH_S)
        most = np.zeros(len(lines))
        np.maximum.at(most, line, motion)
        speaks = (motion == most[line]) & (motion > speaking)
    else:
        speaks = np.bincount(line, minlength=len(lines))[line] == 1

    speech_s = np.zeros((len(tracks), len(names)))
    np.add.at(speech_s, (track[speaks], speaker[line[speaks]]), seconds[speaks])
    is_clear = speech_s.max(axis=1) >= np.maximum(AGREEMENT * speech_s.sum(axis=1), LEAST_SPEECH_S)
    return np.where(is_clear, speech_s.argmax(axis=1), -1)


def svm_log_odds(faces: Tensor, label: Tensor, name_count: int, c: float) -> Tensor:
    """[face, name], from descriptors [face, dim] and labels [face], which are -1 but for exemplars.

    The unlabelled faces together weigh as much as the other names' exemplars, as negatives of every name.
    Without them, strangers would fall to somebody.
    """
    own = (label == torch.arange(name_count, device=label.device)[:, None]).to(faces.dtype)  # [name, face]
    negative = shares((label >= 0) * (1 - own)) + shares((label < 0).to(faces.dtype))
    margin = fit_svms(faces, balanced_hinges(own, negative, c)).scores(faces)
    margin = margin.masked_fill(own.sum(dim=1) == 0, -torch.inf)
    margin[:, -1].clamp_(min=0)  # a face that every SVM rejects is unknown
    return SHARPNESS * margin


def nearest_log_odds(faces: Tensor, label: Tensor, name_count: int) -> Tensor:
    """As svm_log_odds: a Gaussian of the distance to each name's nearest exemplar. It refuses no face."""
    known = faces[label >= 0]
    label = label[label >= 0]
    log_odds = faces.new_full((len(faces), name_count), -torch.inf)
    for rows, best in zip(faces.split(ROWS_AT_ONCE), log_odds.split(ROWS_AT_ONCE), strict=True):
        best.scatter_reduce_(1, label.expand(len(rows), -1), NEAREST_SHARPNESS * rows @ known.T, "amax")
    return log_odds


@checked
def name_tracks(show: Show, settings: NamingSettings, hints: Hints) -> Naming:
    check_transcript(show, settings, hints, "exemplar", directions=False)
    speaker = np.concatenate([speaking_names(each, show.names, settings.exemplar_speaking) for each in show.episodes])
    if (speaker < 0).all() and not has_seeds(hints):
        raise InputError("method=exemplar saw no face speak a transcript's line; try method=em or method=dialogue")
    return classify_tracks(show, settings, hints, speaker)


def classify_tracks(show: Show, settings: NamingSettings, hints: Hints, speaker: Ints) -> Naming:
    """Name every track from the hints and from `speaker` [track], an index into the show's names or -1."""
    label = np.where(show.mask(hints.labels), show.name_indices(hints.labels), speaker)
    descriptors = show.column("descriptor")
    if hints.exemplars and hints.exemplars.name:
        descriptors = np.concatenate([descriptors, hints.exemplars.descriptor])
        label = np.append(label, [show.names.index(name) for name in hints.exemplars.name])

    device = pick_device(settings.device)
    faces = torch.as_tensor(centred_unit(descriptors.astype(np.float32)), device=device)
    labels = torch.as_tensor(label, device=device)
    if settings.exemplar_classifier == "svm":
        log_odds = svm_log_odds(faces, labels, len(show.names), settings.exemplar_c)
    else:
        log_odds = nearest_log_odds(faces, labels, len(show.names))
    probability = log_odds[: show.track_count].softmax(dim=1).cpu().double().numpy()

    # An exemplar keeps its name; the classifier only says how sure that is.
    own = label[: show.track_count, None] == np.arange(len(show.names))
    kept = np.where(own.any(axis=1), 0.0 if settings.exemplar_relabel else 0.501, 0.0)
    kept[list(hints.labels)] = 1
    probability = kept[:, None] * own + (1 - kept[:, None]) * probability / probability.sum(axis=1, keepdims=True)
    return Naming(show.names, probability, group_tracks(show, settings, hints), seeds=tuple(sorted(hints.labels)))
