import pytest

from facenamer.script import Character, Reference, Script
from facenamer.settings import Settings
from facenamer.text.mentions.annotation import annotate
from tests.text.helpers import lines_of

CAST = tuple(map(Character, ("Rita Voss", "Omar Wendt", "Boris Quist", "Alba Quist")))
PLAIN_TALK = ["We sail with Rita at noon.", "Ask Omar for the charts."]


def addressed(*episodes):
    """All whom the last line of the last episode may address."""
    scripts = {str(number): Script(tuple(lines_of(*PLAIN_TALK, *texts))) for number, texts in enumerate(episodes)}
    last = list(annotate(scripts, CAST, CAST, Settings())[1].values())[-1]
    mentions = [each for each in last.mentions if each.line == len(last.lines) - 1]
    assert all(each.reference == Reference.ADDRESSEE for each in mentions)
    return sorted(name for each in mentions for name in dict(each.meanings) or [each.name])


@pytest.mark.parametrize(
    ("said", "call", "meant"),
    [
        ("Captain Voss is on the bridge.", "Yes, Captain.", ["Rita Voss"]),
        ("Captain Voss is on the bridge.", "As you wish, captain.", ["Rita Voss"]),
        ("I report to Capt. Rita Voss.", "Yes, Captain.", ["Rita Voss"]),
        ("Ask Sgt. Wendt.", "Right away, Sarge.", ["Omar Wendt"]),
        ("President Wendt will see you.", "Thank you, Mr. President.", ["Omar Wendt"]),
        ("Captain Voss met Captain Wendt.", "Yes, Captain.", ["Omar Wendt", "Rita Voss"]),
        ("Captain Quist is on the bridge.", "Yes, Captain.", ["Alba Quist", "Boris Quist"]),
        ("Captain Voss is on the bridge.", "Yes, Colonel.", []),
        ("Captain Voss is on the bridge.", "Where is the captain?", []),
        ("Captain Voss is on the bridge.", "I met Captain Flint.", []),
        ("President Wendt will see you.", "Thank you, Madam President.", []),
        ("Yes, Captain. Voss is late.", "Yes, Captain.", []),
        ("Captain, Voss is late.", "Yes, Captain.", []),
        ("Captain Rita Flint is late.", "Yes, Captain.", []),
        ("Do not judge Omar.", "Good morning, Judge.", []),
        ("Dr. Voss is in surgery.", "Yes, Doctor.", []),  # a title that many have
    ],
)
def test_a_rank_alone_calls_those_whose_name_the_dialogue_puts_it_before(said, call, meant):
    assert addressed([said, call]) == meant


def test_a_rank_carries_over_only_to_the_episodes_that_name_its_bearer():
    first = ["Judge Boris Quist will hear the case."]
    assert addressed(first, ["Thank you, Judge."]) == []
    assert addressed(first, ["Boris is back.", "Thank you, Judge."]) == ["Boris Quist"]
