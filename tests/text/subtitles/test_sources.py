import errno
import shutil
import subprocess
from pathlib import Path

import pytest

from facenamer.episode import EpisodeFiles
from facenamer.text.subtitles.sources import ranked_subtitles
from tests.text.helpers import srt, write


def talk(sentence, count):
    return srt(*(f"{sentence} {number}" for number in range(count)))


DIALOGUE = talk("I think that you have the key to room", 200)
COMMENTARY = talk("This is where we shot the scene, on day", 400)
SIGNS = talk("This is the way to the platform", 9)
GERMAN = talk("Ich weiß, dass du den Schlüssel hast für Zimmer", 200)


def ranked(folder, texts, id="ep"):
    files = EpisodeFiles(id, subtitles=tuple(write(folder / name, text) for name, text in texts.items()))
    return list(ranked_subtitles(files, None))


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("ep.commentary.en.srt", COMMENTARY),
        ("ep - Director's Commentary.en.srt", COMMENTARY),
        ("ep.Signs & Songs.en.srt", COMMENTARY),
        ("ep.en.forced.srt", SIGNS),
        ("ep.1.en.srt", SIGNS),
        ("ep.a.en.srt", "damaged"),
        ("2_English.srt", SIGNS),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("full", [DIALOGUE, GERMAN], ids=["en", "de"])
def test_the_full_dialogue_wins(tmp_path, name, other, full):
    assert ranked(tmp_path, {name: other, "ep.srt": full})[0].label == str(tmp_path / "ep.srt")


def test_words_of_the_episodes_title_mark_nothing(tmp_path, caplog):
    assert ranked(tmp_path, {"1x02 Vital Signs.srt": DIALOGUE}, id="S01E02 - Vital Signs")
    assert not caplog.text


def test_a_lone_commentary_is_refused_and_a_lone_forced_track_is_used_with_a_warning(tmp_path, caplog):
    assert not ranked(tmp_path, {"ep.commentary.srt": COMMENTARY})
    assert "ep.commentary.srt: not used" in caplog.text
    assert ranked(tmp_path, {"ep.forced.srt": SIGNS})
    assert "ep.forced.srt: these subtitles are marked as forced" in caplog.text


@pytest.mark.parametrize(
    ("id", "names"),
    [("A.S01E01E02", ["A.S01E01.srt", "A.S01E02.srt"]), ("Film", ["Film.CD1.en.srt", "Film.CD2.en.srt"])],
)
def test_the_files_of_two_parts_follow_one_another(tmp_path, id, names):
    cues = ranked(tmp_path, dict(zip(names, [DIALOGUE, COMMENTARY], strict=True)), id)[0].cues
    assert len(cues) == 600
    assert cues[200].text.endswith("on day 0")
    assert cues[199].end_s < cues[200].start_s < cues[199].end_s + 10


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
@pytest.mark.parametrize("beside", [(), ("ep.forced.srt",), ("ep.srt",)])
def test_the_full_stream_wins(tmp_path, beside):
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=s=32x32:r=1:d=2"]
    for number, text in enumerate([SIGNS, COMMENTARY, COMMENTARY, DIALOGUE]):
        command += ["-i", write(tmp_path / f"{number}.srt", text)]
    command += [word for number in range(5) for word in ("-map", str(number))]
    marks = ["-metadata:s:s:1", "title=Audio Commentary", "-disposition:s:2", "comment"]
    subprocess.run([*command, *marks, "-c:s", "srt", tmp_path / "ep.mkv"], check=True)
    files = EpisodeFiles("ep", tmp_path / "ep.mkv", subtitles=tuple(write(tmp_path / name, SIGNS) for name in beside))
    assert next(ranked_subtitles(files, None)).label.endswith("ep.mkv, stream 4")


def test_a_sub_file_that_cannot_be_opened_gives_way_to_the_next(tmp_path, monkeypatch):
    files = EpisodeFiles("ep", subtitles=(write(tmp_path / "ep.sub", SIGNS), write(tmp_path / "ep.srt", DIALOGUE)))
    open_file = Path.open

    def refusing(path, *arguments, **keys):
        if path.suffix == ".sub":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return open_file(path, *arguments, **keys)

    monkeypatch.setattr(Path, "open", refusing)
    assert next(ranked_subtitles(files, None)).label.endswith("ep.srt")
