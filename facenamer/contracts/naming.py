"""Checks that a method, likelihood, bagging or loss keeps to its protocol.

Each takes a name, a config or an object, as the Python API does, and raises AssertionError with what is wrong.
"""

import copy
from itertools import islice
from typing import Any

import numpy as np
import torch

from facenamer.episode import Episode, Hints, Naming, Show
from facenamer.footage import IMPORTED, Faces, Footage, Shots, Source, Tracks
from facenamer.naming.em.codes import Appearance
from facenamer.naming.mil.bags import Bags
from facenamer.script import Character, Line, Mention, Reference, Script
from facenamer.settings import Settings

CAST = ("Alba", "Boris", "Chandra")
DIM = 16
SHOT_S = 3.0
SHOTS_A_SCENE = 4


def check_method(method: Any) -> None:
    settings = Settings(method=method, device="cpu")
    namer = settings.part("method").function()
    show = small_show()
    before = show.column("descriptor")
    naming = namer(show, settings, Hints())
    assert np.array_equal(show.column("descriptor"), before), "a method must leave the show as it is"
    for result in (naming, namer(show, settings, Hints(labels={0: "Boris", 1: "unknown"}, groups={2: 0, 3: 1}))):
        assert isinstance(result, Naming), f"a method must return a Naming, not {type(result).__name__}"
        assert result.names == show.names, "Naming.names must be Show.names"
        assert result.group.shape == (show.track_count,), "every track needs a group"
        assert result.group.dtype.kind in "iu" and result.group.min() >= 0, "groups must be whole numbers from 0"
        is_distribution = (result.probability >= 0).all() and np.allclose(result.probability.sum(axis=1), 1, atol=1e-4)
        assert is_distribution, "each track's probabilities must be 0 or more and sum to 1"
    again = namer(small_show(), settings, Hints())
    assert np.allclose(again.probability, naming.probability, atol=1e-4), "one seed must give one result"


def check_likelihood(likelihood: Any) -> None:
    built = Settings(likelihood=likelihood).part("likelihood").build()
    assert isinstance(built.uses_cues, bool), "uses_cues must be True or False"
    assert isinstance(built.adapt_rounds, int) and built.adapt_rounds >= 0, "adapt_rounds must be 0 or more"
    descriptor = torch.from_numpy(small_show().column("descriptor"))
    face = torch.nn.functional.normalize(descriptor - descriptor.mean(dim=0))
    codes = built.codes(Appearance(face))
    shape = list(codes.one_hot.shape)
    assert len(shape) == 3 and shape[0] == len(face), f"one_hot must be [face, feature, value], not {shape}"
    assert codes.one_hot.dtype == face.dtype, "one_hot must have the faces' dtype"
    is_one_hot = (codes.one_hot >= 0).all() and (codes.one_hot.sum(dim=2) <= 1 + 1e-4).all()
    assert is_one_hot, "a feature of a face must have one value at most"
    assert codes.weight.shape == (shape[1],) and (codes.weight >= 0).all(), "each feature needs a weight of 0 or more"
    assert (codes.one_hot != codes.one_hot[0]).any(), "different faces must get different codes"


def check_bagging(bagging: Any) -> None:
    bags_of = Settings(bagging=bagging).part("bagging").function()
    footage = small_show().episodes[0].footage
    sizes = []
    for shot in range(len(footage.shots)):
        for bag in bags_of(footage, shot):
            assert isinstance(bag, np.ndarray) and bag.ndim == 1, "a bag must be a NumPy array [track]"
            assert bag.dtype.kind == "i", "a bag must hold rows, not a mask"
            assert np.isin(bag, range(len(footage.tracks))).all(), f"a bag of shot {shot} has rows that are no track"
            assert len(np.unique(bag)) == len(bag), "a track must stand once in a bag"
            sizes.append(len(bag))
    assert any(sizes), "some bag must hold a track"


def check_loss(loss: Any) -> None:
    learner = copy.deepcopy(Settings(loss=loss).part("loss").build(dim=DIM, classes=len(CAST)))
    assert isinstance(learner, torch.nn.Module), "a loss must be a torch module, so that it can be moved and saved"
    footage = small_show().episodes[0].footage
    features = torch.nn.functional.normalize(torch.from_numpy(footage.tracks.descriptor))
    scene = footage.shots.scene[footage.track_shot]
    members = [torch.from_numpy(np.flatnonzero(scene == each)) for each in np.unique(scene)]
    is_person = torch.from_numpy(_people(len(features)))[:, None] == torch.arange(len(CAST))  # [instance, class]
    labels = torch.stack([2.0 * is_person[rows].any(dim=0) - 1 for rows in members])
    _check_training(learner, Bags.indexed(features, members), labels, is_person)


def _check_training(learner: Any, bags: Bags, labels: torch.Tensor, is_person: torch.Tensor) -> None:
    objectives = list(islice(learner.rounds(bags, labels), Settings().mil_rounds))
    assert objectives, "rounds must yield at least once"
    is_sound = all(each.shape == (len(CAST),) and each.isfinite().all() for each in objectives)
    assert is_sound, "each round must yield a finite objective [class]"
    score = learner.instance_scores(bags.features)
    assert score.shape == is_person.shape and score.isfinite().all(), "scores must be finite, and [instance, class]"
    for own, is_own in zip(score.T, is_person.T, strict=True):
        assert own[is_own].mean() > own[~is_own].mean(), "after training, a class's own instances must score higher"


def small_show(scenes: int = 12) -> Show:
    """One episode with a track in each shot. In each scene two of three people take turns and address each other."""
    count = scenes * SHOTS_A_SCENE
    person = _people(count)
    random = np.random.default_rng(0)
    descriptor = random.normal(size=(len(CAST), DIM))[person] + 0.2 * random.normal(size=(count, DIM))
    start_s = SHOT_S * np.arange(count)
    offset_s = np.arange(0, SHOT_S, 0.25)
    faces = Faces(
        track=np.repeat(np.arange(count), len(offset_s)),
        time_s=(start_s[:, None] + offset_s).ravel(),
        box=np.tile(np.array([200, 100, 150, 150], np.float32), (count * len(offset_s), 1)),
        yaw_deg=np.zeros(count * len(offset_s), np.float32),
        lip_motion=np.full(count * len(offset_s), np.nan, np.float32),
    )
    tracks = Tracks(np.arange(count), start_s, start_s + offset_s[-1], descriptor.astype(np.float32))
    shots = Shots(start_s, start_s + SHOT_S, np.arange(count) // SHOTS_A_SCENE)
    source = Source("sha256:", f"{IMPORTED}-{DIM}", IMPORTED, count * SHOT_S, width=640, height=360)
    listeners = [CAST[person[row ^ 1]] for row in range(count)]
    lines = tuple(
        Line(start + 0.3, start + 2.5, f"{listener}, look at this.", CAST[speaker], speaker_confidence=1.0)
        for start, speaker, listener in zip(start_s.tolist(), person, listeners, strict=True)
    )
    mentions = tuple(Mention(row, name, Reference.ADDRESSEE) for row, name in enumerate(listeners))
    episode = Episode("episode", Footage(faces, tracks, shots, source), Script(lines, mentions))
    return Show((episode,), tuple(map(Character, CAST)))


def _people(count: int) -> np.ndarray:
    """[track], an index into CAST."""
    row = np.arange(count)
    return (row // SHOTS_A_SCENE + row % 2) % len(CAST)
