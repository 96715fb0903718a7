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


@pytest.mark.parametrize(("pet_name", "name"), [("Steph", "Stephanie"), ("Jools", "Julia")])
def test_the_name_in_full_is_written_however_often_the_pet_name_is_said(pet_name, name):
    assert cast_of(f"{called(pet_name)}|{called(name, 1)}") == [(name, pet_name)]


def test_a_titled_surname_is_no_short_form_of_a_longer_word():
    talk = f"{called('Dr. Field')}|{called('Field')}|Ask the Fieldworker.|I saw a Fieldworker."
    assert cast_of(talk) == [("Field", "Dr. Field")]


def test_a_place_that_is_cheered_is_nobody_unless_it_is_spoken_to_throughout():
    cheers = "We go to London.|London, baby!|We'll be in London soon.|London, baby!"
    assert cast_of(f"{called('Tom')}|{cheers}") == [("Tom",)]
    assert cast_of(called("Nairobi")) == [("Nairobi",)]


@pytest.mark.parametrize("name", ["Dawn", "Will", "Field"])
def test_a_name_that_is_a_word_too_is_found_in_capitals(name):
    others = "We leave at dawn.|I will go, too.|It is in the field, though.|Thank you, sir.|Thank you, sir."
    assert cast_of(f"{called(name)}|{others}".upper()) == [(name,)]


def test_any_title_shows_an_everyday_word_to_be_a_name_in_capitals():
    assert cast_of(f"{called('Agent Green')}|The grass is green.".upper()) == [("Green", "Agent Green")]


def test_an_invented_full_name_in_capitals_is_one_person():
    talk = f"{called('Zorvath')}|I saw Zorvath Quillane there.|Ask Zorvath Quillane.|Quillane is late."
    assert cast_of(talk.upper()) == cast_of(talk) == [("Zorvath", "Zorvath Quillane")]


def test_with_no_capitals_or_commas_a_rare_word_is_somebody_only_if_it_outlasts_one_story():
    bare = called("zorvath").lower().replace(",", "").replace(".", "").replace("?", "")
    assert cast_of(bare) == []
    assert cast_of(bare, bare, bare) == [("Zorvath",)]


@pytest.mark.parametrize("others", [["Zounds, look at that."] * 3, ["That is a zounds thing."]])
def test_a_word_with_a_capital_only_where_it_opens_a_sentence_is_nobody(others):
    cries = ["Zounds, you did it!", "Zounds, are you there?"]
    assert [each.name for each in discover_cast([lines_of(*called("Alba").split("|"), *cries)])] == ["Alba", "Zounds"]
    assert [each.name for each in discover_cast([lines_of(*called("Alba").split("|"), *cries, *others)])] == ["Alba"]


@pytest.mark.parametrize(
    "cries",
    [
        "Mmhmm, you did it!|Mmhmm, are you there?|Mmhmm.",
        "Blimey, you did it!|Blimey, are you there?|Blimey.",
        "Agh, you did it!|No, Agh, are you there?|Agh!",
        "Boom, you did it!|And then, Boom, you are out.|Boom!",
        "Ah, you did it!|Ah, are you there?|" * 15 + "No, Ah, you did not.",  # which some lists have as a first name
        "Ow, Ow, Ow, you did it!|Ow, Ow, are you there?",
    ],
)
def test_a_stray_or_repeated_capital_makes_nobody_of_a_cry(cries):
    assert cast_of(f"{called('Alba')}|{cries}") == [("Alba",)]


def test_an_invented_name_that_is_called_twice_in_a_row_is_no_cry():
    talk = "Quillia? Quillia?|Quillia, you asked me.|Quillia, Quillia.|Quillia, don't do this.|I know."
    assert cast_of(talk) == [("Quillia",)]


def test_a_first_name_that_is_spelt_like_a_cry_may_only_open_sentences():
    assert cast_of("Emma, you did it!|Emma, are you there?|I know.") == [("Emma",)]


@pytest.mark.parametrize("name", ["Gaume", "Boom", "Bingo"])
def test_a_name_that_is_spelt_like_a_cry_is_found_by_its_capitals(name):
    assert cast_of(called(name, 1)) == [(name,)]


def test_one_careless_episode_leaves_the_capitals_of_the_others_their_worth():
    careful = f"{called('Alba')}|" + "Zounds, you did it!|Zounds, are you there?|" * 2 + "I know."
    careless = "Well, i know.|" * 3 + called("Gaume").replace(", Gaume", ", gaume")
    assert cast_of(careful, careful, careless) == [("Alba",), ("Gaume",)]


@pytest.mark.parametrize(
    "wish", ["Merry Christmas", "Happy Birthday", "happy New Year", "Happy Valentine's Day", "Good Morning"]
)
def test_a_wish_is_nobody(wish):
    wishes = f"|{wish}, Alba!|Oh, {wish}, you guys.|{wish} to you too.|Hey, {wish}." * 2
    assert cast_of(f"{called('Alba')}|I know.{wishes}") == [("Alba",)]


def test_somebody_may_be_called_merry():
    assert cast_of(f"{called('Merry')}|I'm Merry Quist.") == [("Merry", "Merry Quist")]
