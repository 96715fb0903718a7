"""Someone else's tracks, read into the same Footage that extraction gives."""

import hashlib
import io
from pathlib import Path

import numpy as np

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.footage import IMPORTED, Faces, Floats, Footage, Shots, Source, Tracks
from facenamer.support.files import read_bytes
from facenamer.support.tables import read_table

GUESSED_SCENE_S = 60.0


def load_imported(files: EpisodeFiles) -> Footage:
    if files.faces is None or files.descriptors is None:
        raise InputError(
            f"{files.faces or files.descriptors}: imported tracks need NAME.faces.csv and NAME.descriptors.npy"
        )
    table = read_table(files.faces, ["track", "time_s", "x", "y", "w", "h"])
    number, track = np.unique(table.integers("track"), return_inverse=True)
    time_s = table.numbers("time_s")
    order = np.lexsort((time_s, track))
    faces = Faces(
        track=track[order],
        time_s=time_s[order],
        box=table.boxes()[order].astype(np.float32),
        yaw_deg=table.numbers("yaw_deg", optional=True)[order].astype(np.float32),
        lip_motion=table.numbers("lip_motion", optional=True)[order].astype(np.float32),
    )
    edges = np.searchsorted(faces.track, np.arange(len(number) + 1))
    descriptor = _read_descriptors(files.descriptors, len(number))
    tracks = Tracks(number, faces.time_s[edges[:-1]], faces.time_s[edges[1:] - 1], descriptor)
    shots = _read_shots(files.shots) if files.shots else _shots_between(tracks)
    width, height = np.ceil((faces.box[:, :2] + faces.box[:, 2:]).max(axis=0, initial=1))
    source = Source(
        checksum=f"sha256:{hashlib.sha256(files.faces.read_bytes()).hexdigest()}",
        embedder=f"{IMPORTED}-{descriptor.shape[1]}",
        detector=IMPORTED,
        duration_s=float(tracks.end_s.max(initial=shots.end_s[-1])),
        width=int(width),
        height=int(height),
    )
    return Footage(faces, tracks, shots, source)


def _read_descriptors(path: Path, track_count: int) -> Floats:
    try:
        descriptor = np.lib.format.read_array(io.BytesIO(read_bytes(path)), allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise InputError(f"{path}: not a whole .npy array of numbers ({error})") from error
    if descriptor.ndim != 2 or len(descriptor) != track_count or not descriptor.shape[1]:
        raise InputError(f"{path}: has shape {descriptor.shape}, but needs a row for each of {track_count} tracks")
    if descriptor.dtype.kind not in "fiu" or not np.isfinite(descriptor).all():
        raise InputError(f"{path}: holds values that are not finite numbers")
    return descriptor.astype(np.float32)


def _read_shots(path: Path) -> Shots:
    table = read_table(path, ["start_s", "end_s", "scene"])
    if not len(table):
        raise InputError(f"{path}: has no shots; fill it or remove it")
    start_s = table.numbers("start_s")
    end_s = table.numbers("end_s")
    if (backwards := end_s < start_s).any():
        raise table.error(int(backwards.argmax()), "end_s", "which is before its start")
    order = np.argsort(start_s, kind="stable")
    label = np.array(table.texts("scene"))[order]
    return Shots(start_s[order], end_s[order], np.cumsum([0, *(label[1:] != label[:-1])]))


def _shots_between(tracks: Tracks) -> Shots:
    """Without a shot list: cut wherever no track is on screen, and start a scene about once a minute."""
    order = np.argsort(tracks.start_s)
    covered_s = np.maximum.accumulate(tracks.end_s[order])
    later_start_s = tracks.start_s[order][1:]
    start_s = np.append(tracks.start_s.min(initial=0.0), later_start_s[later_start_s > covered_s[:-1]])
    scene = np.unique(start_s // GUESSED_SCENE_S, return_inverse=True)[1]
    return Shots(start_s, np.append(start_s[1:], tracks.end_s.max(initial=0.0)), scene)
