"""Every built-in part passes its contract, and parts that break it do not."""

from dataclasses import replace

import numpy as np
import pytest

from facenamer.contracts import naming as contracts
from facenamer.episode import Naming
from facenamer.naming.em.likelihoods import NaiveBayes
from facenamer.naming.mil import NSK
from facenamer.settings.parts import built_in_names

KINDS = ("method", "likelihood", "bagging", "loss")


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in built_in_names(kind)])
def test_a_built_in_part_keeps_to_its_protocol(kind, name):
    getattr(contracts, f"check_{kind}")(name)


def scores_for_probabilities(show, settings, hints):
    return Naming(show.names, np.ones((show.track_count, len(show.names))), np.arange(show.track_count))


def unseeded(show, settings, hints):
    probability = np.random.default_rng().dirichlet(np.ones(len(show.names)), show.track_count)
    return Naming(show.names, probability, np.arange(show.track_count))


class CountsTwice(NaiveBayes):
    def codes(self, appearance):
        codes = super().codes(appearance)
        return replace(codes, one_hot=2 * codes.one_hot)


class UpsideDown(NSK):
    def instance_scores(self, features):
        return -super().instance_scores(features)


@pytest.mark.parametrize(
    ("kind", "part", "said"),
    [
        ("method", scores_for_probabilities, "sum to 1"),
        ("method", unseeded, "one seed"),
        ("likelihood", CountsTwice, "one value at most"),
        ("bagging", lambda footage, shot: [footage.track_shot == shot], "not a mask"),
        ("bagging", lambda footage, shot: [np.array([shot - 1])], "no track"),
        ("loss", UpsideDown, "must score higher"),
    ],
)
def test_a_part_that_breaks_its_protocol_is_told_how(kind, part, said):
    with pytest.raises(AssertionError, match=said):
        getattr(contracts, f"check_{kind}")(part)
