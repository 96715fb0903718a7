"""A run's `state/`: a file of footage for each episode, and one file for all the rest.

The rest is the dataclasses themselves as JSON, with their arrays beside it. A new field with a default needs no code
here, and opens from older files.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, with_config

from facenamer.episode import Episode, Hints, Naming, Show, Voices
from facenamer.errors import InputError
from facenamer.footage import Footage
from facenamer.run.folders import NAMING, STATE, find_run
from facenamer.run.result import Run
from facenamer.run.version_1 import from_version_1
from facenamer.script import Character, Script
from facenamer.settings import Settings
from facenamer.support.archive import load_footage, read_arrays, save_footage, write_arrays

RUN_VERSION = 2
CONTENT = "content"  # the array that holds the JSON


@dataclass(frozen=True)
class StoredEpisode:
    id: str
    footage: str  # the name of its file
    video: str | None
    script: Script
    voices: Voices | None = None


@with_config(ConfigDict(arbitrary_types_allowed=True))
@dataclass(frozen=True)
class StoredRun:
    settings: dict[str, Any]
    given_keys: tuple[str, ...]  # those of the settings that were not left to their defaults
    episodes: tuple[StoredEpisode, ...]
    cast: tuple[Character, ...]
    typed_names: tuple[str, ...]
    naming: Naming
    hints: Hints
    problems: dict[str, str]
    notices: tuple[str, ...]
    first_group: np.ndarray | None


def save_state(run: Run, folder: Path | None = None) -> None:
    """Write into `folder`, by default the run's own."""
    folder = folder or run.folder
    episodes = []
    for episode in run.show.episodes:
        file = footage_file_name(episode.footage)
        save_footage(episode.footage, folder / STATE / file)
        video = str(episode.video) if episode.video else None
        episodes.append(StoredEpisode(episode.id, file, video, episode.script, episode.voices))
    stored = StoredRun(
        settings=run.settings.as_json(),
        given_keys=tuple(sorted(run.settings.model_fields_set)),
        episodes=tuple(episodes),
        cast=run.show.cast,
        typed_names=run.show.typed_names,
        naming=run.naming,
        hints=run.hints,
        problems=dict(run.problems),
        notices=run.notices,
        first_group=run.first_group,
    )
    arrays: dict[str, Any] = {}
    content = json.dumps(stored, default=partial(_encode, arrays)).encode()
    write_arrays(folder / NAMING, RUN_VERSION, {}, {**arrays, CONTENT: np.frombuffer(content, np.uint8)})


def load_run(folder: Path | str) -> Run:
    """A run as it was last written. `facenamer.open_run` also applies the corrections made since."""
    folder = find_run(Path(folder))
    header, arrays = read_arrays(folder / NAMING, RUN_VERSION, 1)
    try:
        if CONTENT in arrays:
            content = json.loads(arrays[CONTENT].tobytes(), object_hook=partial(_decode, arrays))
        else:
            content = from_version_1(header, arrays)
        stored = _adapter().validate_python(content)
        settings = Settings.from_stored({**stored.settings, "output": folder}).as_given(stored.given_keys)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / NAMING}: damaged ({' '.join(str(error).splitlines()[:3])})") from error
    episodes = tuple(_episode(folder, episode) for episode in stored.episodes)
    show = Show(episodes, stored.cast, typed_names=stored.typed_names)
    return Run(folder, settings, show, stored.naming, stored.hints, stored.problems, stored.notices, stored.first_group)


def footage_file_name(footage: Footage) -> str:
    """By content, so that a new run's footage never replaces what the run before it still needs."""
    digest = hashlib.sha256(json.dumps(asdict(footage.source), sort_keys=True).encode())
    for column in (footage.tracks.start_s, footage.tracks.descriptor, footage.shots.start_s, footage.shots.scene):
        digest.update(column.tobytes())
    return f"footage-{digest.hexdigest()[:16]}.npz"


def _episode(folder: Path, stored: StoredEpisode) -> Episode:
    footage = load_footage(folder / STATE / Path(stored.footage).name)
    return Episode(stored.id, footage, stored.script, Path(stored.video) if stored.video else None, stored.voices)


@cache
def _adapter() -> TypeAdapter[StoredRun]:
    return TypeAdapter(StoredRun)


def _encode(arrays: dict[str, Any], value: Any) -> Any:
    """What JSON lacks. Arrays go into `arrays`, and a mapping becomes pairs because its keys may be numbers."""
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"$array": name}
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        items = ((name, getattr(value, name)) for name in value.__dataclass_fields__)
        return {name: {"$pairs": list(item.items())} if isinstance(item, Mapping) else item for name, item in items}
    return sorted(value)  # a set


def _decode(arrays: dict[str, Any], value: dict[str, Any]) -> Any:
    if "$array" in value:
        return arrays[value["$array"]]
    if "$pairs" in value:
        return {tuple(key) if isinstance(key, list) else key: item for key, item in value["$pairs"]}
    return value
