"""When the text parts a group of look-alikes, and when it leaves one whole."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from facenamer.naming.dialogue.splitting import _second_person
from facenamer.naming.grouping.plda import OWN_LOOKS, Means, Plda
from facenamer.script import Character

DIM = 128
PLDA = Plda(np.zeros(DIM), np.eye(DIM), between=np.linspace(0.5, 3, DIM))


def with_eve_for_alba(episode):
    lines = tuple(replace(line, speaker="Eve") if line.speaker == "Alba" else line for line in episode.script.lines)
    return replace(episode, script=replace(episode.script, lines=lines, mentions=(), directions=()))


@pytest.mark.parametrize(("unlike", "least_accuracy"), [(0.35, 0.97), (0.0, 0.95)])
def test_a_transcript_splits_look_alikes_and_twins_who_are_never_seen_together(transcribed, unlike, least_accuracy):
    """Nothing tells twins apart in a scene where they do not speak."""
    descriptor = transcribed.show.column("descriptor").copy()
    alba, boris = (descriptor[transcribed.name == name].mean(axis=0) for name in ("Alba", "Boris"))
    late_alba = (transcribed.name == "Alba") & (transcribed.show.track_episode == 1)
    descriptor[late_alba] += unlike * np.random.default_rng(0).permutation(alba - boris)
    first, second = transcribed.described(descriptor).show.episodes
    show = replace(transcribed.show, episodes=(first, with_eve_for_alba(second)))
    twins = replace(transcribed, show=replace(show, cast=(*show.cast, Character("Eve"))))
    assert len(set(twins.silent().naming().group[transcribed.name == "Alba"])) == 1
    assert np.mean(twins.given() == np.where(late_alba, "Eve", transcribed.name)) > least_accuracy


def appearances(random, is_guest, own_looks):
    """Of a lead and a guest, who share all but `own_looks` of the variance between people."""
    shared, lead, guest = random.normal(size=(3, DIM)) * np.sqrt(PLDA.between)
    face = np.sqrt(1 - own_looks) * shared + np.sqrt(own_looks) * np.where(is_guest[:, None], guest, lead)
    return Means(face + random.normal(size=face.shape), np.ones(len(face)))


@pytest.mark.parametrize("seed", range(5))
def test_a_guests_few_lines_split_a_group_only_if_the_faces_differ_too(seed):
    is_guest = np.arange(30) < 4
    votes = 3.0 * ~is_guest, 3.0 * is_guest
    random = np.random.default_rng(seed)
    assert (_second_person(PLDA, appearances(random, is_guest, OWN_LOOKS), *votes) == is_guest).all()
    assert not _second_person(PLDA, appearances(random, is_guest, 0), *votes).any()


@pytest.mark.parametrize("seed", range(5))
def test_any_number_of_votes_in_one_scene_leaves_a_face_whole(seed):
    is_guest = np.arange(30) < 1
    one_face = appearances(np.random.default_rng(seed), is_guest, 0)
    assert not _second_person(PLDA, one_face, 3.0 * ~is_guest, 40.0 * is_guest).any()


@pytest.mark.parametrize(("answers", "is_split"), [(0.0, True), (4.0, False)])
def test_one_face_is_a_twins_in_many_scenes_unless_it_answers_a_speaker_who_is_never_seen(answers, is_split):
    is_with_second = np.arange(30) < 12
    one_face = appearances(np.random.default_rng(0), is_with_second, 0)
    is_second = _second_person(PLDA, one_face, np.where(is_with_second, answers, 9), 9.0 * is_with_second)
    assert (is_second == (is_with_second & is_split)).all()


def test_the_ratio_for_look_alikes_is_that_of_two_normal_densities():
    is_guest = np.arange(9) < 3
    members = appearances(np.random.default_rng(0), is_guest, 0.1)
    difference = members.position[is_guest].mean(0) - members.position[~is_guest].mean(0)
    noise = 1 / 3 + 1 / 6
    if_two = norm.logpdf(difference, scale=np.sqrt(noise + 2 * OWN_LOOKS * PLDA.between)).sum()
    if_one = norm.logpdf(difference, scale=np.sqrt(noise)).sum()
    lead, guest = (Means(members.position[rows].mean(0), rows.sum()) for rows in (~is_guest, is_guest))
    assert PLDA.two_look_alikes(lead, guest) == pytest.approx(if_two - if_one)


def test_a_joined_mean_is_that_of_all_its_members():
    members = Means(np.random.default_rng(0).normal(size=(3, DIM)), np.array([1.0, 0.5, 2.0]))
    joined = members[np.array([0, 1])].pooled(np.array([0, 0])).joined(members[np.array([2])])
    np.testing.assert_allclose(joined.position[0], np.average(members.position, 0, members.weight), atol=1e-5)
    assert joined.weight == 3.5
