from dataclasses import replace

import numpy as np

import facenamer
from benchmarks.review import ask_as_the_review, ask_at_random, measures_by_answer
from facenamer.episode import Hints, Naming
from facenamer.labels import read_labels
from facenamer.pipeline.reopening import preview
from facenamer.review.questions import next_questions


def accuracy_by_answer(*arguments):
    return [measures["accuracy"] for measures in measures_by_answer(*arguments)]


def test_twenty_questions_on_buffy_beat_twenty_random_ones(shared, tmp_path):
    run = facenamer.name(shared / "data/kit/buffy", transcripts="ignore", output=tmp_path, device="cpu")
    truth = read_labels(shared / "data/kit/truth/buffy.names.csv", run.show)
    *_, asked = accuracy_by_answer(run, truth, ask_as_the_review, 20)
    random = [accuracy_by_answer(run, truth, ask_at_random(seed), 20)[-1] for seed in range(2)]
    assert asked >= 0.96
    assert asked > np.mean(random)


def test_one_question_a_person_names_a_show_without_text(made_up):
    truth = read_labels(made_up.settings.input.parent / "truth.csv", made_up.show)
    silent = tuple(replace(episode, script=type(episode.script)()) for episode in made_up.show.episodes)
    show = replace(made_up.show, episodes=silent, cast=())
    run = replace(made_up, show=show, naming=Naming(show.names, np.ones((show.track_count, 1)), made_up.naming.group))
    first, *_, last = accuracy_by_answer(run, truth, ask_as_the_review, 6)
    assert (first < 0.2, last) == (True, 1.0)


def test_the_largest_doubt_comes_first_and_no_track_is_asked_twice(made_up):
    group, probability = made_up.naming.group, made_up.naming.probability.copy()
    doubted = group == np.argsort(-np.bincount(group))[2]
    probability[doubted] = [0.1, 0.2, 0.4, 0.3, 0.0]
    run = replace(made_up, naming=replace(made_up.naming, probability=probability))
    first = next_questions(run, 3)[0]
    assert (doubted[first.row], first.alike) == (True, doubted.sum() - 1)
    assert [option.name for option in first.options] == ["Chandra", "Dmitri", "Boris", "Alba"]
    nearly_all = dict(list(enumerate(run.name))[2:])
    assert sorted(question.row for question in next_questions(preview(run, Hints(nearly_all)), 30)) == [0, 1]
    assert next_questions(preview(run, Hints(dict(enumerate(run.name)))), 30) == []
