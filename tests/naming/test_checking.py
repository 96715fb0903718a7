from dataclasses import replace

import numpy as np
import pytest

from facenamer.episode import Hints, Naming
from facenamer.naming import name_show
from facenamer.naming.checking import checked
from facenamer.pipeline import load_show
from facenamer.settings import Settings
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return load_show(write_show(tmp_path_factory.mktemp("checked"))[0])


@checked
def everybody_is_the_first(show, settings, hints):
    return Naming(show.names, np.eye(len(show.names))[[0] * show.track_count], np.zeros(show.track_count, int))


def test_only_the_names_that_the_dialogue_bears_out_are_written(show):
    by_dialogue = name_show(show, Settings()).decide(Settings().min_confidence)[0]
    given, confidence = everybody_is_the_first(show, Settings(), Hints()).decide(Settings().min_confidence)
    unknown = len(show.cast)
    assert np.array_equal(given, np.where(by_dialogue == 0, 0, unknown))
    assert confidence[(given == unknown) & (by_dialogue != unknown)].max() < 0.1


def test_a_minimum_of_zero_leaves_the_methods_own_scores(show):
    assert (everybody_is_the_first(show, Settings(min_confidence=0), Hints()).probability[:, 0] == 1).all()


@pytest.mark.parametrize("method", ["em", "mil", "exemplar"])
def test_the_papers_methods_name_nobody_from_text_that_fits_no_face(show, method):
    def with_names_shuffled(episode):
        lines = episode.script.lines
        moved = [replace(line, speaker=other.speaker) for line, other in zip(lines, shuffled(lines), strict=True)]
        names = shuffled([each.name for each in episode.script.mentions])
        mentions = [replace(each, name=name) for each, name in zip(episode.script.mentions, names, strict=True)]
        script = replace(episode.script, lines=tuple(moved), mentions=tuple(mentions), directions=())
        return replace(episode, script=script)

    def shuffled(values):
        return [values[index] for index in np.random.default_rng(0).permutation(len(values))]

    def named(settings):
        return np.mean(name_show(useless, settings).decide(settings.min_confidence)[0] < len(show.cast))

    useless = replace(show, episodes=tuple(map(with_names_shuffled, show.episodes)))
    assert named(Settings(method=method, min_confidence=0)) > 0.2
    assert named(Settings(method=method)) == 0
