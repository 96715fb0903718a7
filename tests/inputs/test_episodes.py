import errno
import os

import pytest

from facenamer.errors import InputError
from facenamer.inputs.episodes import find_beside, find_episodes
from facenamer.inputs.mixed_shows import refuse_mixed_shows
from facenamer.run.folders import claim_output


def lay_out(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")
    return root


def subtitles_by_episode(path):
    return {each.id: sorted(file.name for file in each.subtitles) for each in find_episodes(path)}


def test_a_media_library_is_sorted_into_episodes(tmp_path):
    lay_out(
        tmp_path,
        "Season 1/Café [1080p], a=b S01E01.MKV",
        "Season 1/Cafe\u0301 [1080p], a=b S01E01.en.SRT",
        "Season 1/._Café [1080p], a=b S01E01.MKV",
        "Season 1/cafe.s01e02.x264.mp4",
        "Season 1/Subs/Cafe - 1x02 - Title.srt",
        "Season 2/01.avi",
        "Season 2/01.de.forced.vtt",
        "Season 2/01.transcript.html",
        "Season 2/010.srt",
        "poster.jpg",
    )
    assert subtitles_by_episode(tmp_path) == {
        "Season 1/Café [1080p], a=b S01E01": ["Cafe\u0301 [1080p], a=b S01E01.en.SRT"],
        "Season 1/cafe.s01e02.x264": ["Cafe - 1x02 - Title.srt"],
        "Season 2/01": ["01.de.forced.vtt"],
    }
    assert find_episodes(tmp_path)[2].transcript.name == "01.transcript.html"


def test_a_video_takes_only_its_own_files(tmp_path):
    lay_out(
        tmp_path, "S1/ep.mkv", "S1/ep.srt", "S1/ep.2.mkv", "S1/ep.2.srt", "S1/ep.3.srt", "S1/ep the end.srt", "cast.txt"
    )
    assert subtitles_by_episode(tmp_path / "S1/ep.mkv") == {"ep": ["ep.srt"]}
    assert find_beside(tmp_path / "S1/ep.mkv", "cast.txt") == tmp_path / "cast.txt"


def test_the_only_subtitles_go_to_the_only_video_unless_they_are_another_episodes(tmp_path):
    assert subtitles_by_episode(lay_out(tmp_path / "a", "film.mov", "TOS-en.srt")) == {"film": ["TOS-en.srt"]}
    assert subtitles_by_episode(lay_out(tmp_path / "b", "s01e01.mov", "s01e02.srt")) == {"s01e01": []}


def test_a_runs_exports_are_not_episodes(tmp_path):
    lay_out(tmp_path, "ep.mkv", "out/exports/ep.named.mp4")
    claim_output(tmp_path / "out")
    assert [each.id for each in find_episodes(tmp_path)] == ["ep"]


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.mkv", "no such file"), ("ep.srt", "not a video"), (".", "holds no video")]
)
def test_a_path_without_video_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        find_episodes(lay_out(tmp_path, "ep.srt") / name)


@pytest.mark.parametrize(
    "names",
    [
        ("Harbour.S01E01.mkv", "Lantern S01E02.mkv"),
        ("Harbour/s01e01.mkv", "Lantern/s01e01.mkv"),
        ("Harbour/Season 1/01.mkv", "Lantern/Season 3/02.mkv"),
        ("a/x.mkv", "a/cast.txt", "b/y.mkv", "b/cast.txt"),
        ("Harbour (1999).mkv", "Lantern (2004).mkv"),
    ],
)
def test_mixed_shows_are_refused(tmp_path, names):
    with pytest.raises(InputError, match="several shows"):
        refuse_mixed_shows(tmp_path, find_episodes(lay_out(tmp_path, *names)))


def test_one_show_under_several_spellings_is_pooled(tmp_path):
    names = ("Season 1/The.Harbour.US.S01E01.mkv", "Season 2/[grp] Harbour (2004) - S02E01.mkv", "Season 2/s02e02.mkv")
    episodes = find_episodes(lay_out(tmp_path, *names))
    refuse_mixed_shows(tmp_path, episodes)
    assert len(episodes) == 3


@pytest.mark.parametrize(
    ("video", "subtitles", "others"),
    [
        ("Film.mkv", ["Subs/2_English.srt", "Subs/3_French.srt"], []),
        ("Film.mkv", ["English.srt", "French.srt"], []),
        ("Pilot.mkv", ["Subs/Pilot.en.srt", "Subs/Pilot/2_English.srt"], ["Two.mkv", "Subs/Two/2_English.srt"]),
        ("A.S01E01E02.mkv", ["a s01e01.srt", "a s01e02.srt"], ["A.S01E03.mkv", "a s01e03.srt"]),
        ("A.S01E01-02.mkv", ["1x01.srt", "1x02.srt"], []),
        ("A.S01E01-720p.mkv", ["1x01.srt"], ["1x02.srt"]),
        ("Film.mkv", ["Film.dfxp", "Film.scc", "Film.smi", "Film.stl"], ["Film.xml"]),
    ],
)
def test_subtitles_as_releases_place_them(tmp_path, video, subtitles, others):
    for name in [video, *subtitles, *others]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("<movie/>")
    found = find_episodes(tmp_path)[0].subtitles
    assert sorted(path.relative_to(tmp_path).as_posix() for path in found) == subtitles


@pytest.mark.parametrize(
    "extra",
    [
        "Featurettes/Making of",
        "Season 1/Behind.The.Scenes/Show S01E01",
        "Sample/show-s01e01",
        "Season 1/Plex Versions/Optimized for TV/Show S01E01",
        "Show S01E01-trailer",
        "show.s01e01.sample",
        "trailer",
        "Cast-interview",
    ],
)
def test_extras_are_no_episodes_and_lend_them_no_subtitles(tmp_path, extra):
    lay_out(tmp_path, "Show S01E01.mkv", "Subs/1x01.srt", f"{extra}.mkv", f"{extra}.en.srt")
    [episode] = find_episodes(tmp_path)
    assert (episode.id, episode.subtitles) == ("Show S01E01", (tmp_path / "Subs/1x01.srt",))
    assert find_episodes(tmp_path / f"{extra}.mkv")[0].video == tmp_path / f"{extra}.mkv"


@pytest.mark.parametrize(
    "videos",
    [
        ["Interviews/Alba.mp4", "Interviews/Boris.mp4"],
        ["Show.S01E01.Pilot.mkv", "Show.S01E02.The.Trailer.mkv"],
        ["Extras/Show S00E01.mkv", "Show S01E01.mkv"],
        ["Pilot.mkv", "The Trailer.mkv"],
    ],
)
def test_episodes_that_only_sound_like_extras_stay(tmp_path, videos):
    assert [each.video for each in find_episodes(lay_out(tmp_path, *videos))] == [tmp_path / name for name in videos]


def test_a_folder_that_cannot_be_read_is_named(tmp_path, monkeypatch, caplog):
    lay_out(tmp_path, "Season 1/01.mkv", "Season 2/01.mkv")
    scandir = os.scandir

    def refusing(folder):
        if str(folder).endswith("Season 2"):
            raise PermissionError(errno.EACCES, "Permission denied", folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [each.id for each in find_episodes(tmp_path)] == ["Season 1/01"]
    assert "Season 2: passed over (Permission denied)" in caplog.text
