import csv
import io
import json
from dataclasses import replace

import pytest

from facenamer.appearances import Query, find_lines, find_together
from facenamer.cli import main
from facenamer.errors import InputError
from facenamer.script import Script
from tests.export.videos import with_episode, with_video
from tests.synthetic import write_show


def test_people_are_together_only_while_all_are_seen(run):
    assert find_together(run, ["<SCRIPT>", "=1+1"]) == [("Season 1/a b", 0.4, 1.0)]
    assert find_together(run, ["<script>"]) == [("Season 1/a b", 0.0, 1.0)]
    assert find_together(run, ["<script>", "../x"]) == []
    assert find_together(run, ["zoe", "../x"]) == [("Season 1/a b", 1.4, 1.8)]
    with pytest.raises(InputError, match="Nobody is not in this run; its names are <script>"):
        find_together(run, ["Nobody"])
    for names in ([], [" , "]):
        with pytest.raises(InputError, match="name"):
            find_together(run, names)


def test_the_commands_open_a_run_by_its_input(tmp_path, capsys):
    show = str(write_show(tmp_path, episodes=1)[0])
    for command in (["name", show], ["find", show, "alba"], ["export", show, "format=json,vtt"]):
        assert main.run(command) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("in all", "names.json", "s01e01.vtt"))
    assert main.run(["export", show, "format=xml"]) == 1
    assert "choose from stats" in capsys.readouterr().err


def test_lines_are_searched_from_the_start_of_a_word(run):
    texts = ["Les RÖBOTS, n'est-ce pas?", "Some chrobot.", "机器人来了"]
    lines = tuple(replace(line, text=text) for line, text in zip(run.show.episodes[0].script.lines, texts, strict=True))
    run = with_episode(run, script=Script(lines))
    [found] = find_lines(run, Query(says="robot"))
    assert found == ("Season 1/a b", 0.1, 0.9, "<script>", ("<script>", "=1+1"), texts[0])
    assert find_lines(run, Query(says="robots n’est ce")) == [found]
    assert find_lines(run, Query(("=1+1",), says="robot")) == find_lines(run, Query(says="(")) == []
    assert [line.text for line in find_lines(run, Query(says="人来"))] == texts[2:]


def test_speaking_moments_need_the_face_and_the_voice(run):
    assert [line.speaker for line in find_lines(run, Query(("<script>", "=1+1"), speaking=True))] == ["<script>"]
    assert find_lines(run, Query(("Zoë O'Brien, Jr.",), speaking=True)) == []
    assert find_lines(run, Query(("=1+1",), speaking=True)) == []


@pytest.fixture
def found(run, tmp_path, capsys, monkeypatch):
    """What `find` prints, on a video whose timecode starts at ten hours."""
    filmed = with_video(run, tmp_path / "master.mov", timecode="10:00:00:00")
    monkeypatch.setattr("facenamer.pipeline.open_run", lambda folder: filmed)

    def printed(*arguments):
        assert main.run(["find", "RUN", *arguments]) == 0
        return capsys.readouterr().out

    return printed


def test_find_as_csv_and_json(found):
    assert json.loads(found("../x", "format=json")) == [{"episode": "Season 1/a b", "start_s": 1.4, "end_s": 1.8}]
    [row] = csv.DictReader(found("says=2", "format=CSV").splitlines())
    assert list(row.values()) == ["Season 1/a b", "0.1", "0.9", "Zoë O'Brien, Jr.", "<script>; =1+1", "'=2+2"]
    assert found("says=nothing", "format=csv") == "episode,start_s,end_s,speaker,on_screen,text\n"
    assert "<script>, =1+1" in found("says=2")


def test_find_as_timelines(found):
    import opentimelineio as otio
    import pycmx

    timeline = otio.adapters.read_from_string(found("../x", "format=otio"))
    assert [clip.source_range.start_time.to_timecode() for clip in timeline.find_clips()] == ["10:00:01:10"] * 2
    assert timeline.duration().to_seconds() == 0.4
    edl = pycmx.parse_cmx3600(io.StringIO(found("unknown", "format=edl")))
    [[edit]] = [event.edits for event in edl.events]
    assert (edit.source_in, edit.source_out) == ("10:00:01:15", "10:00:01:20")
    assert (edit.record_in, edit.record_out) == ("00:00:00:00", "00:00:00:05")
    assert (edit.clip_name, edit.channels.video, edit.channels.a2) == ("master.mov", True, True)
    assert not list(edl.unrecognized_statements)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["find", "RUN"], "at least one name"),
        (["find", "RUN", "Alba", "format=xml"], "choose from csv"),
        (["find", "RUN", "Alba", "speaking=maybe"], "true or false"),
        (["find", "RUN", "says= "], "says= is empty"),
        (["stats", "RUN", "format=csv"], "format=stats"),
        (["export", "RUN", "format=json", "name=Alba"], "only for format=supercut"),
    ],
)
def test_mistakes_get_one_line(arguments, cause, capsys):
    assert main.run(arguments) == 1
    assert cause in capsys.readouterr().err
