"""Finding a run's videos among other files."""

from dataclasses import replace

import pytest

import facenamer
from facenamer.run import videos
from facenamer.run.videos import relinked, source_checksum
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    return facenamer.extract(write_show(tmp_path_factory.mktemp("videos"), episodes=1, scenes=1)[0])


def with_video(run, video, **source):
    (episode,) = run.show.episodes
    footage = replace(episode.footage, source=replace(episode.footage.source, **source))
    return replace(run, show=replace(run.show, episodes=(replace(episode, footage=footage, video=video),)))


def test_a_file_that_cannot_be_read_does_not_end_the_search(imported, tmp_path, caplog):
    (video := tmp_path / "renamed.mkv").write_text("the video")
    run = with_video(imported, tmp_path / "ep.mkv", detector="mtcnn", checksum=source_checksum(video, None))
    assert relinked(run, [tmp_path / "broken link.mkv", video]).show.episodes[0].video == video
    assert "broken link.mkv" in caplog.text


def test_no_video_is_read_for_imported_tracks(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(videos, "checksum", lambda *_: pytest.fail("a video was read"))
    moved = tmp_path / "moved/ep.mkv"
    assert relinked(with_video(imported, tmp_path / "ep.mkv"), [moved]).show.episodes[0].video == moved
