"""Text as tools and web pages leave it gives what clean text gives."""

import pytest

from facenamer.script import Character
from facenamer.text import read_cast
from facenamer.text.cast.names import NameIndex
from facenamer.text.cast.pasted import SaidNames
from facenamer.text.subtitles.cues import Cue
from tests.text.helpers import lines_from, read_episode, srt, write

TALK = [f"{name}, the boat leaves at {hour}." for hour in range(20) for name in ("Alba", "Boris", "Chandra")]
CHARACTERS = ["Alba Reyes", "Boris", "Chandra Rao", "Dmitri Volkov"]
ACTORS = ["Erin Frost", "Glen Hart", "Kara Lund", "Peter Oakes"]


@pytest.mark.parametrize(
    "form",
    [
        "[SPEAKER_0{0}]: ", "Speaker {0}: ", "(speaker {0}) ", "<v Speaker {0}>", "SPEAKER_0{0}: ", "spk_{0}: ",
        "[S{0}] ", "Speaker {1}: ", "Speaker {0}\n", "Sprecher {0}: ", "说话人{0}：", "- [Speaker {0}] ", "[{0}] ",
        "Speaker {0} (00:10): ", "<v SPEAKER_0{0}>", "Person {0} - ",
    ],
)  # fmt: skip
def test_numbered_speakers_are_voices(tmp_path, form):
    text = read_episode(tmp_path, srt(*(form.format(n % 3, "ABC"[n % 3]) + said for n, said in enumerate(TALK))))
    lines = text.scripts["ep"].lines
    assert [each.name for each in text.cast] == ["Alba", "Boris"]
    assert [(line.text, line.speaker) for line in lines] == [(said, "") for said in TALK]
    assert len({line.voice for line in lines} - {""}) == 3
    assert [line.voice for line in lines[3:]] == [line.voice for line in lines[:-3]]


def test_a_transcript_names_voices_or_gives_them(tmp_path):
    named = "".join(f"{'Dmitri' if n % 2 else 'Eve'}: {said}\n" for n, said in enumerate(TALK))
    tagged = srt(*(f"Speaker {n % 2}: {said}" for n, said in enumerate(TALK)))
    line = read_episode(tmp_path, tagged, named).scripts["ep"].lines[1]
    assert (line.speaker, line.voice) == ("Dmitri", "Speaker 1")
    numbered = named.replace("Dmitri", "Speaker 1").replace("Eve", "Speaker 2")
    line = read_episode(tmp_path, srt(*TALK), numbered).scripts["ep"].lines[1]
    assert (line.speaker, line.voice) == ("", "Speaker 1")


def test_numbered_walk_on_parts_stay_speakers(tmp_path):
    text = read_episode(tmp_path, srt(*TALK, "GUARD 1: Halt.", "GUARD 2: Stop."))
    assert [line.speaker for line in text.scripts["ep"].lines[-2:]] == ["Guard 1", "Guard 2"]


def texts_of(texts):
    return [line.text for line in lines_from([Cue(n, n + 1, text) for n, text in enumerate(texts)], NameIndex())]


@pytest.mark.parametrize("loop", [["Thanks, Alba."], ["Thanks, Alba.", "Bye, Boris.", "Go."]])
def test_a_loop_counts_once(loop, caplog):
    assert texts_of([*TALK[:30], *loop * 200, *TALK[30:]]) == [*TALK[:30], *loop, *TALK[30:]]
    assert "ep.srt" in caplog.text


def test_a_loop_between_real_lines_or_inside_one_counts_once():
    assert texts_of([text for said in TALK for text in (said, "Bye, Alba.")]) == [TALK[0], "Bye, Alba.", *TALK[1:]]
    assert texts_of(["Thanks, Alba. " * 30]) == ["Thanks, Alba."]
    assert texts_of([*TALK, *["Alba?"] * 3, "No, no, no."]) == [*TALK, *["Alba?"] * 3, "No, no, no."]


@pytest.mark.parametrize("highlight", ["<u>{}</u>", '<font color="#00ff00">{}</font>'])
def test_a_cue_for_each_highlighted_word_counts_once(highlight):
    cues = [
        Cue(3 * row + 0.3 * n, 3 * row + 0.3 * n + 0.25, said.replace(word, highlight.format(word), 1))
        for row, said in enumerate(TALK)
        for n, word in enumerate(said.split())
    ]
    lines = lines_from(cues, NameIndex())
    assert [(line.start_s, line.end_s, line.text) for line in lines] == [
        (3 * row, pytest.approx(3 * row + 1.75), said) for row, said in enumerate(TALK)
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("actor,character\n", "{0},{1}"),
        ("", "{0},{1}"),
        ("", "{1}, {0}"),
        ("Darsteller;Rolle\n", "{0};{1}"),
        ("Character\tPortrayed by\tSeasons\n", "{1}\t{0}\tMain"),
        ("id,name,character,order\n", '7,"{0}","{1}",0'),
        ("actor,character\n", '"{0}\n(2009)",{1}'),
        ("", "{0} ... {1} 279 episodes, 2007-2019"),
        ("Series Cast\n", "{0}\t{0}\t...\t{1} (uncredited) 1 episode, 2009"),
        ("", '"{0}\xa0... {1} 279\xa0episodes, 2007-2019"'),
        ("", "{0} - {1}"),
        ("", "{1} – {0}"),
        ("", "{1}: {0}"),
        ("", "{0} as {1}: a friend of Alba and of Boris, who sails with Chandra"),
        ("", "* {0} as {1},[4] the skipper who takes Alba out to sea."),
        ("", "{1} ({0})"),
        ("", "{0} ({1})"),
        ("", "{1}, played by {0}"),
        ("| Actor | Role |\n|---|---|\n", "| {0} | **{1}** |"),
    ],
)
def test_the_column_that_is_said_holds_the_characters(tmp_path, header, row):
    pasted = header + "\n".join(map(row.format, ACTORS, CHARACTERS))
    cast = read_cast(write(tmp_path / "cast.txt", pasted), SaidNames(TALK))
    assert [each for each in cast if each.name not in header] == [Character(name) for name in CHARACTERS]


@pytest.mark.parametrize(
    "rows",
    [
        ["Alba, Alba Reyes", "Boris, Boris Lee", "Chandra, Chandra Rao"],
        ["Альба Рейес, Alba", "Борис Ли, Boris", "Чандра Рао, Chandra"],
        ["Captain, Alba", "Cook, Boris", "Chandra, Old Salt"],
    ],
)
def test_other_names_are_no_actors(tmp_path, rows):
    cast = read_cast(write(tmp_path / "cast.txt", "\n".join(rows)), SaidNames(TALK))
    assert [", ".join([each.name, *each.aliases]) for each in cast] == rows


def test_a_cast_list_of_another_show_gives_way_to_the_dialogue(tmp_path, caplog):
    text = read_episode(tmp_path, srt(*TALK), cast="\n".join(ACTORS))
    assert sorted(each.name for each in text.cast) == ["Alba", "Boris", "Chandra"]
    assert "cast.txt: almost none of its names is said in the subtitles" in caplog.text
