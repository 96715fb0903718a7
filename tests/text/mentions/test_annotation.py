from dataclasses import replace

import pytest

from facenamer.script import Character, Line, Reference, Script
from facenamer.settings import Settings
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.mentions.annotation import annotate
from tests.text.helpers import lines_of

CAST = (
    Character("Leonard", ("Leonard Okafor",)),
    Character("Ruth Okafor"),
    Character("Thomas Vance"),
    Character("Katherine Vance"),
    Character("Thomas Ashby", ("Ox",)),
    Character("Detective Quill"),
    Character("Nora Quill"),
    Character("Leonard Nimble"),
    Character("Young Leonard"),
    Character("Xyla"),
    Character("Zorv"),
)


def annotated(*texts, **keys):
    cast, scripts = annotate({"ep": Script(tuple(lines_of(*texts)))}, CAST, CAST, Settings(**keys))
    return {character.name: character for character in cast}, scripts["ep"]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Leonard", ["Leonard", "Leonard Nimble", "Young Leonard"]),
        ("Thomas", ["Thomas Vance", "Thomas Ashby"]),
        ("Tom", ["Thomas Vance", "Thomas Ashby"]),
        ("Dr. Okafor", ["Leonard", "Ruth Okafor"]),
        ("Lord Vance", ["Thomas Vance"]),
        ("Lady Vance", ["Katherine Vance"]),
        ("Kate Vance", ["Katherine Vance"]),
        ("Ox Ashby", ["Thomas Ashby"]),
        ("Quill", ["Detective Quill", "Nora Quill"]),
        ("Detective Quill", ["Detective Quill", "Nora Quill"]),
        ("Miss Quill", ["Nora Quill", "Detective Quill"]),
    ],
)
def test_a_form_means_all_whom_it_fits_the_likeliest_first(said, meant):
    (mention,) = annotated(f"Sit down, {said}.")[1].mentions
    meanings = dict(mention.meanings) or {mention.name: 1.0}
    assert list(meanings) == meant
    assert mention.name == meant[0]
    assert sum(meanings.values()) == pytest.approx(1)


def test_the_one_named_more_often_comes_first_at_the_same_probability():
    mention = annotated("Thomas!", "Where is Ashby?")[1].mentions[0]
    assert mention.meanings == (("Thomas Ashby", 0.5), ("Thomas Vance", 0.5))


@pytest.mark.parametrize(
    "text", ["The Vances are here.", "I serve House Vance.", "He is a Vance.", "It is Vance money.", "Hi, Mrs. Ashby."]
)
def test_a_family_is_no_person(text):
    assert annotated(text)[1].mentions == ()


def test_a_shared_surname_counts_as_the_subject_of_any_verb():
    assert [mention.name for mention in annotated("Vance wrote it.")[1].mentions] == ["Thomas Vance"]


def test_an_unlisted_mrs_may_be_nobody_of_the_cast():
    (mention,) = annotated("Sit down, Mrs. Vance.")[1].mentions
    assert sum(mention.reference_probability) == pytest.approx(0.5)


def test_a_known_speaker_does_not_address_himself():
    lines = (Line(0, 1, "Sit down, Thomas.", "Thomas Vance", 0.99),)
    (mention,) = annotate({"ep": Script(lines)}, CAST, CAST, Settings())[1]["ep"].mentions
    assert (mention.name, mention.reference) == ("Thomas Ashby", Reference.ADDRESSEE)


def test_turns_change_after_questions_and_marks_and_not_inside_a_sentence():
    lines = (
        Line(0.0, 2.0, "I was walking down to the"),
        Line(2.1, 4.0, "harbour, and I saw it. Did you?"),
        Line(4.6, 5.0, "No."),
        Line(4.6, 5.0, "Good."),
    )
    first, inside, answer, second_part = annotate({"ep": Script(lines)}, (), (), Settings())[1]["ep"].lines
    assert inside.new_speaker < 0.2
    assert answer.new_speaker > 0.5
    assert min(first.new_speaker, second_part.new_speaker) > 0.95
    assert answer == replace(lines[2], new_speaker=answer.new_speaker)


def test_the_published_rules_take_no_doubtful_form():
    mentions = annotated("Thomas, sit.", "Ruth, sit.", mention_rules="published")[1].mentions
    assert [mention.name for mention in mentions] == ["Ruth Okafor"]


def test_sex_comes_from_first_names_titles_and_pronouns():
    cast, _ = annotated("Welcome, Lady Xyla.", "I asked Zorv, and he said no.", "Tell Zorv that we need him.")
    assert min(cast[name].female for name in ("Ruth Okafor", "Xyla")) > 0.9
    assert max(cast[name].female for name in ("Thomas Vance", "Zorv")) < 0.2
    assert cast["Detective Quill"].female == 0.5


def test_the_ending_of_an_unlisted_first_name_is_weak_evidence_of_sex():
    cast = with_sexes([Character("Zorvella Quill"), Character("Xylbert Quill"), Character("Dr. Zorvella")], {})
    assert 0.7 < cast[0].female < 0.9
    assert 0.1 < cast[1].female < 0.3
    assert cast[2].female == 0.5


def test_epithets_are_words_of_address_only():
    lines = ("Yes, my lady.", "My father is dead.", "Father, wait!", "Oh, brother.", "no sir", "Ask the lady.")
    found = [(each.line, each.word, each.female) for each in annotated(*lines)[1].epithets]
    assert found == [(0, "my lady", True), (2, "father", False), (4, "sir", False)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Well now, my dear old friend, this is Xyla.",
        "I am sorry to call so late but it is Xyla, from the shop.",
        "Have you met my brother, Zorv, and Xyla here?",
        "Who are you? Xyla Okafor, Homicide.",
    ],
)
def test_a_name_is_found_wherever_its_sentence_is_cut_into_cues(sentence):
    words = sentence.split()
    for cut in range(1, len(words)):
        _, script = annotated(" ".join(words[:cut]), " ".join(words[cut:]))
        assert "Xyla" in [mention.name for mention in script.mentions]


def mentioned(cast, *texts):
    cast = tuple(map(Character, cast))
    return annotate({"ep": Script(tuple(lines_of(*texts)))}, cast, cast, Settings())[1]["ep"].mentions


@pytest.mark.parametrize("text", ["Sit down, Benjamin.", "I'm Benjamin Okafor.", "Where is Benedict Okafor?"])
def test_a_long_form_means_one_who_is_listed_by_the_short_one(text):
    assert [each.name for each in mentioned(["Ben Okafor", "Nora Quill"], text)] == ["Ben Okafor"]


@pytest.mark.parametrize("text", ["I met Benjamin there.", "Sit down, Benchley.", "I'm Benjamin Ashby."])
def test_a_longer_name_may_be_a_strangers(text):
    assert mentioned(["Ben Okafor", "Nora Quill"], text) == ()


def test_a_titled_surname_is_not_meant_by_a_relatives_full_name():
    assert [each.name for each in mentioned(["Nora", "Mr. Quill"], "I'm Nora Quill.")] == ["Nora"]


@pytest.mark.parametrize(("pronoun", "meant"), [("she", "Nora Quill"), ("he", "Thomas Quill")])
def test_pronouns_tell_which_of_a_family_goes_by_the_surname(pronoun, meant):
    talk = [f"I asked Quill, and {pronoun} said {word}." for word in ("no", "yes", "maybe", "never")]
    address = mentioned(["Nora Quill", "Thomas Quill"], "Sit down, Quill.", *talk)[0]
    assert dict(address.meanings)[meant] > 0.7


@pytest.mark.parametrize(("habit", "meant"), [("Nora Tom", "Ryan Ashby"), ("Quill Vance", "Kevin Ryan")])
def test_the_shows_habit_tells_a_surname_from_a_first_name(habit, meant):
    calls = [f"Look at file {number}, {name}." for name in habit.split() for number in range(20)]
    address = mentioned(["Nora Quill", "Tom Vance", "Ryan Ashby", "Kevin Ryan"], "Sit down, Ryan.", *calls)[0]
    assert dict(address.meanings)[meant] > 0.55


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Jools", ["Julia Ward"]),
        ("Madz", ["Madeline"]),
        ("Rache", ["Rachel"]),
        ("Jones", []),  # a surname
        ("Jane", []),  # a first name
        ("Bronn", []),  # with no pet name's ending
        ("Varys", []),  # of two syllables
    ],
)
def test_a_pet_name_that_is_spelt_by_ear_means_the_one_whom_it_sounds_like(said, meant):
    cast = tuple(map(Character, ("Julia Ward", "Madeline", "Rachel", "Jonathan", "Bran", "Vardis")))
    _, scripts = annotate({"ep": Script(tuple(lines_of(f"Sit down, {said}.")))}, cast, cast, Settings())
    assert [mention.name for mention in scripts["ep"].mentions] == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Sit down, Fitz.", ["Ada Fitzwarren"]),
        ("Sit down, Jonesy.", ["Tom Jones"]),
        ("I saw Fitz there.", []),  # as likely another's
        ("Sit down, Peter.", []),  # a first name
        ("Sit down, Jon.", []),
        ("Sit down, Rach.", ["Rachel Wu"]),  # a first name goes first
    ],
)
def test_a_pet_form_of_a_surname_calls_its_bearer(text, meant):
    mentions = mentioned(["Ada Fitzwarren", "Tom Jones", "Ivy Peterson", "Ian Rachman", "Rachel Wu"], text)
    assert [name for each in mentions for name in dict(each.meanings) or [each.name]] == meant
