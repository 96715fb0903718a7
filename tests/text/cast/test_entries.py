from collections import Counter

import pytest

from facenamer.script import Character
from facenamer.settings import Settings
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.cast.speakers import join_speakers
from facenamer.text.mentions.finding import find_mentions
from tests.text.helpers import lines_of, read_episode, srt


def meant_by(text, *entries):
    cast = [Character(entry) for entry in (*entries, "Omar Wendt")]
    return [mention.name for mention in find_mentions(lines_of(text), cast, Settings())]


@pytest.mark.parametrize(
    ("entry", "forms"),
    [
        ("Alba 'Pixel' Quist", "Pixel, Alba, Ms. Quist, Alba Quist, Pixel Quist"),
        ('Alba "Pixel" Quist', "Pixel, Alba"),
        ("Dr. Alba ‘Pixel’ Quist", "Pixel, Alba, Dr. Quist"),
        ("Alba „Pixel“ Quist", "Pixel, Alba"),
        ("Alba (Pixel) Quist", "Pixel, Alba, Quist"),
        ('Alba Quist "Pixel"', "Pixel, Ms. Quist"),
        ("'Tin Ear' O'Shea", "Tin Ear, O'Shea"),
        ("Alba 'The Ferret' Quist", "Ferret, Alba"),
        ("Alba Quist (The Ferret)", "Ferret, Alba"),
        ("Pilot Two (Quist)", "Quist, Pilot Two"),
        ("Alba Quist/Nightjar", "Alba, Nightjar, Ms. Quist"),
        ("Alba Quist aka Rita Voss", "Alba, Rita, Ms. Quist, Ms. Voss"),
        ("Alba Quist (a.k.a. Rita Voss)", "Alba, Rita"),
        ("Alba Quist (née Voss)", "Alba Quist, Alba Voss"),
        ("Alba Voss-Quist", "Ms. Voss, Ms. Quist"),
        ("Special Agent Alba Quist", "Alba, Quist, Agent Quist, Special Agent Quist"),
        ("FBI Director Alba Quist", "Alba, Director Quist"),
        ("DS Alba Quist", "Alba, DS Quist"),
        ("A.D.A. Alba Quist", "Alba, Ms. Quist"),
        ("Chief of Police Alba Quist", "Alba, Chief Quist"),
        ("Lt. Cmdr. Alba La Rue", "Alba, La Rue, Commander La Rue"),
        ("Boris Anton Quist", "Boris, Anton, Mr. Quist"),
        ("A.J. Quist", "A.J., AJ, Mr. Quist"),
        ("BQ", "B.Q., BQ"),
        ("Boris 'B.Q.' Quist", "B.Q., BQ, Boris"),
        ("Dr. Alba Quist, Ph.D.", "Alba, Quist, Dr. Quist"),
        ("Sun-Hee Quist", "Sun-Hee, Ms. Quist"),
        ("The Captain", "Captain"),
    ],
)
def test_every_name_inside_an_entry_means_its_character_in_speech_and_as_a_tag(entry, forms):
    for form in forms.split(", "):
        assert meant_by(f"Come here, {form}, please.", entry) == [entry], form
        assert join_speakers([Character(entry)], [Counter({form: 9})])[1] == {form: entry}


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("FBI Agent Alba Quist", "I work for Uncle Sam and FBI."),
        ("Special Agent Alba Quist", "He is with Special Branch."),
        ("Alba Quist (Young)", "Come here, Young, please."),
        ("Alba Quist (Guard)", "Come here, Guard, please."),
        ("Alba Quist (Rita Voss)", "Come here, Rita, please."),
        ("Boris of the Marsh", "We crossed the Marsh."),
        ("Boris Anton Quist", "I saw Anton there."),
    ],
)
def test_a_job_or_a_note_is_no_name(entry, text):
    assert meant_by(text, entry) == []


@pytest.mark.parametrize("other", ["Boris (Rita)", "Alba Rita Quist"])
def test_a_name_in_brackets_or_in_the_middle_yields_to_the_one_who_goes_by_it(other):
    cast = [Character(other), Character("Rita Voss")]
    (mention,) = find_mentions(lines_of("Come here, Rita, please."), cast, Settings())
    assert (mention.name, mention.meanings) == ("Rita Voss", ())
    assert join_speakers(cast, [Counter({"Rita": 9})])[1] == {"Rita": "Rita Voss"}


def test_sex_is_read_from_the_first_name_behind_a_job():
    woman, man = with_sexes([Character("Special Agent Rita Voss"), Character("DS Boris 'Tina' Quist")], {})
    assert woman.female > 0.9 > 0.1 > man.female


def test_a_transcripts_nickname_joins_the_entry_and_the_name_stays_as_typed(tmp_path):
    said = "We should leave before the tide turns."
    text = read_episode(tmp_path, srt(said), f"Pixel: {said}\n", cast="Alba 'Pixel' Quist\nOmar Wendt\n")
    assert [each.name for each in text.cast] == ["Alba 'Pixel' Quist", "Omar Wendt"]
    assert text.scripts["ep"].lines[0].speaker == "Alba 'Pixel' Quist"


def test_a_rank_alone_calls_those_who_are_listed_with_it():
    assert meant_by("Yes, Captain.", "Captain Rita Voss") == ["Captain Rita Voss"]
    assert meant_by("Yes, Captain.", "Rita Voss") == []
    assert meant_by("I met Captain Flint.", "Captain Rita Voss") == []
    assert meant_by("Yes, Doctor.", "Dr. Rita Voss") == []
    assert join_speakers([Character("Captain Rita Voss")], [Counter({"Captain": 9})])[1] == {"Captain": "Captain"}


def joined_to(tag, entry):
    return join_speakers([Character(entry)], [Counter({tag: 9})])[1][tag]


@pytest.mark.parametrize(
    ("nickname", "name"),
    [("Bob", "Robert"), ("Bill", "William"), ("Peggy", "Margaret"), ("Beth", "Elizabeth"), ("Sammy", "Samantha")],
)
def test_a_customary_nickname_means_its_bearer(nickname, name):
    entry = f"{name} Quist"
    assert meant_by(f"Come here, {nickname}, please.", entry) == [entry]
    assert joined_to(nickname, entry) == entry


@pytest.mark.parametrize(
    ("guest", "name"),
    [("Bill", "Robert"), ("Lynn", "Carol"), ("Isaac", "Zeke"), ("Mary", "Mark"), ("Barbara", "Barry")],
)
def test_a_guest_is_not_taken_for_a_listed_character_with_another_first_name(guest, name):
    entry = f"{name} Quist"
    assert meant_by(f"Come here, {guest}, please.", entry) == []
    assert joined_to(guest, entry) == guest


@pytest.mark.parametrize(
    ("tag", "entry", "is_joined"),
    [
        ("Pamela", "Pam Quist", True),
        ("Ellen", "Nellie Quist", False),
        ("Joan", "Jo Quist", False),
        ("Bert", "Bob Quist", False),
        ("Boris Jr.", "Boris", False),
    ],
)
def test_a_tag_is_a_long_form_only_of_a_name_that_opens_it(tag, entry, is_joined):
    assert joined_to(tag, entry) == (entry if is_joined else tag)


@pytest.mark.parametrize("lines", [{"Boris": 40, "Boris Jr": 9}, {"Boris": 9, "Boris Jr": 40}])
def test_a_son_who_speaks_beside_his_father_stays_apart(lines):
    assert join_speakers([], [Counter(lines)])[1] == {tag: tag for tag in lines}
