"""Faces in still images, described as those of a video are."""

import numpy as np
import torch
from PIL import Image

from facenamer.extraction.assembly import faces_of, tracks_of
from facenamer.extraction.models import load_models
from facenamer.extraction.portraits import Portraits
from facenamer.extraction.recipe import PRESETS, Recipe
from facenamer.extraction.scan import Scan
from facenamer.faces.runtime import true_float32
from facenamer.footage import Footage, Shots, Source
from facenamer.settings.extraction import ExtractionSettings


@torch.inference_mode()
@true_float32()
def describe_photo(photo: Image.Image, recipe: Recipe, settings: ExtractionSettings, source: Source) -> Footage:
    models, size = load_models(settings), recipe.preset.working_size(*photo.size)
    pictures = torch.from_numpy(np.array(photo.resize(size)))[None].to(models.device)
    detector, first = models.detector, torch.zeros(1, dtype=torch.long, device=models.device)
    min_face_px = min(preset.min_face_px(*size) for preset in (recipe.preset, PRESETS["thorough"]))
    found = detector.search(pictures, first, min_face_px)
    # A second look, as a followed face has, places the landmarks better. Its score is the verdict.
    found = detector.look_at(pictures, found.frame, found.box)
    found = found.take(found.score > detector.sure_score)
    found = found.take((found.box[:, 2:] - found.box[:, :2]).prod(1).argsort(descending=True))

    track, portraits = np.arange(len(found.frame)), Portraits(models, recipe.preset.samples)
    portraits.add(pictures, found, track)
    frame, box, score, landmarks = (column.cpu().numpy() for column in found)
    scale, zero, nothing = np.divide(photo.size, size, dtype=np.float32), np.zeros(1), np.zeros(0)
    scan = Scan(
        np.zeros(2), zero, zero, zero.astype(bool), track[:0], nothing, nothing,
        frame, track, box * np.tile(scale, 2), score, landmarks * scale, np.full_like(score, np.nan), nothing,
        **portraits.finish(np.ones(len(track), bool)),
    )  # fmt: skip
    faces, end_s = faces_of(scan, track, source)
    return Footage(faces, tracks_of(scan, track, faces, end_s), Shots(zero, zero, np.zeros(1, np.intp)), source)
