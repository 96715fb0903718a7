import pytest

from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.misprints import without_misprints
from tests.text.helpers import read_episode, srt

CLEAN = [
    "I'm telling you, Alba's late.",
    "It's all right, Bill. I'll call Mr. McIntyre.",
    "I've told Henry VIII. Is it long?",
    "I'd like Clara's help, and I love lamps.",
    "If I'm well, I will look.",
]


def mended(texts):
    return [cue.text for cue in without_misprints([Cue(n, n + 1, text) for n, text in enumerate(texts)])]


@pytest.mark.parametrize(
    "slip",
    [
        lambda text: text,
        lambda text: text.replace("'", "´"),
        lambda text: text.replace("'", "`"),
        lambda text: text.replace("'", "''"),
        lambda text: text.replace("'", " '"),
        lambda text: (
            text.replace("ll", "II").replace("Al", "AI").replace("Cl", "CI").replace("ol", "oI").replace("'II", "'ll")
        ),
        lambda text: (" " + text).replace(" I", " l").strip(),
    ],
)
def test_a_habitual_slip_reads_as_the_clean_text(slip):
    assert mended(map(slip, CLEAN)) == CLEAN


@pytest.mark.parametrize(
    "texts",
    [
        ["Call the AIs and DeIuliis."] * 9,
        ["Il est là, l'ami de l'hôtel, l'autre."] * 9,
        ["He said 'more' and ''no''."] * 9,
    ],
)
def test_what_only_looks_like_one_stays(texts):
    assert mended(texts) == texts


def test_a_list_is_kept_and_found_where_only_sentences_have_capitals(tmp_path):
    said = ["Sit down, boris.", "I told alba, you know.", "Thank you, penny.", "Where is boris?"] * 15
    said = [f"{text} That makes {number}." for number, text in enumerate(said)]
    text = read_episode(tmp_path, srt(*said), cast="Alba\nBoris\nPenny\n")
    assert [each.listed for each in text.cast] == [True] * 3
    assert [mention.name for mention in text.scripts["ep"].mentions[:4]] == ["Boris", "Alba", "Penny", "Boris"]
