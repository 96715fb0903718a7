"""What the user has said of a show, with every change applied in turn."""

import zlib
from dataclasses import dataclass, field, replace

from facenamer.episode import Hints, Show
from facenamer.labels import first_forms
from facenamer.script import Character


@dataclass(frozen=True)
class Verdict:
    """What the user says of one track."""

    name: str = ""  # a character, `unknown` or `not_a_face`; empty leaves it to the model
    group: str = ""  # equal texts are one person and unequal ones are not; empty leaves it to the model
    alone: bool = False  # it says nothing of any other track


@dataclass
class Verdicts:
    """Every name here is the user's latest for that character."""

    show: Show  # its cast holds no typed name
    labels: dict[int, str] = field(default_factory=dict)  # from a plain file; `tracks` win over them
    tracks: dict[int, Verdict] = field(default_factory=dict)
    speakers: dict[tuple[int, int], str] = field(default_factory=dict)  # by (episode, line)
    renames: dict[str, str] = field(default_factory=dict)  # the cast's name, to the user's

    def names(self) -> list[str]:
        """The cast under the user's names, then those that the user has added."""
        cast = [self.renames.get(character.name, character.name) for character in self.show.cast]
        typed = [*self.labels.values(), *(verdict.name for verdict in self.tracks.values()), *self.speakers.values()]
        return [name for name in dict.fromkeys(cast + typed) if name]

    def spelling(self, *typed: str) -> dict[str, str]:
        """Every name in use, and `typed`, as the run spells it. A renamed character's old forms are free again."""
        cast = [Character(self.renames[each.name]) if each.name in self.renames else each for each in self.show.cast]
        return first_forms([*self.names(), *typed], replace(self.show, cast=tuple(cast)))

    def rename(self, old: str, new: str) -> bool:
        """False when nobody has the old name."""
        spelling = self.spelling(old)
        self._respell(spelling)
        old = spelling[old]
        if old not in self.names():
            return False
        self._respell({old: new})
        for character in self.show.cast:
            if self.renames.get(character.name, character.name) == old:
                self.renames[character.name] = new
        self.renames = {name: given for name, given in self.renames.items() if name != given}
        return True

    def as_hints(self) -> Hints:
        self._respell(self.spelling())
        tracks = self.tracks.items()
        return Hints(
            labels=self.labels | {row: verdict.name for row, verdict in tracks if verdict.name},
            # A group's number must not depend on which other groups there are.
            groups={row: zlib.crc32(verdict.group.encode()) for row, verdict in tracks if verdict.group},
            renames=self.renames,
            alone=frozenset(row for row, verdict in tracks if verdict.alone),
            speakers=self.speakers,
        )

    def _respell(self, spelling: dict[str, str]) -> None:
        self.labels = {row: spelling.get(name, name) for row, name in self.labels.items()}
        self.speakers = {line: spelling.get(name, name) for line, name in self.speakers.items()}
        self.tracks = {row: replace(each, name=spelling.get(each.name, each.name)) for row, each in self.tracks.items()}
