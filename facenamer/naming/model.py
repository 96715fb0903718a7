"""Character models: typical faces and voices of each name. The faces name new episodes without any dialogue."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facenamer.episode import Exemplars, KnownVoices, Naming, Show
from facenamer.errors import InputError
from facenamer.footage import Floats
from facenamer.naming.dialogue.hearing import hear_lines
from facenamer.naming.grouping.context import track_scenes
from facenamer.naming.grouping.linkage import averaging, members, renumber
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.script import UNKNOWN, Character
from facenamer.support.archive import read_arrays, write_arrays
from facenamer.support.rows import evenly

MODEL_VERSION = 2
LEAST_CONFIDENCE = 0.7  # a guess that was saved would come back as a certainty
FACES_A_GROUP = 48
UNKNOWN_FACES = 256  # they keep a look-alike from taking a name, and show a short clip what strangers look like
LEAST_VOICE_CONFIDENCE = 0.9
LEAST_SPEECH_S = 1.0
LINES_A_VOICE = 40


class CharacterModels(NamedTuple):
    embedder: str  # that described the faces
    cast: tuple[Character, ...]
    exemplars: Exemplars


def save_model(show: Show, naming: Naming, path: Path, doubted: Collection[tuple[int, int]] = ()) -> None:
    """`doubted` holds the (episode, line) of each line whose speaker the user called unknown."""
    exemplars = pick_exemplars(show, naming)
    header = {
        "embedder": show.episodes[0].footage.source.embedder,
        "cast": [[character.name, *character.aliases] for character in show.cast],
        "names": exemplars.name,
    }
    arrays = {"descriptor": exemplars.descriptor}
    if voices := pick_voices(show, naming, doubted):
        header |= {"voice_model": voices.model, "voice_names": voices.name}
        arrays |= {"voice_descriptor": voices.descriptor, "voice_speech_s": voices.speech_s}
    write_arrays(path, MODEL_VERSION, header, arrays)


def load_model(path: Path) -> CharacterModels:
    """Version 1 has no voices."""
    header, arrays = read_arrays(path, MODEL_VERSION, 1)
    try:
        embedder = header["embedder"]
        cast = tuple(Character(name, tuple(aliases)) for name, *aliases in header["cast"])
        voices = _stored_voices(header, arrays) if "voice_model" in header else None
        exemplars = Exemplars(tuple(header["names"]), arrays["descriptor"], voices)
        _check_descriptors(exemplars)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path}: not a character model; give the folder of an earlier run") from None
    return CharacterModels(embedder, cast, exemplars)


def _stored_voices(header: dict[str, Any], arrays: dict[str, Any]) -> KnownVoices:
    speech_s = arrays["voice_speech_s"]
    voices = KnownVoices(header["voice_model"], tuple(header["voice_names"]), arrays["voice_descriptor"], speech_s)
    _check_descriptors(voices)
    if speech_s.shape != (len(voices.name),) or not np.isfinite(speech_s).all():
        raise ValueError("each line needs a duration")
    return voices


def _check_descriptors(named: Exemplars | KnownVoices) -> None:
    if named.descriptor.shape[:-1] != (len(named.name),) or not np.isfinite(named.descriptor).all():
        raise ValueError("each name needs a descriptor")


def pick_voices(show: Show, naming: Naming, doubted: Collection[tuple[int, int]] = ()) -> KnownVoices | None:
    """Lines whose speaker is sure and heard for long enough, thinned out evenly over the show."""
    model = ""
    of_name: dict[str, list[tuple[Floats, float]]] = defaultdict(list)
    for index, (episode, speakers, turns) in enumerate(zip(show.episodes, naming.speakers, naming.turns, strict=False)):
        if not episode.voices:
            continue
        model = episode.voices.model
        heard = hear_lines(episode.script.lines, episode.voices)
        for line, speech_s in enumerate(heard.speech_s.tolist()):
            is_sure = turns[line].confidence >= LEAST_VOICE_CONFIDENCE and (index, line) not in doubted
            if is_sure and speech_s >= LEAST_SPEECH_S:
                of_name[speakers[line]].append((heard.descriptor[line].numpy(), speech_s))
    kept = [(name, *lines[row]) for name, lines in of_name.items() for row in evenly(len(lines), LINES_A_VOICE)]
    if not kept:
        return None
    names, descriptors, durations_s = zip(*kept, strict=True)
    return KnownVoices(model, names, np.stack(descriptors), np.array(durations_s, np.float32))


def pick_exemplars(show: Show, naming: Naming) -> Exemplars:
    """One mean face for each sure name, group and scene, thinned out evenly over the show."""
    name, confidence = naming.decide()
    (sure,) = np.nonzero(confidence >= LEAST_CONFIDENCE)
    if not len(sure):
        return Exemplars((), np.zeros((0, show.episodes[0].footage.tracks.descriptor.shape[1]), np.float32))
    name = name[sure]
    unknown = len(naming.names) - 1
    person = renumber(renumber(naming.group[sure]) * len(naming.names) + name)
    scene = track_scenes(show)[sure]
    appearance = renumber(person * (scene.max() + 1) + scene)
    first = np.unique(appearance, return_index=True)[1]
    kept = []
    for rows in members(renumber(np.where(name == unknown, -1, person)[first])):
        most = UNKNOWN_FACES if naming.names[name[first[rows[0]]]] == UNKNOWN else FACES_A_GROUP
        kept.append(rows[evenly(len(rows), most)])
    chosen = np.concatenate(kept)
    descriptor = averaging(appearance)[chosen] @ all_descriptors(show)[sure]
    return Exemplars(tuple(naming.names[index] for index in name[first[chosen]]), descriptor.astype(np.float32))
