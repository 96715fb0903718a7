"""Text as tools and web pages leave it gives what clean text gives."""

import random

import pytest

from facenamer.errors import InputError
from facenamer.script import Character
from facenamer.text import read_cast
from facenamer.text.cast.names import NameIndex
from facenamer.text.cast.pasted import SaidNames
from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.files import read_cues
from tests.text.helpers import lines_from, read_episode, srt, write

TALK = [f"{name}, the boat leaves at {hour}." for hour in range(20) for name in ("Alba", "Boris", "Chandra")]
CHARACTERS = ["Alba Reyes", "Boris", "Chandra Rao", "Dmitri Volkov"]
ACTORS = ["Erin Frost", "Glen Hart", "Kara Lund", "Peter Oakes"]


@pytest.mark.parametrize(
    "form",
    [
        "[SPEAKER_0{0}]: ", "Speaker {0}: ", "(speaker {0}) ", "<v Speaker {0}>", "SPEAKER_0{0}: ", "spk_{0}: ",
        "[S{0}] ", "Speaker {1}: ", "Speaker {0}\n", "Sprecher {0}: ", "说话人{0}：", "- [Speaker {0}] ", "[{0}] ",
        "Speaker {0} (00:10): ", "<v SPEAKER_0{0}>", "Person {0} - ", "SPEAKER_0{0} ", "**Speaker {0}:** ",
        "Channel 1 Speaker {0}: ", "Speaker 1.{0}: ",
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


@pytest.mark.parametrize("loop", [["Thanks, Alba."], ["Thanks, Alba.", "Bye, Boris.", "Go."], list("abcdefghijkl")])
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


SAID = " ".join(TALK).split()


@pytest.mark.parametrize(
    "texts",
    [
        SAID,
        [" ".join(SAID[max(n - 7, 0) : n + 1]) for n in range(len(SAID))],
        [" ".join(TALK[max(n - 1, 0) : n + 1]) for n in range(len(TALK))],
        [said[: n + 2] for said in TALK for n in range(0, len(said), 2)],
    ],
    ids=["a word a cue", "sliding", "rolling on one row", "painted"],
)
def test_captions_that_come_bit_by_bit_give_each_sentence_once(texts):
    cues = [Cue(0.3 * n, 0.3 * n + 0.3, text) for n, text in enumerate(texts)]
    assert [line.text for line in lines_from(cues, NameIndex())] == TALK


def test_two_files_put_together_follow_one_another(tmp_path):
    cues = read_cues(write(tmp_path / "ep.srt", srt(*TALK * 4) + "\n" + srt(*TALK[::-1] * 4)))
    assert [cue.text for cue in cues] == TALK * 4 + TALK[::-1] * 4


@pytest.mark.parametrize("time", ["75.5", "0:01:15.50", "00:01:15,500", "01:15.5"])
def test_ttml_that_players_take_is_read(tmp_path, time):
    body = f'<body><div><p begin="{time}" dur="2">Caf&eacute; &amp; tea</p></div></body>'
    cues = read_cues(write(tmp_path / "ep.ttml", f'<tt xmlns="http://www.w3.org/ns/ttml">{body}</tt>'))
    assert cues == [Cue(75.5, 77.5, "Café & tea")]


def test_subtitles_without_times_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"ep\.srt: the times of these subtitles are 0"):
        read_cues(write(tmp_path / "ep.srt", "".join(f"00:00:00,000 --> 00:00:00,000\n{said}\n\n" for said in TALK)))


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
        ("", "{0}\n{1}"),
        ("", "{1}\n\n{0}"),
        ("Top cast\n", "{0}\n{0}\n{1}\n279 episodes • 2007–2019"),
        ("", "{0} in The Boat (2007)\n{0}\n{1}\nMain Role"),
        ("", "{1}\nPlayed by: {0}"),
        ("== Cast ==\n", "* [[{0} (actor)|{0}]] as [[Crew#1|{1}]]<ref>{{{{cite web}}}}</ref>"),
        ("", "- **{1}** (_{0}_): a sailor"),
        ("<table>\n", '<tr><td><a href="/name/1">{0}</a></td><td>{1}</td></tr>'),
        ("<tvshow>\n", "<actor>\n<name>{0}</name>\n<role>{1}</role>\n</actor>"),
        ("[\n", '{{"name": "{0}", "character": "{1}"}},'),
        ("", "{0} / {1}"),
        ("", "{0} als {1}"),
        ("", "{1} [{0}]"),
        ("", "{1}: a sailor, and friend of Alba"),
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


def test_a_cast_on_one_line_is_cut_between_its_pairs(tmp_path):
    pasted = "Starring: " + ", ".join(map("{} as {}".format, ACTORS, CHARACTERS))
    assert read_cast(write(tmp_path / "cast.txt", pasted), SaidNames(TALK)) == tuple(map(Character, CHARACTERS))


def test_a_row_that_is_missing_does_not_turn_the_actors_after_it_into_characters(tmp_path):
    characters = [f"{name} Rao" for name in ("Alba", "Boris", "Chandra", "Dmitri", "Eve", "Farid", "Gus", "Hana")]
    rows = [row for n, name in enumerate(characters) for row in (f"Actor{n} Frost", name, "12 episodes")]
    rows.insert(12, "Glen Hart")
    cast = read_cast(write(tmp_path / "cast.txt", "\n".join(rows)), SaidNames(name.split()[0] for name in characters))
    assert cast == tuple(map(Character, characters))


@pytest.mark.parametrize("seed", range(20))
def test_a_plain_list_keeps_every_name_that_is_said(tmp_path, seed):
    names = [f"First{letter} Last{letter}" for letter in "abcdefghijklmnop"]
    said = random.Random(seed).sample(names, 5)
    cast = read_cast(write(tmp_path / "cast.txt", "\n".join(names)), SaidNames(said))
    assert set(said) <= {each.name for each in cast}


def test_a_cast_list_of_another_show_gives_way_to_the_dialogue(tmp_path, caplog):
    text = read_episode(tmp_path, srt(*TALK), cast="\n".join(ACTORS))
    assert sorted(each.name for each in text.cast) == ["Alba", "Boris", "Chandra"]
    assert "cast.txt: almost none of its names is said in the subtitles" in caplog.text
