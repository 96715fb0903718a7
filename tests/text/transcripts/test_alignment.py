import random
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facenamer.text.transcripts.alignment import BREAK_COST, SKIP_COST, align, pair_cost, warp
from facenamer.text.transcripts.attribution import MIN_AGREEMENT, attribute
from facenamer.text.transcripts.layouts import Entry, Kind
from tests.text.helpers import lines_of

WORDS = st.lists(
    st.tuples(st.sampled_from(["ok", "okay", "no", "not", "we", "go"]), st.booleans()), min_size=1, max_size=9
)


@given(WORDS, WORDS)
def test_warp_is_as_cheap_as_exhaustive_search(said, written):
    def cost(i, j):
        return pair_cost(said[i][0], written[j][0]) + BREAK_COST * (said[i][1] != written[j][1])

    @cache
    def cheapest(i, j):
        if i == len(said) or j == len(written):
            return SKIP_COST * (len(said) - i + len(written) - j)
        return min(cost(i, j) + cheapest(i + 1, j + 1), SKIP_COST + min(cheapest(i + 1, j), cheapest(i, j + 1)))

    (said_words, said_opens), (written_words, written_opens) = zip(*said, strict=True), zip(*written, strict=True)
    path = warp(said_words, written_words, said_opens, written_opens)
    total = sum(cost(*pair) for pair in path) + SKIP_COST * (len(said) + len(written) - 2 * len(path))
    assert total == pytest.approx(cheapest(0, 0))


@given(st.integers(0, 400), st.integers(0, 400), st.integers(1, 30), st.integers())
def test_each_word_is_paired_at_most_once_whatever_the_shape(height, width, vocabulary, seed):
    draw = random.Random(seed)
    said, written = ([f"w{draw.randrange(vocabulary)}" for _ in range(n)] for n in (height // 4, width))
    pairs = align(said, written, [False] * len(said), [False] * width)
    assert [i for i, _ in pairs] == sorted({i for i, _ in pairs})
    assert all(0 <= i < len(said) and 0 <= j < width for i, j in pairs)


def made_up_speeches(seed, count):
    draw = random.Random(seed)
    vocabulary = ["".join(draw.choices("abcdefghilmnoprstu", k=4)) for _ in range(300)]
    return [(draw.choice("ABC"), " ".join(draw.choices(vocabulary, k=draw.randint(3, 10))) + ".") for _ in range(count)]


def entries_of(speeches):
    return [Entry(Kind.SPEECH, text, speaker) for speaker, text in speeches]


def test_survives_a_recap_a_cut_scene_a_moved_scene_and_paraphrase():
    draw, everything = random.Random(0), made_up_speeches(1, 330)
    recap, written = everything[:30], everything[30:]
    shown = written[:60] + written[250:270] + written[100:250] + written[270:]
    reworded = [" ".join(w if draw.random() > 0.15 or "." in w else "um" for w in text.split()) for _, text in shown]
    lines = attribute(lines_of(*(text for _, text in recap), *reworded), entries_of(written)).lines
    assert not any(line.speaker for line in lines[:30])
    assert sum(line.speaker == speaker for line, (speaker, _) in zip(lines[30:], shown, strict=True)) >= 0.97 * len(
        shown
    )
    assert all((0 < line.speaker_confidence < 1) == bool(line.speaker) for line in lines)


def test_another_episode_does_not_agree():
    speeches = made_up_speeches(2, 200)
    lines = lines_of(*(text for _, text in speeches[:100]))
    assert attribute(lines, entries_of(speeches[100:])).agreement < MIN_AGREEMENT / 4
    assert attribute(lines, entries_of(speeches[:100])).agreement > 0.95


def test_a_cue_with_two_speakers_and_no_dash_is_split():
    entries = entries_of([("A", "Where did you leave the boat?"), ("B", "Under the old bridge.")])
    lines = attribute(lines_of("Where did you leave the boat? Under the old bridge."), entries).lines
    assert [(line.speaker, line.text) for line in lines] == [(entry.speaker, entry.text) for entry in entries]
