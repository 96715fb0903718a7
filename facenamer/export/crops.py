"""A picture of each track's best face, in a folder for each name."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
from PIL import Image

from facenamer.export import EXPORTS, Options
from facenamer.export.view import EpisodeView, file_name, views
from facenamer.footage import Floats
from facenamer.progress import progress
from facenamer.run import Run
from facenamer.support.files import atomic
from facenamer.support.photo_folder import Photo, find_photos
from facenamer.video import frames_at

MARGIN = 0.3  # of the face's size, on each side
COMMENT = "facenamer {facenamer}; {checksum}; {timecode}; named by {named_by}"


def write_faces(run: Run, options: Options) -> Iterator[Path]:
    source = run.settings.input
    photos = find_photos(source) if source and source.is_dir() else {}
    readers = {view: _picture_reader(view, photos.get(view.episode.id)) for view in views(run, options)}
    path = run.folder / EXPORTS / "faces"
    # The folder is replaced whole, or a renamed face would stay under its old name too.
    with atomic(path) as scratch, progress("Cropping", run.is_face.sum(), "face") as advance:
        scratch.mkdir()
        for view, pictures_at in readers.items():
            faces = view.episode.footage.faces
            best = _best_faces(view)
            order = np.argsort(faces.time_s[best])
            for index, pixels in zip(order, pictures_at(faces.time_s[best[order]]), strict=True):
                track = view.tracks[index]
                file = scratch / file_name(track["name"]) / f"{file_name(view.episode.id)}_{track['track']}.jpg"
                file.parent.mkdir(exist_ok=True)
                comment = COMMENT.format(**view.origin | track, timecode=view.timecode(faces.time_s[best[index]]))
                _crop(pixels, faces.box[best[index]]).save(file, quality=92, comment=comment)
                advance(1)
    yield path


def _crop(pixels: np.ndarray, box: Floats) -> Image.Image:
    height, width = pixels.shape[:2]
    corner, size = np.split(box, 2)
    left, top = (corner - MARGIN * size).clip(0, (width - 1, height - 1)).astype(int)
    right, bottom = np.maximum(corner + (1 + MARGIN) * size, (left + 1, top + 1)).astype(int)
    return Image.fromarray(pixels[top:bottom, left:right])


def _picture_reader(view: EpisodeView, photo: Photo | None) -> Callable[[Floats], Iterator[np.ndarray]]:
    """What gives the episode's picture at each of some times. A captioned photo is the same at all of them."""
    if photo is None or view.episode.footage.source.duration_s:  # an image beside a video is only its poster
        return partial(frames_at, view.video("format=faces"))

    def still(times_s: Floats) -> Iterator[np.ndarray]:
        from facenamer.video.photos import read_photo

        return repeat(np.asarray(read_photo(photo.image).convert("RGB")), len(times_s))

    return still


def _best_faces(view: EpisodeView) -> np.ndarray:
    """[track], the row of its largest, most frontal and surest face."""
    faces = view.episode.footage.faces
    quality = faces.box[:, 3] * np.cos(np.radians(np.nan_to_num(faces.yaw_deg)))
    quality = quality * (1 if faces.score is None else np.nan_to_num(faces.score) ** 4)
    return np.lexsort((-quality, faces.track))[view.episode.footage.first_face[view.kept]]
