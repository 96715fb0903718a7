import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import ortho_group
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from facenamer.episode import Hints
from facenamer.naming.grouping import group_tracks, linkage
from facenamer.naming.grouping.context import on_screen_together
from facenamer.naming.grouping.metric import fit_metric, unit
from facenamer.settings import Settings


def groups(show, **hints):
    return group_tracks(show, Settings(), Hints(**hints))


def in_turn(descriptors):
    return [(3.0 * index, 3.0 * index + 2.9, descriptor) for index, descriptor in enumerate(descriptors)]


@pytest.mark.parametrize("seed", range(3))
def test_one_block_is_average_linkage(seed):
    points = unit(np.random.default_rng(seed).normal(size=(60, 5)))
    reference = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=0.6)
    found = linkage.link_in_blocks(points, sparse.csr_array((60, 60)), 0.4)
    assert adjusted_rand_score(found, reference.fit_predict(points)) == 1


def test_blocks_find_the_same_people_among_many_strangers(monkeypatch):
    random = np.random.default_rng(0)
    person = random.permutation(np.concatenate([np.repeat(np.arange(4), 150), 4 + np.arange(200)]))
    points = unit(random.normal(size=(204, 128))[person] + 0.3 * random.normal(size=(800, 128)))
    sizes, link = [], linkage.link
    monkeypatch.setattr(linkage, "BLOCK", 80)
    monkeypatch.setattr(linkage, "link", lambda alike, threshold: sizes.append(len(alike)) or link(alike, threshold))
    assert adjusted_rand_score(linkage.link_in_blocks(points, sparse.csr_array((800, 800)), 0.6), person) == 1
    assert max(sizes) <= 80


@given(spans=st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8)), min_size=1, max_size=12))
def test_tracks_together_are_those_that_overlap(clip, spans):
    found = on_screen_together(clip([(start, start + length, [0.0]) for start, length in spans]))
    pairs = itertools.combinations(enumerate(spans), 2)
    expected = [(i, j) for (i, (a, m)), (j, (b, n)) in pairs if a < b + n and b < a + m]
    assert sorted(map(tuple, np.sort(found, axis=1).tolist())) == expected


def test_people_are_found_across_episodes(made):
    assert adjusted_rand_score(groups(made.show), made.person) == 1


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (300, 0), (1, 50)])
def test_the_embedders_scale_and_axes_do_not_matter(made, scale, shift):
    descriptor = made.show.column("descriptor")
    moved = descriptor @ ortho_group.rvs(descriptor.shape[1], random_state=0) * scale + shift
    assert np.array_equal(groups(made.described(moved).show), groups(made.show))


def test_twins_on_screen_together_are_two_people(clip):
    twin, other = np.random.default_rng(0).normal(size=(2, 32))
    assert groups(clip([(0, 3, twin), (0, 3, twin), (3, 6, other), (6, 9, other)])).tolist() == [0, 1, 2, 2]


def test_tracks_that_differ_no_more_than_one_tracks_faces_are_one_person(clip):
    random = np.random.default_rng(0)
    samples = random.normal(size=32) + 0.1 * random.normal(size=(10, 4, 32))
    assert not groups(clip(in_turn(samples.mean(axis=1)), samples=samples)).any()


def test_equal_descriptors_are_one_person(clip):
    assert not groups(clip(in_turn(np.ones((3, 8))))).any()


@pytest.mark.parametrize("context", ["clothing", "setup"])
def test_clothes_and_recurring_shots_settle_a_doubtful_pair(clip, context):
    faces = np.eye(12, 64)
    faces[1] = 0.53 * faces[0] + 0.85 * faces[1]
    same = [0, 0, *range(1, 11)]
    extra = {"clothing": np.eye(11)[same]} if context == "clothing" else {"setup": same}
    assert groups(clip(in_turn(faces))).tolist() == list(range(12))
    assert groups(clip(in_turn(faces), **extra)).tolist() == same


def test_groups_given_for_every_track_are_kept_exactly(made):
    wanted = np.random.default_rng(0).integers(5, size=made.show.track_count)
    assert adjusted_rand_score(groups(made.show, groups=dict(enumerate(wanted.tolist()))), wanted) == 1


def test_a_merge_of_a_few_tracks_reaches_both_groups(made):
    rows = [row for name in ("Alba", "Boris") for row in np.flatnonzero(made.name == name)[:5].tolist()]
    expected = np.where(made.person == "Boris", "Alba", made.person)
    assert adjusted_rand_score(groups(made.show, groups=dict.fromkeys(rows, 7)), expected) == 1


def test_two_labels_split_a_group_of_look_alikes(made, monkeypatch):
    monkeypatch.setattr("facenamer.naming.grouping.parting.LEAST_GAP", np.inf)  # or their faces alone would do it
    descriptor = made.show.column("descriptor").copy()
    alba, boris = (made.name == name for name in ("Alba", "Boris"))
    descriptor[boris] += 0.55 * (descriptor[alba].mean(axis=0) - descriptor[boris].mean(axis=0))
    never_together = made.described(descriptor).with_table("tracks", lambda e: {"end_s": e.footage.tracks.start_s})
    assert len(set(groups(never_together.show)[alba | boris])) == 1
    found = groups(never_together.show, labels={int(alba.argmax()): "Alba", int(boris.argmax()): "Boris"})
    assert adjusted_rand_score(found[alba | boris], alba[alba | boris]) > 0.8


@pytest.mark.parametrize("seed", range(5))
def test_the_centre_lies_among_the_people_and_not_near_the_lead(seed):
    random = np.random.default_rng(seed)
    faces = random.normal(size=(8, 64))
    person = np.repeat(np.arange(8), [200, *[10] * 7])
    descriptors = faces[person] + 0.5 * random.normal(size=(len(person), 64))
    directions = fit_metric(descriptors, person, None)(descriptors)
    likeness = directions @ directions.T
    are_strangers = (person[:, None] != person) & np.outer(person > 0, person > 0)
    assert likeness[:200, :200].mean() > 0.6 and abs(likeness[are_strangers].mean()) < 0.15


@pytest.mark.parametrize("seed", range(5))
def test_strangers_of_one_type_grow_less_alike_than_one_persons_faces_do(seed):
    random = np.random.default_rng(seed)
    faces = np.tile(random.normal(size=(2, 64)), (15, 1)) + random.normal(size=(30, 64))
    person = np.repeat(np.arange(30), 6)
    descriptors = faces[person] + 0.5 * random.normal(size=(len(person), 64))
    is_same = person[:, None] == person
    is_of_one_type = (person[:, None] % 2 == person % 2) & ~is_same

    def gap(stranger_pairs):
        directions = fit_metric(descriptors, person, None, stranger_pairs)(descriptors)
        likeness = directions @ directions.T
        return likeness[is_same].mean() - likeness[is_of_one_type].mean()

    assert gap(1000) > gap(0) + 0.08
