"""Who shares scenes with whom, and who speaks to whom."""

from dataclasses import dataclass

import numpy as np

from facenamer.appearances.people import People, find_people
from facenamer.appearances.scenes import find_scenes, presence
from facenamer.footage import Ints, describe_columns
from facenamer.run import Run
from facenamer.script import Reference


@dataclass(frozen=True, eq=False)
class Network:
    """Every array is [source, target], with zeros on its diagonal."""

    names: tuple[str, ...]  # without `unknown`
    scenes: Ints  # in which both are seen
    lines: Ints  # that the source says to the target
    addresses: Ints  # those of the lines that call the target by name

    __repr__ = describe_columns


def find_network(run: Run) -> Network:
    people = find_people(run)
    scenes = find_scenes(run.show)
    count = len(people.names)
    is_seen = presence(scenes, people.of_track, count + 1).astype(float)

    address_line, addressee = _addresses(run, people)
    addresses = np.zeros((count, count), int)
    np.add.at(addresses, (people.of_line[address_line], addressee), 1)

    lines = addresses.copy()
    listener = _listeners(people, scenes.of_line)
    listener[address_line] = people.unknown  # counted already
    np.add.at(lines, (people.of_line, listener), 1)

    def between_others(pairs: np.ndarray) -> Ints:
        named = pairs[: people.unknown, : people.unknown].astype(int)
        np.fill_diagonal(named, 0)
        return named

    return Network(people.names[:-1], *map(between_others, (is_seen.T @ is_seen, lines, addresses)))


def _addresses(run: Run, people: People) -> tuple[Ints, Ints]:
    """[address] each: a line of the show, and somebody whom it calls by name."""
    index = {name: number for number, name in enumerate(people.names)}
    first_line = np.searchsorted(people.line_episode, np.arange(len(run.show.episodes))).tolist()
    found = {
        (first + mention.line, index.get(run.hints.renames.get(mention.name, mention.name), people.unknown))
        for first, episode in zip(first_line, run.show.episodes, strict=True)
        for mention in episode.script.mentions
        if mention.reference == Reference.ADDRESSEE
    }
    line, addressee = np.array(list(found), int).reshape(-1, 2).T
    return line, addressee


def _listeners(people: People, scene: Ints) -> Ints:
    """[line]: who speaks next in its scene [line] or, where that is not known, who spoke before."""
    opens_turn = (np.diff(people.of_line, prepend=-1) != 0) | (np.diff(scene, prepend=-1) != 0)
    speaker = people.of_line[opens_turn]
    in_one_scene = np.diff(scene[opens_turn]) == 0
    following = np.append(np.where(in_one_scene, speaker[1:], people.unknown), people.unknown)
    preceding = np.append(people.unknown, np.where(in_one_scene, speaker[:-1], people.unknown))
    return np.where(following != people.unknown, following, preceding)[opens_turn.cumsum() - 1]
