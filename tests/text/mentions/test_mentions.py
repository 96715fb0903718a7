from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.text import figures, kit_text
from facenamer.script import Character
from facenamer.settings import Settings
from facenamer.text import find_mentions
from tests.text.helpers import lines_of

CAST = (
    Character("Alba", ("Alba Reyes",)),
    *map(Character, ("Boris", "Chandra", "Dawn", "Will", "Summer", "Captain", "<script>", "Zoë O'Brien, Jr.")),
)


def found(text, rules="context"):
    """The mentions in lines parted by |, as "Alba2 Boris3"."""
    mentions = find_mentions(lines_of(*text.split("|")), CAST, Settings(mention_rules=rules))
    return " ".join(f"{mention.name}{mention.reference.value}" for mention in mentions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello, I'm Alba, and this is Boris.", "Alba1 Boris3"),
        ("Hi. I'm Alba, this is Boris.", "Alba1 Boris3"),
        ('And she goes, "Hi, I\'m Alba."|Did she?|Yes.', "Alba3"),
        ('I\'m "Boris".|Are you?|Yes.', "Boris1"),
        ("Then who's this guy?|Boris!", "Boris2"),
        ("I'm Alba's brother.", "Alba3"),
        ("My name is Alba Reyes.", "Alba1"),
        ("Alba Reyes, Harbour Police.", "Alba1"),
        ("Um, Alba Reyes.", "Alba1"),
        ("Goodbye, Alba Reyes.", "Alba2"),
        ("No, Alba.", "Alba2"),
        ("What's your name?|Boris.", "Boris1"),
        ("Hi, I'm Boris.|Alba.", "Boris1 Alba1"),
        ("You are a brave man, Boris.", "Boris2"),
        ("Boris here.", "Boris1"),
        ("Boris here knows the way.", "Boris3"),
        ("I'm the plumber. Boris.", "Boris1"),
        ("Alba Reyes, can you hear me?", "Alba2"),
        ("Alba Reyes, Countess of the Marsh.", "Alba3"),
        ("This is my navigator, Boris.", "Boris3"),
        ("You are my brother, Boris.", "Boris2"),
        ("Boris is your captain.", "Boris3"),
        ("Remind Boris we are late.", "Boris3"),
        ("Ignacio Reyes built it. Captain Alba Johnson sank it.", ""),
        ("Dawn, this is Boris.", "Dawn2 Boris3"),
        ("Hello, this is Boris.", "Boris1"),
        ("Chandra, hi. It's Boris.", "Chandra2 Boris1"),
        ("Hey, Chandra. It's Boris.", "Chandra2 Boris1"),
        ("Chandra! It's Boris. Open the door.", "Chandra2 Boris1"),
        ("Don't blame yourself, Chandra. It's Boris.", "Chandra2 Boris3"),
        ("Chandra! I know who did it. It's Boris.", "Chandra2 Boris3"),
        ("It belongs to his brother,|Boris.", "Boris3"),
        ("Will I see you again?", ""),
        ("You must be Chandra.", "Chandra2"),
        ("Well, Boris, you tell Alba.", "Boris2 Alba3"),
        ("Listen Boris, it is late.", "Boris2"),
        ("Boris!", "Boris2"),
        ("Who took it?|Boris.", "Boris3"),
        ("Alba, Boris and Chandra are here.", "Alba2 Boris3 Chandra3"),
        ("Boris, my oldest friend, is here.", "Boris3"),
        ("Meet my sister, Alba.", "Alba3"),
        ("Yes.|I left it with|Boris.", "Boris3"),
        ("Come here, Chandy.", "Chandra2"),
        ("I read Alba Johnson, and met Mr. Reyes.", ""),
        ("Captain! It is Captain Hook.", "Captain2"),
        ("We leave at dawn. Will you come in the summer?", ""),
        ("Will, tell Dawn that Summer's here.", "Will2 Dawn3 Summer3"),
        ("Read the script, Zoe.", "Zoë O'Brien, Jr.2"),
        ("come on boris we are late", "Boris2"),
        ("boris can you hear me", "Boris2"),
        ("i told boris that alba was gone", "Boris3 Alba3"),
        ("im alba|wheres boriss coat", "Alba1 Boris3"),
        ("we ride at dawn|i will go|dawn get down|it was a long summer", "Dawn2"),
        ("THANK YOU, BORIS. WE RIDE AT DAWN.", "Boris2"),
        ("Hör mal Boris, ich bin Alba und das ist nicht mit Chandra.", "Boris2 Alba1 Chandra3"),
        ("¡Capitán! Oye Boris, yo soy Alba y estoy con Chandra.", "Captain2 Boris2 Alba1 Chandra3"),
        ("Senti Boris, io sono Alba e non ho la chiave di Chandra.", "Boris2 Alba1 Chandra3"),
        ("Luister Boris, ik ben Alba en het is niet van Chandra.", "Boris2 Alba1 Chandra3"),
    ],
)
def test_the_fitted_model(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I am Alba. You're Boris.", "Alba1 Boris2"),
        ("Alba, sit down. Sit down, Boris. Chandra.", "Alba2 Boris2 Chandra2"),
        ("Alba sees it.", "Alba3"),
        ("Alba saw it.", ""),
        ("Well, Alba, sit down.", ""),
        ("It happened with Alba and Boris.", "Alba3 Boris3"),
    ],
)
def test_published_rules(text, expected):
    assert found(text, "published") == expected


def probabilities(text):
    return find_mentions(lines_of(*text.split("|")), CAST, Settings())[0].reference_probability


@pytest.mark.parametrize(
    "text", ["Alba Reyes. What a surprise.", "Boris.", "Over there, Alba Reyes?", "Run Boris", "Alba Reyes..."]
)
def test_nobody_names_themselves_without_a_sign_of_it(text):
    assert probabilities(text)[0] < 0.1


def test_a_name_with_no_comma_is_less_of_an_address_where_addresses_have_commas():
    careful = probabilities("Shut the door Boris." + "|Thanks, Alba." * 20)
    careless = probabilities("Shut the door Boris." + "|Thanks Alba." * 20)
    assert careful[1] < careless[1] / 2


def test_a_word_that_opens_a_sentence_is_a_name_as_far_as_it_is_one_elsewhere():
    as_word = sum(probabilities("Summer is coming.|It was a long summer.|We wait for the summer."))
    as_name = sum(probabilities("Summer is coming.|I told Summer.|We wait for Summer."))
    assert as_word < 0.3
    assert as_name > 0.7


def test_a_short_form_gains_trust_by_recurring_and_beside_the_whole_name():
    texts = ["Sit, Chandy.", "Sit, Chandy.|Ask Chandra.", "Sit, Chandy.|No, Chandy.|Go, Chandy.|Ask Chandra."]
    assert [sum(probabilities(text)) for text in texts] == pytest.approx([0.4, 0.6, 0.8])


def test_a_known_speaker_settles_the_first_person():
    lines = [replace(line, speaker="Alba", speaker_confidence=0.9) for line in lines_of("Poor Alba.", "I'm Boris.")]
    assert [mention.reference for mention in find_mentions(lines, CAST, Settings())] == [1, 3]


@given(
    st.lists(
        st.sampled_from(
            ["Alba", "dawn", "Mrs.", "Reyes", "'s", " ", " ", ", ", "?", "-", "|", "and", "I'm", " ﾞ ", "..."]
        )
    ),
    st.sampled_from(["context", "published"]),
)
def test_a_mention_points_at_a_word_of_its_line(pieces, rules):
    lines = lines_of(*"".join(pieces).split("|"))
    for mention in find_mentions(lines, CAST, Settings(mention_rules=rules)):
        text = lines[mention.line].text
        assert text[round(mention.position * len(text)) :].startswith(("Alba", "dawn", "Mrs", "Reyes"))


@pytest.mark.parametrize(
    ("show", "transcripts", "least"),
    [("bbt", "use", 0.94), ("bbt", "ignore", 0.94), ("buffy", "use", 0.90), ("buffy", "ignore", 0.90)],
)
def test_kit_accuracy(shared, show, transcripts, least):
    measured = figures(shared, show, kit_text(shared, show, Settings(transcripts=transcripts)))
    assert measured["mention_accuracy"] >= least
    assert measured["unlabelled"] <= 30


def test_an_introduction_that_is_only_inferred_is_less_sure_than_one_that_is_said():
    (said,) = find_mentions(lines_of("I'm Boris."), CAST, Settings())
    (inferred,) = find_mentions(lines_of("It's me.", "Boris."), CAST, Settings())
    assert said.reference_probability[0] > 0.9
    assert 0.5 < inferred.reference_probability[0] < 0.8
    assert sum(inferred.reference_probability) == pytest.approx(1)
