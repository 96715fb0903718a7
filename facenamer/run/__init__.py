"""A finished job, and the state that lets a later command open it again."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.episode import NOT_A_FACE, Episode, Exemplars, Hints, Naming, PhotoMatch, Reason, Show
from facenamer.footage import Bools, Floats, Footage
from facenamer.run.folders import NAMING, STATE, find_run
from facenamer.script import UNKNOWN, Character, Direction, Line, Mention, Reference, Script
from facenamer.settings import Settings
from facenamer.support.archive import load_footage, read_arrays, save_footage, write_arrays

RUN_VERSION = 1


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    settings: Settings
    show: Show
    naming: Naming
    hints: Hints = field(default_factory=Hints)
    problems: Mapping[str, str] = field(default_factory=dict)  # by episode: what could not be read
    notices: tuple[str, ...] = ()  # what the job said on its way

    @cached_property
    def name(self) -> list[str]:
        """[track], a name of the cast or `unknown`."""
        return [self.naming.names[index] for index in self.naming.decide(self.settings.min_confidence)[0].tolist()]

    @cached_property
    def confidence(self) -> Floats:
        """[track], the probability that `name` is right."""
        return self.naming.decide(self.settings.min_confidence)[1]

    @cached_property
    def by_person(self) -> Bools:
        """[track], true where a person gave the name."""
        return np.isin(np.arange(self.show.track_count), list(self.hints.labels))

    @cached_property
    def is_face(self) -> Bools:
        """[track], false where a person marked a non-face. Those tracks are left out of every output."""
        marked = [row for row, name in self.hints.labels.items() if name == NOT_A_FACE]
        return ~np.isin(np.arange(self.show.track_count), marked)

    def speakers(self, episode_index: int) -> list[str]:
        """[line]: the speaker by the user, else by the text, else by the faces; empty when not known."""
        lines = self.show.episodes[episode_index].script.lines
        by_faces = self.naming.speakers[episode_index] if self.naming.speakers else [""] * len(lines)
        by_text = [self.hints.renames.get(line.speaker, line.speaker) for line in lines]
        speakers = [said or seen for said, seen in zip(by_text, by_faces, strict=True)]
        for (episode, line), name in self.hints.speakers.items():
            if episode == episode_index:
                speakers[line] = "" if name == UNKNOWN else name
        return speakers


def save_state(run: Run) -> None:
    """Footage is named by its content and the naming file is replaced last, so a kill leaves the old run or the new."""
    stored = [_footage_name(episode.footage) for episode in run.show.episodes]
    for episode, name in zip(run.show.episodes, stored, strict=True):
        save_footage(episode.footage, run.folder / STATE / name)
    naming, hints = run.naming, run.hints
    header = {
        "settings": run.settings.as_json(),
        "cast": [asdict(character) for character in run.show.cast],
        "episodes": [
            {
                "id": episode.id,
                "footage": name,
                "video": episode.video and str(episode.video),
                **{part: [vars(row) for row in rows] for part, rows in vars(episode.script).items()},
            }
            for episode, name in zip(run.show.episodes, stored, strict=True)
        ],
        "reasons": {
            name: [[int(reason.episode), int(reason.line), float(reason.weight), reason.kind] for reason in reasons]
            for name, reasons in naming.reasons.items()
        },
        "speakers": naming.speakers,
        "seeds": [int(row) for row in naming.seeds],
        "labels": [[int(row), name] for row, name in hints.labels.items()],
        "groups": [[int(row), int(group)] for row, group in hints.groups.items()],
        "renames": dict(hints.renames),
        "alone": sorted(map(int, hints.alone)),
        "corrected_speakers": [[episode, line, name] for (episode, line), name in hints.speakers.items()],
        "photos": [asdict(photo) for photo in hints.photos],
        "typed_names": run.show.typed_names,
        "truth": [[int(row), name] for row, name in hints.truth.items()],
        "exemplars": hints.exemplars and hints.exemplars.name,
        "problems": dict(run.problems),
        "notices": run.notices,
    }
    arrays: dict[str, Any] = {"probability": naming.probability, "group": naming.group}
    if naming.extra is not None:
        arrays["extra"] = naming.extra
    if hints.exemplars:
        arrays["exemplars"] = hints.exemplars.descriptor
    write_arrays(run.folder / NAMING, RUN_VERSION, header, arrays)
    for file in (run.folder / STATE).glob("footage-*.npz"):
        if file.name not in stored:
            file.unlink()


def load_run(folder: Path | str) -> Run:
    """A run as it was last written. `facenamer.open_run` also applies the corrections made since."""
    folder = find_run(Path(folder))
    header, arrays = read_arrays(folder / NAMING, RUN_VERSION)
    show = Show(
        tuple(_episode(folder, stored) for stored in header["episodes"]),
        tuple(Character(character["name"], tuple(character["aliases"])) for character in header["cast"]),
        typed_names=tuple(header["typed_names"]) if "typed_names" in header else _typed_in_version_1(header),
    )
    naming = Naming(
        show.names,
        arrays["probability"],
        arrays["group"],
        reasons={name: tuple(Reason(*reason) for reason in reasons) for name, reasons in header["reasons"].items()},
        speakers=tuple(map(tuple, header["speakers"])),
        seeds=tuple(header["seeds"]),
        extra=arrays.get("extra"),
    )
    exemplars = Exemplars(tuple(header["exemplars"]), arrays["exemplars"]) if "exemplars" in arrays else None
    hints = Hints(
        labels=dict(header["labels"]),
        groups=dict(header["groups"]),
        exemplars=exemplars,
        truth=dict(header["truth"]),
        renames=header["renames"],
        alone=frozenset(header.get("alone", ())),
        speakers={(episode, line): name for episode, line, name in header.get("corrected_speakers", ())},
        photos=tuple(PhotoMatch(**photo) for photo in header.get("photos", ())),
    )
    settings = Settings.from_stored({**header["settings"], "output": folder})
    return Run(folder, settings, show, naming, hints, header["problems"], tuple(header["notices"]))


def _typed_in_version_1(header: dict[str, Any]) -> tuple[str, ...]:
    """The names that labels give, and that neither the text nor a photo knows."""
    known = set(header["exemplars"] or ())
    for episode in header["episodes"]:
        known |= {line["speaker"] for line in episode["lines"]} | {each["name"] for each in episode["mentions"]}
    typed = {name for _, name in header["labels"]} - known
    return tuple(each["name"] for each in header["cast"] if each["name"] in typed and not each["aliases"])


def _footage_name(footage: Footage) -> str:
    digest = hashlib.sha256(json.dumps(asdict(footage.source), sort_keys=True).encode())
    for column in (footage.tracks.start_s, footage.tracks.descriptor, footage.shots.start_s, footage.shots.scene):
        digest.update(column.tobytes())
    return f"footage-{digest.hexdigest()[:16]}.npz"


def _episode(folder: Path, stored: dict[str, Any]) -> Episode:
    script = Script(
        tuple(Line(**line) for line in stored["lines"]),
        tuple(replace(Mention(**row), reference=Reference(row["reference"])) for row in stored["mentions"]),
        tuple(replace(Direction(**row), names=tuple(row["names"])) for row in stored["directions"]),
    )
    footage = load_footage(folder / STATE / Path(stored["footage"]).name)
    return Episode(stored["id"], footage, script, Path(stored["video"]) if stored["video"] else None)
