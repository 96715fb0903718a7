"""Subtitles with true speakers and scenes, for fitting the text models.

A corpus is a folder with a `SHOW.csv.gz` for each show, of the columns episode, start_s, end_s, scene, speaker and
text. An episode's id opens with its season, as in s01e02. A cue with two speakers names the first.
"""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from facenamer.script import Character, Line
from facenamer.text.cast.speakers import join_speakers
from facenamer.text.cast.spelling import is_role
from facenamer.text.lexicon import CROWDS
from facenamer.text.words import WORD, folded_words, tidy

Row = dict[str, str]

_DASH = re.compile(r"^\s*-+\s*|(?:(?<=[.?!,])\s*|\s+)-(?!-)\s*(?=\S)")
_MARKUP = re.compile(r"<[^<>]*>|\[[^\]]*\]|^[A-Z][a-z]+: ?,?|(?<=[.?!,]),|/")  # and what stands for row breaks
_GLUED = re.compile(r",[a-zA-Z]")
_DAMAGED_SHARE = 0.02  # of an episode's lines
_REGULAR_SHARE = 0.02  # of a show's lines


@dataclass(frozen=True)
class Episode:
    show: str
    season: int
    lines: list[Line]  # as subtitles give them, with no speakers
    speakers: list[str]
    is_guessed: list[bool]  # the speaker of a cue's later parts
    scenes: list[str]
    cast: tuple[Character, ...]  # the show's regulars, and this episode's named speakers

    @property
    def is_clean(self) -> bool:
        """Some files lost their capitals and row breaks, and their speakers are often wrong as well."""
        sentences = [line for last, line in pairwise(self.lines) if last.text.endswith((".", "?", "!"))]
        careless = sum(line.text[0].islower() for line in sentences)
        glued = sum(_GLUED.search(line.text) is not None for line in self.lines)
        return max(careless, glued) < _DAMAGED_SHARE * len(self.lines)

    def opening(self, count: int) -> "Episode":
        return replace(self, lines=self.lines[:count], speakers=self.speakers[:count])

    def bare(self) -> "Episode":
        """As automatic captions would give it: no capitals, punctuation or dashes."""
        lines = [Line(line.start_s, line.end_s, " ".join(WORD.findall(line.text.lower()))) for line in self.lines]
        return replace(self, lines=lines)


def read_corpus(folder: Path, column: str = "text") -> list[Episode]:
    episodes = []
    for path in sorted(folder.glob("*.csv.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row[column]]
        counts = Counter(row["speaker"] for row in rows)
        common = Counter({label: count for label, count in counts.items() if count >= _REGULAR_SHARE * len(rows)})
        regulars = [Character(character.name) for character in join_speakers((), [common])[0]]
        for _, cues in groupby(rows, lambda row: row["episode"]):
            episodes.append(_episode(path.name.split(".")[0], list(cues), column, regulars))
    return episodes


def _episode(show: str, cues: list[Row], column: str, regulars: list[Character]) -> Episode:
    cast, names = join_speakers(regulars, [Counter(cue["speaker"] for cue in cues)])
    named = tuple(
        c for c in cast if not is_role(c.name) and CROWDS.isdisjoint(folded_words(c.name)) and " And " not in c.name
    )
    episode = Episode(show, int(cues[0]["episode"][1:3]), [], [], [], [], named)
    for index, cue in enumerate(cues):
        said = tidy(_MARKUP.sub(" ", cue[column]))
        has_dash = said.startswith("-")
        parts = [part for part in (_DASH.split(said) if has_dash else [said]) if WORD.search(part)]
        partner = next(_other_speakers(cues, index), cue["speaker"])
        for place, text in enumerate(parts):
            line = Line(float(cue["start_s"]), float(cue["end_s"]), text.strip())
            episode.lines.append(replace(line, new_speaker=1.0) if has_dash else line)
            episode.speakers.append(names[partner if place % 2 else cue["speaker"]])
            episode.is_guessed.append(place > 0)
            episode.scenes.append(cue["scene"])
    return episode


def _other_speakers(cues: list[Row], index: int) -> Iterator[str]:
    """Those of the scene's nearby cues, the nearest first."""
    for step in (1, -1, 2, -2, 3, -3, 4, -4):
        if 0 <= index + step < len(cues):
            other = cues[index + step]
            if other["scene"] == cues[index]["scene"] and other["speaker"] != cues[index]["speaker"]:
                yield other["speaker"]


def without_last_seasons(episodes: list[Episode]) -> list[Episode]:
    last = {episode.show: episode.season for episode in sorted(episodes, key=lambda episode: episode.season)}
    return [episode for episode in episodes if episode.season < last[episode.show]]
