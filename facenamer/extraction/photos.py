"""Faces in still images, described as those of a video are."""

import numpy as np
import torch
from PIL import Image

from facenamer.extraction.assembly import faces_of, tracks_of
from facenamer.extraction.networks import Networks
from facenamer.extraction.recipe import PRESETS, Recipe
from facenamer.extraction.sampling import Sampler
from facenamer.extraction.scan import Sightings, Timeline
from facenamer.faces.runtime import true_float32
from facenamer.footage import Footage, Shots, Source


@torch.inference_mode()
@true_float32()
def describe_photo(photo: Image.Image, recipe: Recipe, networks: Networks, source: Source) -> Footage:
    size = recipe.preset.working_size(*photo.size)
    pictures = torch.from_numpy(np.array(photo.resize(size)))[None].to(networks.device)
    min_face_px = min(preset.min_face_px(*size) for preset in (recipe.preset, PRESETS["thorough"]))
    found = networks.detector.search(pictures, torch.zeros(1, dtype=torch.long, device=networks.device), min_face_px)
    if len(found.frame):
        # Refining, as a followed face is refined, places the landmarks better. Its score is the verdict.
        found = networks.detector.refine(pictures, found.frame, found.box)
    found = found.take(found.score > recipe.detector.sure_score)
    found = found.take((found.box[:, 2:] - found.box[:, :2]).prod(1).argsort(descending=True))

    track = np.arange(len(found.frame))
    sampler = Sampler(networks, recipe.preset.samples)
    on_host = found.to_host()
    sampler.add(pictures, on_host, track, np.zeros(1, np.intp))
    samples, portraits = sampler.finish(np.ones(len(track), bool))
    frame, box, score, landmarks = on_host
    scale = np.divide(photo.size, size, dtype=np.float32)
    sightings = Sightings(frame, track, box * np.tile(scale, 2), score, landmarks * scale, np.full_like(score, np.nan))
    zero = np.zeros(1)
    faces, end_s = faces_of(Timeline(zero, zero, zero.astype(bool)), sightings, track, source)
    tracks = tracks_of(samples, portraits, track, faces, end_s)
    return networks.normalised(Footage(faces, tracks, Shots(zero, zero, np.zeros(1, np.intp)), source))
