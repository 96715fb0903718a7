import pytest

from benchmarks.text import kit_text
from facenamer.episode import EpisodeFiles
from facenamer.settings import Settings
from facenamer.text import read_show_text, resolve_name
from facenamer.text.cast.discovery import discover_cast
from tests.text.helpers import lines_of


def cast_of(*episodes):
    """The forms of each character, from episodes whose lines are parted by |."""
    return [(each.name, *each.aliases) for each in discover_cast([lines_of(*text.split("|")) for text in episodes])]


def called(name, times=3):
    return "|".join([f"Sit down, {name}.", f"Thank you, {name}.", f"{name}, where were you?"] * times)


def test_spellings_and_full_names_are_joined():
    talk = f"{called('Leslie')}|Why, Lesley?|This is Leslie Marsh.|Ask Dr. Marsh.|Oh, God.|We live in Lisbon."
    assert cast_of(talk) == [("Leslie", "Leslie Marsh", "Lesley")]


def test_invented_names_are_found_and_marked_as_unlisted():
    cast = discover_cast([lines_of(*f"{called('Zorvath')}|{called('Quillia', 1)}".split("|"))])
    assert [(each.name, each.listed) for each in cast] == [("Zorvath", False), ("Quillia", False)]


def test_a_familys_surname_is_nobody():
    talk = f"{called('Tom')}|{called('Ruth')}|I'm Tom Okafor.|I'm Ruth Okafor.|He is an Okafor.|Come in, Mr. Okafor."
    assert cast_of(talk) == [("Ruth", "Ruth Okafor"), ("Tom", "Tom Okafor")]


def test_one_who_goes_by_the_surname_keeps_it_beside_his_daughter():
    talk = f"{called('Okafor', 5)}|{called('Ruth', 1)}|I'm Ruth Okafor.|I'm Thomas Okafor."
    assert cast_of(talk) == [("Okafor", "Thomas Okafor"), ("Ruth Okafor",)]


def test_two_with_one_first_name_stay_two():
    talk = "I'm Tom Okafor.|I'm Tom Marsh.|Tom Okafor is late.|Ask Tom Marsh.|Sit down, Tom."
    assert cast_of(talk) == [("Tom Okafor",), ("Tom Marsh",)]


def test_nicknames_are_joined_within_an_episode_only():
    assert cast_of(f"{called('Joseph')}|{called('Joe', 1)}") == [("Joseph", "Joe")]
    assert cast_of(called("Joseph"), called("Joe", 1)) == [("Joseph",), ("Joe",)]


def test_a_wife_known_by_the_surname_alone_is_somebody_else():
    assert cast_of(f"{called('Tom')}|I'm Tom Okafor.|{called('Mrs. Okafor', 1)}") == [
        ("Tom", "Tom Okafor"),
        ("Mrs. Okafor",),
    ]


@pytest.mark.parametrize("talk", [called("Your Honor"), "Ask the Warden.|The Warden is here.|I saw the Warden.", ""])
def test_offices_are_nobody(talk):
    assert cast_of(talk) == []


def test_a_stray_capital_makes_no_name_of_an_everyday_word():
    assert cast_of("Yeah, I know.|Yeah.|" * 20 + "I said Yeah, then.") == []


def test_a_cast_is_found_without_capitals():
    assert cast_of(called("Boris").lower().replace(",", "")) == [("Boris",)]


@pytest.mark.parametrize("language", ["en", "de", "es", "it", "nl", "no"])
def test_the_films_cast_leads_in_every_language(shared, language):
    subtitles = (*shared.glob("data/film/*/*.srt"), *shared.glob("data/subtitles/tears_of_steel/*.srt"))
    cast = read_show_text([EpisodeFiles("film", subtitles=subtitles)], None, Settings(language=language)).cast
    assert [each.name for each in cast[:2]] == ["Thom", "Celia"]
    assert "Barley" in [each.name for each in cast]
    assert len(cast) <= 4


@pytest.mark.parametrize("show", ["bbt", "buffy", "got"])
def test_all_who_are_often_addressed_in_the_kit_are_found(shared, show):
    given = kit_text(shared, show, Settings(transcripts="ignore"))
    mentions = [mention for script in given.scripts.values() for mention in script.mentions]
    addressed = [mention.name for mention in mentions if mention.reference == 2 and not mention.meanings]
    found = discover_cast([script.lines for script in given.scripts.values()])
    often = {name for name in addressed if addressed.count(name) >= 3}
    assert often <= {resolve_name(each.name, given.cast) for each in found}


def test_a_title_shows_an_everyday_word_to_be_a_name_without_capitals():
    assert cast_of(f"{called('Dr. Field', 1)}|{called('Field')}".lower()) == [("Field", "Dr. Field")]
