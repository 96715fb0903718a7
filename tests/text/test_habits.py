"""Text as people really type it gives what the clean form gives."""

import pytest

from facenamer.script import Character, Line
from facenamer.settings import Settings
from facenamer.text import find_mentions, format_cast, read_cast
from facenamer.text.cast.names import NameIndex
from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.files import read_cues
from facenamer.text.transcripts.layouts import Kind
from facenamer.text.transcripts.reading import parse_transcript
from tests.text.helpers import lines_from

TURNS = [
    ("Alba", "I did not sleep at all."),
    ("Boris", "Neither did I, you know."),
    ("Alba", "We should go to work."),
    ("Boris", "It is 5:30 in the morning."),
    ("Alba", "Here is the thing: I am late."),
    ("Boris", "Then go."),
]
AWKWARD = ["<script>", "=1+1", "../x", "Zoë O'Brien, Jr.", "Lee, the Elder", "He", "Story", "Thom (young)"]


def speeches(text, cast=None):
    return [(entry.speaker, entry.text) for entry in parse_transcript(text, cast) if entry.kind is Kind.SPEECH]


@pytest.mark.parametrize(
    "layout",
    [
        "__{name}:__ {text}\n",
        ":'''[[{name}]]''': {text}\n",
        "<b>{name}:</b> {text}\n",
        "- {name}: {text}\n",
        ">> {NAME}: {text}\n",
        "{number}. {name}: {text}\n",
        "{number} {name}: {text}\n",
        "00:01:0{number}.500 {name}: {text}\n",
        "{name}, angrily: {text}\n",
        "{name} to Chandra: {text}\n",
        "{NAME} ON PHONE: {text}\n",
        "[{name}] {text}\n",
        "[{name}]: {text}\n",
        "<{name}> {text}\n",
        "{name} - {text}\n",
        "{name}\t{text}\n",
        "{NAME}. {text}\n",
        "{name}\n{text}\n\n",
        "{NAME}\n{text}\n",
        "{NAME}\n\n{text}\n\n",
        "{name}  0:1{number}\n{text}\n\n",
        "<table><tr><th>{name}</th><td>{text}</td></tr></table>",
        "<dl><dt>{name}</dt><dd>{text}</dd></dl>",
    ],
)
def test_every_layout_gives_the_same_speeches(layout):
    rows = (layout.format(name=name, NAME=name.upper(), text=text, number=n) for n, (name, text) in enumerate(TURNS))
    assert speeches("".join(rows)) == TURNS


def test_prose_has_no_speakers():
    assert speeches("Harbour Lights\n\nAlba wakes - late again.\nThe Boat\nBoris has left.\n") == []


@pytest.mark.parametrize("name", AWKWARD)
def test_any_name_in_the_cast_is_a_speaker(name):
    cast = NameIndex([Character(name), Character("Alba")])
    turns = [("Alba", "Who is there?"), (name, "It is only me.")] * 2
    assert speeches("".join(f"{who}: {text}\n" for who, text in turns), cast) == turns


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("[Boris whispers] Come.", [("Boris", "Come.")]),
        ("[Boris softly] Come.", [("Boris", "Come.")]),
        ("[Boris screams] Who was that?", [("", "Who was that?")]),
        ("[sighs] [Boris] Fine.", [("Boris", "Fine.")]),
        ("[Mockingly] Sure.", [("", "Sure.")]),
        ("[Hoarse] Water.", [("", "Water.")]),
        ("[Beverly] Sure.", [("Beverly", "Sure.")]),
        ("BORIS ON PHONE: Hi.", [("Boris", "Hi.")]),
        ("BORIS, WHISPERING: Hi.", [("Boris", "Hi.")]),
        ("MAN ON TV: Rain.", [("Man On TV", "Rain.")]),
        ("McCOY: Hi.", [("McCoy", "Hi.")]),
        ("Dr. BAILEY: Go.", [("Dr. Bailey", "Go.")]),
        ("=1+1: Go.", [("=1+1", "Go.")]),
        ("BORIS LAUGHS\nStop it.", [("", "Stop it.")]),
        ("SHUT THE DOOR", [("", "SHUT THE DOOR")]),
        ("*door slams* Boris!", [("", "Boris!")]),
        ("¶ la la Boris ¶", []),
        ("♪ la la\n♪ Boris la", []),
        ("♪ la la ♪\nBoris!", [("", "Boris!")]),
        ("I stand corrected by you.", [("", "I stand corrected by you.")]),
        ("Sync & corrected by somebody", []),
        ("www.example.org", []),
    ],
)
def test_tags_sounds_and_songs(cue, expected):
    lines = lines_from([Cue(0, 1, cue)], NameIndex([Character("Boris"), Character("=1+1")]))
    assert [(line.speaker, line.text) for line in lines] == expected


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("Alba Reyes (Jane Doe)", "Alba Reyes (Jane Doe)"),
        ("Alba (pilot, retired)", "Alba (pilot, retired)"),
        ("Alba: Al, Ms. Reyes", "Alba"),
        ("Al / Alba", "Al"),
        ("Al | Alba", "Al"),
        ("Alba # the lead", "Alba"),
        ("Alba - a pilot, retired", "Alba"),
        ("Jane Doe as Alba Reyes", "Alba Reyes"),
        ("Jane Doe ... Alba", "Alba"),
    ],
)
def test_an_annotated_cast_is_still_found_in_the_dialogue(tmp_path, row, name):
    (path := tmp_path / "cast.txt").write_text(f"{row}\nBoris\n", encoding="utf-8")
    mentions = find_mentions([Line(0, 1, "Hello, Alba.")], read_cast(path), Settings())
    assert [mention.name for mention in mentions] == [name]


@pytest.mark.parametrize("form", ["a: b", "a - b", "/ x", "a (", "x #1", "Jane Doe as Alba", "a | b", *AWKWARD])
def test_a_printed_cast_reads_back(tmp_path, form):
    cast = (Character(form, ("p)",)), Character("q", (form, "r")))
    (path := tmp_path / "cast.txt").write_text(format_cast(cast), encoding="utf-8")
    assert read_cast(path) == cast


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Reyes, Alba|Reyes, Boris|Chandra", "Alba Reyes|Boris Reyes|Chandra"),
        ("Reyes, Dr. Alba, Pixel|Reyes, Boris|van Dam, Omar", "Dr. Alba Reyes, Pixel|Boris Reyes|Omar van Dam"),
        ("Voss-Quist, Rita|Voss-Quist, Omar|Alba Reyes, Pixel", "Rita Voss-Quist|Omar Voss-Quist|Alba Reyes, Pixel"),
        ("Reyes, Alba|Quist, Boris", "Reyes, Alba|Quist, Boris"),  # each goes by the surname
        ("Robert, Bob|Robert, Bobby|Robert, Rob", "Robert, Bob, Bobby, Rob"),
        ("Quist, Robert|Quist, Bob", "Quist, Robert, Bob"),
        ("Alba, Pixel|Alba, Rita", "Alba, Pixel, Rita"),
        ("Alba Reyes, Rita|Alba Reyes, Maria", "Alba Reyes, Rita, Maria"),
        ("Reyes, Alba Reyes|Reyes, Rita", "Reyes, Alba Reyes, Rita"),
    ],
)
def test_relatives_who_are_listed_with_the_surname_first_stay_apart(tmp_path, typed, read):
    (path := tmp_path / "cast.txt").write_text(typed.replace("|", "\n"), encoding="utf-8")
    assert format_cast(read_cast(path)).splitlines() == read.split("|")


def test_lines_that_may_have_the_surname_first_are_pointed_out(tmp_path, caplog):
    (path := tmp_path / "cast.txt").write_text("Reyes, Zorvak\nReyes, Quillith\nChandra\n", encoding="utf-8")
    read_cast(path)
    assert "start with 'Reyes' are one character" in caplog.text


def lines_of(tmp_path, text):
    (path := tmp_path / "ep.srt").write_text(text, encoding="utf-8")
    return [(line.speaker, line.text) for line in lines_from(read_cues(path), NameIndex())]


@pytest.mark.parametrize("mark", ["<br>", "<BR />", "[br]", "|", "\\N"])
def test_a_written_line_break_parts_two_speakers(tmp_path, mark):
    assert lines_of(tmp_path, f"1\n00:00:01,000 --> 00:00:02,000\n- Wait{mark}- No.\n") == [("", "Wait"), ("", "No.")]


@pytest.mark.parametrize(
    ("style", "name", "speakers"),
    [
        ("Default", "Ed", ["Ed"]),
        ("Default", "Song", ["Song"]),
        ("Ed", "", [""]),
        ("Opal", "", [""]),
        ("Default", "Default", [""]),
        ("Default", "NTP", [""]),
        ("Default", "Sign", []),
        ("OP Romaji", "", []),
        ("ED2", "", []),
        ("Sign-Main", "", []),
    ],
)
def test_ass_signs_and_songs_are_told_from_people(tmp_path, style, name, speakers):
    text = (
        f"[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,{style},{name},0,0,0,,Wait!\n"
        "Dialogue: 0,0:00:05.00,0:00:06.00,Default,Alba,0,0,0,,No.\n"
    )
    assert [speaker for speaker, _ in lines_of(tmp_path, text)] == [*speakers, "Alba"]
