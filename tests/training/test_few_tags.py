"""Subtitles for the deaf, as the fit imitates them and as the namer reads them."""

from dataclasses import replace

import numpy as np
import pytest

from facenamer.naming.dialogue.evidence import FewTags, SpeakerTags
from facenamer.script import Line, Script
from facenamer.settings import Settings
from facenamer.training.few_tags import speakers_of, with_few_tags
from facenamer.training.labelled import labelled_show
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return labelled_show(*write_show(tmp_path_factory.mktemp("show")), Settings())


def test_the_tags_are_few_true_and_mostly_of_speakers_who_are_not_seen(labelled):
    half_found = labelled.subtitled.keeping(np.arange(len(labelled.subtitled.truth)) % 2 == 0)
    labelled = replace(labelled, subtitled=half_found)
    episode = labelled.subtitled.show.episodes[0]
    speaker = np.array(speakers_of(episode.script, labelled.transcribed.show.episodes[0].script))
    random = np.random.default_rng(0)
    draws = [with_few_tags(labelled, random).show.episodes[0].script.lines for _ in range(200)]
    tags = np.array([[line.speaker for line in lines] for lines in draws])  # [draw, line]
    assert ((tags == speaker) | (tags == "")).all()
    assert 0.02 < (tags != "").mean() < 0.15

    tracks = episode.footage.tracks
    truth = labelled.subtitled.truth[: len(tracks)]
    is_seen = np.array(
        [
            name in truth[(tracks.start_s < line.start_s + 0.5) & (tracks.end_s > line.start_s + 0.5)]
            for name, line in zip(speaker, episode.script.lines, strict=True)
        ]
    )
    share = (tags != "").mean(axis=0)
    assert share[~is_seen].mean() > 2 * share[is_seen].mean()


def test_tags_are_one_kind_of_evidence_or_the_other_and_a_carried_tag_counts_once(labelled):
    def clues(speakers):
        lines = tuple(Line(row, row + 1, "Words.", speaker=name) for row, name in enumerate(speakers))
        episode = replace(labelled.subtitled.show.episodes[0], script=Script(lines))
        return [[clue.place for clue in kind.clues(episode)] for kind in (SpeakerTags(), FewTags())]

    assert clues(["Alba", "Alba", "Boris", ""]) == [[0, 1, 2], []]
    assert clues(["Alba", "Alba", "Boris", *[""] * 9]) == [[], [0, 2]]
