"""Describing a show's tracks and cast photos again, with a tuned network."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Show
from facenamer.extraction import describe_photos
from facenamer.extraction.assembly import KEPT_SAMPLES
from facenamer.faces.runtime import Batcher
from facenamer.footage import Floats, Tracks
from facenamer.inputs.episodes import find_beside
from facenamer.naming.grouping.linkage import averaging
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.stages import PhotoSettings
from facenamer.training.adaptation.faces import TrackFaces, cut_chips
from facenamer.training.adaptation.networks import Backbone, TunedNetwork
from facenamer.video.photos import read_photo


def describe_show(show: Show, network: TunedNetwork, chips: TrackFaces | None, label: str) -> Show:
    """The show with the network's descriptors, under the embedder `label`. A head alone needs no `chips`."""
    if chips is None:
        tracks = [_through_head(episode.footage.tracks, network) for episode in show.episodes]
    else:
        tracks = _from_chips(show, network, chips)
    episodes = []
    for episode, described in zip(show.episodes, tracks, strict=True):
        footage = replace(episode.footage, tracks=described, source=replace(episode.footage.source, embedder=label))
        episodes.append(replace(episode, footage=footage))
    return Show(tuple(episodes), show.cast, typed_names=show.typed_names)


def describe_cast_photos(hints: Hints, network: TunedNetwork, settings: PhotoSettings) -> Hints:
    """The photos are the last of the exemplars. Those before them are a saved model's, and are tuned already."""
    folder = settings.input and find_beside(settings.input, "cast")
    if not (hints.exemplars and hints.photos and folder):
        return hints
    saved, photos = np.split(hints.exemplars.descriptor, [-len(hints.photos)])
    if network.backbone:
        files = [folder.parent / photo.file for photo in hints.photos]
        faces = torch.cat([_photo_chip(file, network.backbone, settings) for file in files])
    else:
        faces = torch.from_numpy(photos)
    descriptor = np.concatenate([saved, _embed(network, faces)])
    return replace(hints, exemplars=replace(hints.exemplars, descriptor=descriptor))


def embed_faces(network: TunedNetwork, faces: TrackFaces) -> Floats:
    """[face, dim]"""
    in_batches = Batcher(network.head.centre.device, on_cpu=16 if network.backbone else 4096, on_gpu=256)
    return np.concatenate(in_batches(lambda rows: _embed(network, faces[rows.numpy()]), torch.arange(len(faces))))


def _through_head(tracks: Tracks, network: TunedNetwork) -> Tracks:
    if not len(tracks):
        return tracks
    samples = None if tracks.samples is None else _embed(network, torch.tensor(tracks.samples))
    return replace(tracks, descriptor=_embed(network, torch.tensor(tracks.descriptor)), samples=samples)


def _from_chips(show: Show, network: TunedNetwork, chips: TrackFaces) -> list[Tracks]:
    embedding = embed_faces(network, chips)
    descriptor = (averaging(chips.track, chips.quality) @ embedding).astype(np.float32)
    samples = np.full((show.track_count, KEPT_SAMPLES, embedding.shape[1]), np.nan, np.float32)
    samples[chips.track, np.arange(len(chips)) - chips.first[chips.track]] = embedding
    return [
        replace(episode.footage.tracks, descriptor=descriptor[show.rows(index)], samples=samples[show.rows(index)])
        for index, episode in enumerate(show.episodes)
    ]


def _photo_chip(file: Path, backbone: Backbone, settings: ExtractionSettings) -> Tensor:
    """[1, rgb, size, size], of the photo's largest face."""
    (footage,) = describe_photos([file], settings)
    return cut_chips(np.asarray(read_photo(file).convert("RGB")), footage.faces, np.arange(1), backbone)


@torch.no_grad()
def _embed(network: TunedNetwork, faces: Tensor) -> Floats:
    """In float32 on every device, so that a saved model's faces and later ones agree."""
    return network(faces.to(network.head.centre.device)).cpu().numpy()
