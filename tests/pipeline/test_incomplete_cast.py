"""Cast lists that lack somebody, or hold more than the show does."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest

import facenamer
from facenamer.episode import Hints
from facenamer.labels import read_labels
from facenamer.naming import name_show
from facenamer.naming.dialogue.weights import load_weights
from facenamer.settings import Settings
from facenamer.training.examples import Example
from facenamer.training.held_out import figures
from tests.synthetic import write_show


def say_in_turn(show, name, forms):
    coming = itertools.cycle(forms)
    for subtitles in sorted(show.glob("*.srt")):
        subtitles.write_text(re.sub(name, lambda _: next(coming), subtitles.read_text()))


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    """The list has Dora Reyes, who is never seen, and lacks Alba, who is also called Ms. Reyes."""
    folder = tmp_path_factory.mktemp("incomplete")
    show, truth = write_show(folder, episodes=5, transcripts=False)
    (show / "cast.txt").write_text("Boris\nChandra\nDmitri\nDora Reyes\n")
    say_in_turn(show, "Alba", ["Ms. Reyes", "Alba", "Ms. Reyes", "Ms. Reyes", "Alba Reyes"])
    run = facenamer.name(show, output=folder / "run")
    people = read_labels(truth, run.show, "person")
    return run, np.array([people[row] for row in range(run.show.track_count)])


def test_a_relative_on_the_list_does_not_get_the_face_of_one_who_is_missing(named):
    run, person = named
    assert set(np.array(run.name)[person == "Alba"]) == {"unknown"}
    for name in ("Boris", "Chandra", "Dmitri"):
        assert set(np.array(run.name)[person == name]) == {name}


def test_unknown_is_as_sure_for_a_missing_person_whether_or_not_their_name_is_said(named):
    run, person = named
    episodes = []
    for episode in run.show.episodes:
        mentions = tuple(mention for mention in episode.script.mentions if mention.name != "Dora Reyes")
        script = replace(episode.script, mentions=mentions, outsiders=(), outsider_mentions=())
        episodes.append(replace(episode, script=script))
    never_named = name_show(replace(run.show, episodes=tuple(episodes)), Settings())
    assert np.allclose(run.naming.extra[person == "Alba"], never_named.extra[person == "Alba"], atol=0.02)


def test_the_run_says_who_is_missing(named):
    (notice,) = named[0].notices
    assert notice.startswith("Alba") and "not in cast.txt" in notice


def test_no_result_holds_a_name_that_the_list_lacks(named):
    run, _ = named
    names = {"Boris", "Chandra", "Dmitri", "Dora Reyes"}
    assert set(run.naming.names) == names | {"unknown"}
    assert {mention.name for episode in run.show.episodes for mention in episode.script.mentions} <= names
    assert {speaker for episode in run.naming.speakers for speaker in episode} <= names | {""}
    assert {turn.addressee for episode in run.naming.turns for turn in episode} <= names | {""}
    assert set(run.naming.reasons) <= names


def test_a_stored_run_is_named_the_same_and_takes_the_missing_name_as_a_label(named):
    run, person = named
    show = facenamer.open_run(run.folder).show
    assert np.allclose(name_show(show, Settings()).probability, run.naming.probability, atol=1e-4)
    (typed,) = run.naming.outsiders
    naming = name_show(show, Settings(), Hints(labels={int(np.argmax(person == "Alba")): typed}))
    assert set(np.array(naming.names)[naming.decide(0.7)[0]][person == "Alba"]) == {typed}


def test_a_fit_is_judged_with_the_missing_people_competing_as_in_a_run(named):
    run, person = named
    truth = np.where(np.isin(person, run.show.names), person, "unknown").astype(object)
    assert figures(Example(run.show, truth), load_weights(), Settings())["named_precision"] == 1


def names_of(person, show, truth, **keys):
    run = facenamer.name(show, output=show.parent / "run", **keys)
    people = read_labels(truth, run.show, "person")
    return {name for row, name in enumerate(run.name) if people[row] == person}


def test_a_listed_mom_gives_way_to_her_name(tmp_path):
    show, truth = write_show(tmp_path, episodes=4, transcripts=False)
    (show / "cast.txt").write_text("Mom\nBoris\nChandra\nDmitri\nAlba\n")
    say_in_turn(show, "Alba", ["Mom", "Mom", "Alba"])
    assert names_of("Alba", show, truth) == {"Alba"}


def test_a_tag_that_fits_two_gets_the_name_of_the_one_whose_face_it_has(tmp_path):
    show, truth = write_show(tmp_path, episodes=3)
    (show / "cast.txt").write_text("Alba Voss\nAlba Reyes\nBoris\nChandra\nDmitri\n")
    say_in_turn(show, "Alba", ["Ms. Reyes"])
    assert names_of("Alba", show, truth) == {"Alba Reyes"}


def test_one_transcript_and_no_list_still_name_a_later_episodes_newcomer(tmp_path):
    show, truth = write_show(tmp_path, episodes=4)
    (show / "cast.txt").unlink()
    first, *later = sorted(show.glob("*.transcript.txt"))
    for transcript in later:
        transcript.unlink()
    for file in (first, show / "s01e01.srt"):
        file.write_text(
            "\n".join(row for row in file.read_text().split("\n") if "Alba:" not in row).replace("Alba", "you")
        )
    assert names_of("Alba", show, truth) == {"Alba"}


def test_a_saved_model_and_no_list_still_name_a_newcomer(tmp_path):
    earlier, _ = write_show(tmp_path / "earlier", cast=("Boris", "Chandra", "Dmitri", "Edith"))
    model = facenamer.name(earlier, output=tmp_path / "model").folder
    show, truth = write_show(
        tmp_path, cast=("Boris", "Chandra", "Dmitri", "Edith", "Alba"), episodes=4, transcripts=False
    )
    (show / "cast.txt").unlink()
    assert names_of("Alba", show, truth, model=model) == {"Alba"}
