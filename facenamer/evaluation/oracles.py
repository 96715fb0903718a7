"""Naming again with one stage's true answer in its place, to show where accuracy is lost."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.errors import InputError
from facenamer.evaluation.text import NOT_THE_CHARACTER, SAME_CUE_S, TrueMention, true_mentions
from facenamer.evaluation.truth import MENTIONS, read_true_faces, read_truth
from facenamer.naming import name_show
from facenamer.run import Run
from facenamer.script import UNKNOWN, Character, Line, Mention, Reference

log = logging.getLogger(__name__)


def swap_in(run: Run, truth: Path | str, groups: bool = False, mentions: Path | str | None = None) -> Run:
    """The run named again with the `person` column of `truth` as its groups, or the file's mentions. Writes nothing."""
    show = _with_mentions(run.show, Path(mentions)) if mentions else run.show
    faces = read_true_faces(Path(truth), show)
    hints = replace(run.hints, truth=faces.by_track(faces.name))
    if groups:
        if faces.person is None:
            raise InputError(f"{truth}: has no person column, which true groups come from")
        # A bare `unknown` is no one person.
        person = faces.by_track(np.where(np.isin(faces.person, [UNKNOWN, NOT_A_FACE]), "", faces.person))
        number = {name: index for index, name in enumerate(sorted(set(person.values())))}
        hints = replace(hints, groups={row: number[name] for row, name in person.items()})
    return replace(run, show=show, hints=hints, naming=name_show(show, run.settings.in_memory(), hints))


def _with_mentions(show: Show, path: Path) -> Show:
    """Episodes that the file does not speak of keep their own mentions."""
    table, episodes = read_truth(path, show, MENTIONS)
    truth = [each for each in true_mentions(table, episodes, show) if each.reference != NOT_THE_CHARACTER]
    new_names = sorted({each.name for each in truth} - set(show.names))
    cast = {character.name: character for character in (*show.cast, *map(Character, new_names))}
    placed: dict[int, list[Mention]] = {index: [] for index in episodes.tolist()}
    for each in truth:
        if each.name in cast and (mention := _place(each, show.episodes[each.episode].script.lines, cast[each.name])):
            placed[each.episode].append(mention)
    if (lost := len(truth) - sum(map(len, placed.values()))) == len(truth):
        raise InputError(f"{path}: no mention's start_s is the start of a cue of this run")
    if lost:
        log.warning("%s: %d of %d mentions start at no cue of this run", path.name, lost, len(truth))
    swapped = list(show.episodes)
    for index, found in placed.items():
        in_order = tuple(sorted(found, key=lambda mention: (mention.line, mention.position)))
        swapped[index] = replace(swapped[index], script=replace(swapped[index].script, mentions=in_order))
    return replace(show, episodes=tuple(swapped), cast=tuple(cast.values()))


def _place(truth: TrueMention, lines: tuple[Line, ...], character: Character) -> Mention | None:
    """In the part of its cue that holds the name, or else in the first."""
    reference = Reference(truth.reference)
    if truth.found:
        return replace(truth.found, reference=reference)
    parts = [index for index, line in enumerate(lines) if abs(line.start_s - truth.start_s) < SAME_CUE_S]
    for index in parts:
        for form in (character.name, *character.aliases):
            if (at := lines[index].text.lower().find(form.lower())) >= 0:
                return Mention(index, character.name, reference, at / len(lines[index].text))
    return Mention(parts[0], character.name, reference) if parts else None
