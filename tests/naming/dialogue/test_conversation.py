"""Who is spoken to and spoken of, in scenes that are made to differ in one respect."""

import numpy as np
import pytest
import torch

from facenamer.naming.dialogue.conversation import Conversation
from facenamer.naming.dialogue.screen import Screen, pool_sightings
from facenamer.naming.dialogue.speakers import sum_before, who_meets_whom
from facenamer.naming.dialogue.weights import load_weights
from facenamer.script import Line, Script

SHOT_S = 4.0
ANN, BOB, CAT, DAN = range(4)


@pytest.fixture
def converse(clip):
    def build(scenes):
        """Scenes lie minutes apart. Each is a list of shots, and each shot shows these people while a line is said."""
        shots = [(200 * at + SHOT_S * row, shot) for at, scene in enumerate(scenes) for row, shot in enumerate(scene)]
        tracks = [(start_s, start_s + SHOT_S, [0.0]) for start_s, people in shots for _ in people]
        script = Script(tuple(Line(start_s + 0.5, start_s + SHOT_S - 0.5, "Some words.") for start_s, _ in shots))
        screen = Screen(pool_sightings(clip(tracks).episodes[0].footage), np.concatenate([each for _, each in shots]))
        return Conversation(screen, script, load_weights())

    return build


def test_a_name_is_rather_said_to_one_who_comes_than_to_one_who_leaves(converse):
    around = [[BOB, CAT], [ANN], [BOB, CAT]]
    conversation = converse([[[BOB], [ANN]] * 3 + around + [[ANN], [CAT]] * 3])
    addressee = conversation.addressee[7]
    assert addressee[CAT] > 1.5 * addressee[BOB]


def test_a_name_is_rather_said_to_one_whom_the_speaker_knows(converse):
    conversation = converse([[[ANN], [BOB]] * 8, [[DAN], [CAT]] * 8, [[BOB, CAT], [ANN], [BOB, CAT]]])
    addressee = conversation.addressee[-2]
    assert addressee[BOB] > 1.5 * addressee[CAT]


@pytest.mark.parametrize("seed", range(5))
def test_sums_of_earlier_places_agree_with_a_loop(seed):
    random = np.random.default_rng(seed)
    time_s = np.sort(random.integers(0, 60, 40)).astype(float)
    values = random.random((40, 3))
    expected = [values[:row][time_s[:row] >= time_s[row] - 5].sum(0) for row in range(40)]
    assert np.allclose(sum_before(torch.from_numpy(values), torch.from_numpy(time_s), 5), expected)


def test_company_is_shared_among_the_others_and_a_loner_has_none():
    present = torch.tensor([[1.0, 1, 0, 0]] * 3 + [[1, 0, 1, 0], [0, 0, 0, 1]])
    assert who_meets_whom(present).tolist() == [[0, 0.75, 0.25, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
