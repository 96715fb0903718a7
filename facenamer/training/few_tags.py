"""Subtitles for the deaf, made from plain ones and a transcript's speakers.

Captioners tag a line where a new speaker starts who cannot be seen. Some tag other lines too, so each episode draws
its own habit.
"""

from dataclasses import replace

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.script import Script
from facenamer.training.examples import Example, Labelled

TAGGED_SHARES = (0.015, 0.2)  # of the lines
UNSEEN_ODDS = (3.0, 100.0)  # how much likelier a tag is for a speaker who is out of the picture
ANY_LINE = 0.25  # of the captioners tag a line whatever the picture shows, and also within a turn
WITHIN_A_TURN = 0.05  # how likely the others are to do so
OPENING_S = (0.3, 0.7)  # into a line, when its speaker is looked for


def with_few_tags(labelled: Labelled, random: np.random.Generator) -> Example:
    """A show without a transcript keeps the tags that it has."""
    example = labelled.subtitled
    transcribed = labelled.transcribed
    if transcribed is None:
        return example
    episodes = []
    for index, episode in enumerate(example.show.episodes):
        speakers = speakers_of(episode.script, transcribed.show.episodes[index].script)
        listed = np.array([name if name in example.show.names else "" for name in speakers], object)
        episodes.append(_tagged(episode, listed, example.truth[example.show.rows(index)], random))
    return replace(example, show=Show(tuple(episodes), example.show.cast))


def speakers_of(script: Script, answers: Script) -> list[str]:
    """[line], or "" if not known. A transcript may split a cue between speakers; the lines left whole are known."""
    known = ["" if line.off_screen else line.speaker for line in answers.lines]
    if len(known) == len(script.lines):
        return known
    by_text = {(line.start_s, line.text): name for line, name in zip(answers.lines, known, strict=True)}
    return [by_text.get((line.start_s, line.text), "") for line in script.lines]


def _tagged(episode: Episode, speaker: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Episode:
    """`speaker` is [line], and `truth` [track]."""
    lines = episode.script.lines
    tracks = episode.footage.tracks
    if not lines:
        return episode
    start_s = np.array([line.start_s for line in lines])[:, None]
    line, track = np.nonzero((tracks.start_s < start_s + OPENING_S[1]) & (tracks.end_s > start_s + OPENING_S[0]))
    is_seen = np.isin(np.arange(len(lines)), line[speaker[line] == truth[track]])
    weight = np.ones(len(lines))
    if random.random() > ANY_LINE:
        weight[~is_seen] *= _log_uniform(UNSEEN_ODDS, random)
        weight[speaker == np.roll(speaker, 1)] *= WITHIN_A_TURN
    is_tagged = random.random(len(lines)) < _log_uniform(TAGGED_SHARES, random) * weight / weight.mean()
    tagged = tuple(
        replace(each, speaker=name, speaker_confidence=1.0) if name and has_tag else each
        for each, name, has_tag in zip(lines, speaker, is_tagged, strict=True)
    )
    return replace(episode, script=replace(episode.script, lines=tagged))


def _log_uniform(bounds: tuple[float, float], random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(*np.log(bounds))))
