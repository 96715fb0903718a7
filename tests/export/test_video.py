"""The videos that we write, decoded again: which frame and which sound play when."""

from dataclasses import replace

import av
import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.export import export_run, supercut
from facenamer.sound import soundtrack
from facenamer.video import probe
from tests.export.videos import pitch_at, pitch_heard, read_video, with_episode, with_video, write_video


def frame_numbers(pictures):
    middles = [picture.to_ndarray(format="rgb24")[picture.height // 2, picture.width // 2, 1] for picture in pictures]
    return np.round((np.array(middles) + 1.0) / 4).tolist()  # each conversion rounds down


def test_video_has_boxes_at_their_time_and_the_same_sound(run):
    pictures, sound = read_video(export_run(run, "video")[0])
    np.testing.assert_array_equal(sound, read_video(run.show.episodes[0].video)[1])
    np.testing.assert_allclose([picture.time for picture in pictures], np.arange(50) / 25, atol=2e-3)
    drawn = [np.ptp(picture.to_ndarray(format="gray")[80]) > 8 for picture in pictures]
    assert drawn == [not 30 < frame < 35 for frame in range(50)]


@pytest.mark.parametrize(
    ("codec", "file", "form", "ending"),
    [
        ("pcm_dvd", "dvd.vob", {"sound": "pcm_dvd"}, ".mkv"),
        ("pcm_bluray", "disc.m2ts", {"sound": "pcm_bluray", "layout": "5.1(side)"}, ".mkv"),
        ("aac_latm", "broadcast.ts", {"options": {"mpegts_flags": "latm"}}, ".mp4"),
        ("aac", "broadcast.ts", {"start_s": 900}, ".mp4"),
        ("pcm_s16be", "master.mov", {"sound": "pcm_s16be"}, ".mkv"),
        ("pcm_mulaw", "old.mov", {"sound": "pcm_mulaw"}, ".mp4"),
    ],
)
def test_sound_of_discs_and_broadcasts_plays_in_step(run, tmp_path, codec, file, form, ending):
    run = with_video(run, tmp_path / file, **form)
    with av.open(str(tmp_path / file)) as source:
        assert source.streams.audio[0].codec_context.codec.canonical_name == codec
    [path] = export_run(run, "video")
    assert path.suffix == ending
    assert [pitch_heard(read_video(path)[1], time_s) for time_s in (0.1, 1.7)] == [300, 1100]
    cut = read_video(export_run(run, "supercut", name="../x")[0])[1]
    assert [pitch_heard(cut, time_s) for time_s in (0.1, 0.3)] == [pitch_at(1.5), pitch_at(1.7)]


def test_a_supercut_takes_every_episode_whatever_its_shape(run, tmp_path):
    first = run.show.episodes[0]
    silent = replace(with_video(run, tmp_path / "b.mp4", size=(90, 90), sound=None).show.episodes[0], id="b")
    small = replace(with_video(run, tmp_path / "c.ts", size=(160, 90), start_s=7).show.episodes[0], id="c")
    naming = replace(
        run.naming, probability=np.tile(run.naming.probability, (3, 1)), group=np.tile(run.naming.group, 3)
    )
    run = replace(run, show=replace(run.show, episodes=(first, silent, small)), naming=naming)
    [path] = export_run(run, "supercut", name="=1+1")
    pictures, sound = read_video(path)
    assert path.name == "=1+1.mp4"
    assert {(picture.width, picture.height) for picture in pictures} == {(320, 180)}
    np.testing.assert_allclose(frame_numbers(pictures[:40]), [*range(10, 30)] * 2)
    np.testing.assert_allclose(frame_numbers(pictures[40:]), range(10, 30), atol=1)  # AAC starts before the picture
    np.testing.assert_allclose([picture.time for picture in pictures], np.arange(60) / 25, atol=1e-3)
    assert pictures[30].to_ndarray(format="rgb24")[:, :60].max() < 8  # black bars
    assert [pitch_heard(sound, time_s) for time_s in (0.1, 0.7, 1.7, 2.3)] == [500, 800, 500, 800]
    assert np.abs(sound[round(0.9 * 48_000) : round(1.5 * 48_000)]).max() < 1e-3


def test_a_supercut_joins_short_gaps_and_follows_the_query(run, monkeypatch):
    def frames(**query):
        return frame_numbers(read_video(export_run(run, "supercut", **query)[0])[0])

    assert frames(name=["<script>", "=1+1"]) == frames(name="<script>,=1+1") == [*range(10, 25)]
    assert frames(name="<script>", speaking=True) == [*range(2, 22)]
    assert frames(says="who") == [*range(25, 47)]
    lines = run.show.episodes[0].script.lines
    apart = (replace(lines[0], start_s=0.2, end_s=0.4, text="Who?"), replace(lines[2], end_s=9))
    run = with_episode(run, script=replace(run.show.episodes[0].script, lines=apart))
    assert frames(says="who") == [*range(5, 50)]
    monkeypatch.setattr(supercut, "JOINED_GAP_S", 0.1)
    assert frames(says="who") == [*range(5, 10), *range(25, 50)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [({}, "needs name="), ({"name": "Nobody"}, "not in this run"), ({"name": "<script>,../x"}, "no such moment")],
)
def test_a_supercut_of_nothing_is_an_error(run, query, cause):
    with pytest.raises(InputError, match=cause):
        export_run(run, "supercut", **query)


@pytest.mark.parametrize("ending", [".mp4", ".mkv"])
def test_sound_after_a_seek_is_the_sound_without_one(tmp_path, ending):
    write_video(path := tmp_path / f"long{ending}", rate=2, size=(32, 32), sound="flac")
    with av.open(str(path)) as container:
        reader = soundtrack.SoundReader(container.streams.audio[0], probe(path), 48_000, "stereo")
        first = round((soundtrack.SEEK_BEYOND_S + 2) * 48_000)
        samples = reader.read(first, 4800)
    np.testing.assert_allclose(samples[:, 0], read_video(path)[1][first : first + 4800] / 2**15, atol=1e-6)


def test_sound_goes_on_across_a_splice_and_a_change_of_channels(tmp_path):
    write_video(tmp_path / "a.ts", sound="ac3", start_s=100)
    write_video(tmp_path / "b.ts", sound="ac3", layout="5.1", start_s=5000)
    (path := tmp_path / "both.ts").write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    with av.open(str(path)) as container:
        sound = soundtrack.SoundReader(container.streams.audio[0], probe(path), 48_000, "stereo").read(0, 4 * 48_000)
    assert [pitch_heard(sound[:, 0], time_s) for time_s in (1.7, 2.3, 3.7)] == [1100, 400, 1100]
