import subprocess
import sys

import pytest

from benchmarks.text import figures, kit_text
from facenamer.cli.main import run
from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.script import Character, Direction, Script
from facenamer.settings import Settings
from facenamer.text import read_show_text
from tests.synthetic import CAST, write_show
from tests.text.helpers import read_episode, srt, write

SUBTITLES = srt("Where did you leave the boat, Boris?", "Under the old bridge, man.", "Then we have to hurry up.")
TRANSCRIPT = """Alba: Where did you leave the boat, Boris?
[Boris turns to Chandra.]
Man: Under the old bridge, man.
Chandra (V.O.): Then we have to hurry up.
Posted at: noon
"""


def test_a_transcript_gives_speakers_directions_and_more_cast(tmp_path):
    text = read_episode(tmp_path, SUBTITLES, TRANSCRIPT)
    script = text.scripts["ep"]
    assert [each.name for each in text.cast] == ["Alba", "Boris", "Chandra", "Man"]
    assert [(line.speaker, line.off_screen) for line in script.lines] == [
        ("Alba", False),
        ("Man", False),
        ("Chandra", True),
    ]
    assert script.directions[0] == Direction(2.0, 3.0, "Boris turns to Chandra.", ("Boris", "Chandra"))
    assert [mention.name for mention in script.mentions] == ["Boris"]


def test_an_ignored_transcript_gives_nothing(tmp_path):
    assert read_episode(tmp_path, SUBTITLES, TRANSCRIPT, transcripts="ignore") == read_episode(tmp_path, SUBTITLES)


def test_another_episodes_transcript_gives_nothing_but_a_warning(tmp_path, caplog):
    other = "Dmitri: The rain kept falling on every roof.\nChandra: Your letter never came back.\n"
    assert read_episode(tmp_path, SUBTITLES, other) == read_episode(tmp_path, SUBTITLES)
    assert "ep.transcript.txt: not used" in caplog.text


def test_a_bad_file_costs_only_itself(tmp_path):
    good, bad = write(tmp_path / "good.srt", SUBTITLES), write(tmp_path / "bad.txt", "prose")
    files = [
        EpisodeFiles("a", subtitles=(bad,)),
        EpisodeFiles("b", subtitles=(good,), transcript=bad),
        EpisodeFiles("c"),
    ]
    text = read_show_text(files, None, Settings(), known=[Character("Boris")])
    assert list(text.problems) == ["a", "b"]
    assert text.scripts["a"] == text.scripts["c"] == Script()
    assert len(text.scripts["b"].mentions) == 1


def test_a_mistyped_language_is_refused():
    with pytest.raises(InputError, match="language=germn"):
        read_show_text([], None, Settings(language="germn"))


def test_cast_command_prints_the_speakers_and_imports_no_model(tmp_path):
    show, _ = write_show(tmp_path, episodes=1)
    (show / "cast.txt").write_text("")  # as the shell leaves it for `> cast.txt`
    code = "import sys; from facenamer.cli.main import run; run(sys.argv[1:]); assert 'torch' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code, "cast", show], capture_output=True, text=True, check=True)
    assert sorted(done.stdout.split()) == sorted(CAST)


def test_cast_command_with_no_text(tmp_path, capsys):
    show, _ = write_show(tmp_path, episodes=1, transcripts=False)
    for path in [show / "cast.txt", *show.glob("*.srt")]:
        path.unlink()
    assert run(["cast", str(show)]) == 1
    assert "no subtitles" in capsys.readouterr().err


@pytest.mark.parametrize(("show", "floor"), [("bbt", 0.985), ("buffy", 0.975)])
def test_kit_speakers(shared, show, floor):
    assert figures(shared, show, kit_text(shared, show, Settings()))["speaker_accuracy"] >= floor


@pytest.mark.parametrize("language", ["de", "es", "it", "nl"])
def test_direct_address_in_the_films_translations(shared, language):
    files = EpisodeFiles("film", subtitles=tuple(shared.glob("data/subtitles/tears_of_steel/*.srt")))
    text = read_show_text([files], shared / "data/film/tears_of_steel/cast.txt", Settings(language=language))
    assert [mention.reference for mention in text.scripts["film"].mentions] == [2] * 11


@pytest.mark.parametrize("cast", [None, "Zebulon\nQuentin\nYolanda\n"], ids=["no list", "another show's"])
def test_a_found_cast_stays_marked_as_found_beside_tags(tmp_path, cast):
    said = ["Sit down, Alba.", "BORIS: Thank you, Alba.", "Alba, where were you?", "It is a long story."]
    said = [f"{text} That makes {number}." for number, text in enumerate(said * 15)]
    alba = read_episode(tmp_path, srt(*said), cast=cast).cast[0]
    assert (alba.name, alba.listed, alba.kind_of_name) == ("Alba", False, "first")
    assert alba.takes_part < 1
