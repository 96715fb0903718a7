"""The photos in `cast/Name/`, and which face of the show each is most like."""

import logging
from pathlib import Path

import numpy as np

from facenamer.episode import Exemplars, Hints, PhotoMatch, Show
from facenamer.errors import InputError
from facenamer.footage import IMPORTED, Floats
from facenamer.inputs.episodes import find_beside
from facenamer.settings.stages import PhotoSettings
from facenamer.support.photo_folder import PHOTO_ENDINGS

log = logging.getLogger(__name__)

CLEARLY_LARGEST = 2.0  # times the area of the next face in a photo


def read_cast_photos(show: Show, settings: PhotoSettings) -> Hints:
    """The exemplars and matches of the usable photos. Each other photo gets a warning."""
    folder = settings.input and find_beside(settings.input, "cast")
    if not folder:
        return Hints()
    photos = [path for path in sorted(folder.glob("*/[!.]*")) if path.suffix.lower() in PHOTO_ENDINGS]
    if photos and show.episodes[0].footage.source.detector == IMPORTED:
        raise InputError(f"{folder}: photos cannot be compared with imported descriptors; name tracks with labels=")
    faces = {}
    for photo in photos:
        try:
            faces[photo] = _clear_face(photo, settings)
        except InputError as error:
            log.warning("%s; the photo is not used", error)
    if not faces:
        return Hints()
    exemplars = Exemplars(tuple(photo.parent.name for photo in faces), np.stack(list(faces.values())))
    if not show.track_count:
        return Hints(exemplars=exemplars)
    matches = tuple(
        PhotoMatch(photo.relative_to(folder.parent).as_posix(), photo.parent.name, row)
        for photo, row in zip(faces, _closest_tracks(show, exemplars.descriptor), strict=True)
    )
    for match in matches:
        log.info("%s is most like %s", match.file, _where(show, match.row))
    return Hints(exemplars=exemplars, photos=matches)


def _clear_face(photo: Path, settings: PhotoSettings) -> Floats:
    """[dim], the descriptor of the photo's one clear face."""
    from facenamer.extraction import describe_photos

    (footage,) = describe_photos([photo], settings)
    area = footage.faces.box[footage.first_face[:-1], 2:].prod(axis=1)
    if (area * CLEARLY_LARGEST > area.max(initial=0)).sum() != 1:
        raise InputError(f"{photo}: shows {'several faces' if len(area) else 'no face'}")
    return footage.tracks.descriptor[area.argmax()]


def _closest_tracks(show: Show, descriptors: Floats) -> list[int]:
    """For each of `descriptors` [photo, dim], the row with the highest cosine."""
    from facenamer.naming.active import centred_unit

    directions = centred_unit(np.concatenate([descriptors, show.column("descriptor")]))
    photos, tracks = np.split(directions, [len(descriptors)])
    return (photos @ tracks.T).argmax(axis=1).tolist()


def _where(show: Show, row: int) -> str:
    episode, track = show.locate(row)
    tracks = episode.footage.tracks
    minutes, seconds = divmod(int(tracks.start_s[track]), 60)
    return f"track {tracks.number[track]} of {episode.id}, at {minutes}:{seconds:02}"
