"""Character models: typical faces of each name, which name new episodes without any dialogue."""

from pathlib import Path

import numpy as np

from facenamer.episode import Exemplars, Naming, Show
from facenamer.errors import InputError
from facenamer.naming.grouping.context import track_scenes
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.script import UNKNOWN, Character
from facenamer.support.archive import read_arrays, write_arrays

MODEL_VERSION = 1
LEAST_CONFIDENCE = 0.7  # a guess that was saved would come back as a certainty
FACES_A_GROUP = 48
UNKNOWN_FACES = 256  # they keep a look-alike from taking a name, and show a short clip what strangers look like


def save_model(show: Show, naming: Naming, path: Path) -> None:
    exemplars = pick_exemplars(show, naming)
    header = {
        "embedder": show.episodes[0].footage.source.embedder,
        "cast": [[character.name, *character.aliases] for character in show.cast],
        "names": exemplars.name,
    }
    write_arrays(path, MODEL_VERSION, header, {"descriptor": exemplars.descriptor})


def load_model(path: Path) -> tuple[str, tuple[Character, ...], Exemplars]:
    """The embedder that described the faces, the cast, and the faces."""
    header, arrays = read_arrays(path, MODEL_VERSION)
    try:
        cast = tuple(Character(name, tuple(aliases)) for name, *aliases in header["cast"])
        embedder, exemplars = header["embedder"], Exemplars(tuple(header["names"]), arrays["descriptor"])
        sound = exemplars.descriptor.shape[:-1] == (len(exemplars.name),) and np.isfinite(exemplars.descriptor).all()
    except (KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise InputError(f"{path}: not a character model; give the folder of an earlier run")
    return embedder, cast, exemplars


def pick_exemplars(show: Show, naming: Naming) -> Exemplars:
    """One mean face for each sure name, group and scene, thinned out evenly over the show."""
    name, confidence = naming.decide()
    (sure,) = np.nonzero(confidence >= LEAST_CONFIDENCE)
    if not len(sure):
        return Exemplars((), np.zeros((0, show.episodes[0].footage.tracks.descriptor.shape[1]), np.float32))
    name, unknown = name[sure], len(naming.names) - 1
    look = renumber(renumber(naming.group[sure]) * len(naming.names) + name)
    scene = track_scenes(show)[sure]
    appearance = renumber(look * (scene.max() + 1) + scene)
    first = np.unique(appearance, return_index=True)[1]
    kept = []
    for rows in members(renumber(np.where(name == unknown, -1, look)[first])):
        most = UNKNOWN_FACES if naming.names[name[first[rows[0]]]] == UNKNOWN else FACES_A_GROUP
        kept.append(rows[np.unique(np.linspace(0, len(rows) - 1, most).round().astype(int))])
    chosen = np.concatenate(kept)
    descriptor = averaging(appearance)[chosen] @ all_descriptors(show)[sure]
    return Exemplars(tuple(naming.names[index] for index in name[first[chosen]]), descriptor.astype(np.float32))
