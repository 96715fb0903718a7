import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.sync import CHANGES, changed, our_starts_s, videos_of
from facenamer.episode import Episode
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.pipeline import load_show
from facenamer.script import Direction, Line, Script
from facenamer.settings import Settings
from facenamer.sound.activity import WINDOW_S
from facenamer.text.sync import Video, at_fitted_times, cue_spans
from facenamer.text.sync.fitting import Fit
from tests.synthetic import write_show


def showing(spans_s, time_s):
    return np.searchsorted(spans_s.ravel(), time_s) % 2 == 1


def made_up(seed=0, cues=200, lips=1.0):
    """A video of one face, and the times of its cues."""
    random = np.random.default_rng(seed)
    spans_s = 10 + np.cumsum(random.uniform(0.4, 2.5, 2 * cues)).reshape(-1, 2)
    time_s = np.arange(0, spans_s.max() + 10, 0.2)
    motion = random.normal(size=len(time_s)) * (0.3 + lips * showing(spans_s, time_s))
    faces = Faces(np.zeros(len(time_s), int), time_s, np.ones((len(time_s), 4)), 0 * time_s, motion)
    whole = (time_s[:1], time_s[-1:])
    tracks = Tracks(np.zeros(1, int), *whole, np.ones((1, 2)))
    footage = Footage(faces, tracks, Shots(*whole, np.zeros(1, int)), Source("", "", "", time_s[-1], 9, 9))
    return Video(Episode("ep", footage)), spans_s


def share_right(video, spans_s, change, seed=0):
    given_s, true_s = changed(spans_s, change, seed)
    return np.mean(abs(our_starts_s(video, given_s) - true_s[:, 0]) <= 0.25)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("evidence", ["lips", "speech"])
def test_times_are_recovered(change, evidence):
    video, spans_s = made_up(lips=float(evidence == "lips"))
    if evidence == "speech":
        video.speech = showing(spans_s, np.arange(0, spans_s.max(), WINDOW_S)).astype(float)
    assert share_right(video, spans_s, change) >= 0.95


@pytest.mark.parametrize("cues", [1, 25, 60, 200])
@pytest.mark.parametrize("lips", [0.0, 0.1, 1.0, np.nan])
def test_subtitles_in_step_are_left_alone_whatever_the_evidence(cues, lips):
    for seed in range(5):
        video, spans_s = made_up(seed, cues, lips)
        fit = video.fit(spans_s)
        assert fit.shift_s is None
        assert not fit.is_refuted


@pytest.mark.parametrize(("cues", "lips"), [(3, 1.0), (200, 1.0), (200, np.nan), (60, 0.0)])
def test_hours_of_timecode_are_taken_off_exactly(cues, lips):
    video, spans_s = made_up(cues=cues, lips=lips)
    np.testing.assert_allclose(our_starts_s(video, spans_s + 36_000), spans_s[:, 0])


def test_cues_of_a_scene_that_the_video_lacks_are_left_out():
    video, spans_s = made_up()
    scene_s = made_up(seed=1, cues=30)[1] + spans_s[99, 1]
    starts_s = our_starts_s(video, np.vstack([spans_s[:100], scene_s, spans_s[100:] + np.ptp(scene_s) + 20]))
    assert np.isnan(starts_s[100:130]).mean() >= 0.9
    assert np.mean(abs(np.delete(starts_s, slice(100, 130)) - spans_s[:, 0]) <= 0.25) >= 0.97


def test_a_half_that_is_another_episodes_is_mostly_left_out():
    video, spans_s = made_up(cues=400)
    foreign_s = made_up(seed=1, cues=190)[1] + spans_s[199, 1]
    starts_s = our_starts_s(video, np.vstack([spans_s[:200], foreign_s]))
    np.testing.assert_array_equal(starts_s[:190], spans_s[:190, 0])
    assert np.isnan(starts_s[200:]).mean() > 0.5


def test_a_weak_fit_counts_against_subtitles_only_where_the_show_has_better():
    weak = Fit(2.0, 5.0, sees_speech=False)
    assert not weak.is_refuted
    assert weak.beside([Fit(8.0, 5.0)] * 4).is_refuted
    assert not replace(weak, score=0.0).beside([replace(weak, score=0.5)] * 4).is_refuted


def test_lines_and_directions_move_with_their_cues():
    lines = (Line(10, 11, "a", voice="1"), Line(10, 11, "b"), Line(20, 21, "cut"), Line(50, 51, "c"))
    script = Script(lines, directions=(Direction(45, 50, "A door."),))
    moved = at_fitted_times(script, Fit(9, 9, 2.0, np.array([1, np.nan, -30])))
    assert moved.lines == (replace(lines[0], start_s=21, end_s=23), Line(21, 23, "b"), Line(70, 72, "c"))
    assert moved.directions == (Direction(60, 70, "A door."),)


@pytest.fixture(scope="module")
def clean_show(tmp_path_factory):
    return write_show(tmp_path_factory.mktemp("clean"), episodes=2, scenes=12, transcripts=False)[0]


def test_another_episodes_subtitles_are_refused_and_their_episode_is_named(clean_show, tmp_path, caplog):
    show = shutil.copytree(clean_show, tmp_path / "show")
    (show / "s01e01.srt").write_text((show / "s01e02.srt").read_text().replace("\nListen,", "\nEVE: Listen,"))
    loaded = load_show(show)
    assert "s01e01.srt: not used, since these subtitles do not fit s01e01 and do fit s01e02" in caplog.text
    assert loaded.episodes[0].script == Script()
    assert loaded.cast == load_show(clean_show).cast
    assert load_show(show, Settings(sync="off")).episodes[0].script.lines


def test_subtitles_that_fit_take_the_place_of_those_that_do_not(clean_show, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    show = shutil.copytree(clean_show, tmp_path / "show")
    shutil.copy(show / "s01e02.srt", show / "s01e01.a.srt")
    assert load_show(show).episodes[0].script == load_show(clean_show).episodes[0].script
    assert "s01e01.srt: these subtitles fit s01e01, and are used instead" in caplog.text


@pytest.mark.parametrize(("show", "changes"), [("bbt", ["all"]), ("buffy", ["break"]), ("got", ["shift"])])
def test_real_episodes(shared, show, changes):
    videos = videos_of(f"kit/{show}")
    spans_s = [cue_spans(video.episode.script) for video in videos]
    for video, own_s in zip(videos, spans_s, strict=True):
        fit = video.fit(own_s)
        assert fit.shift_s is None
        assert not fit.is_refuted
    assert videos[0].fit(spans_s[1]).is_refuted
    for change in changes:
        assert share_right(videos[0], spans_s[0], change) >= 0.95


def test_breaks_that_only_the_editing_could_show_are_never_passed_in_silence(shared):
    video = videos_of("kit/got")[3]
    spans_s = cue_spans(video.episode.script)
    assert not video.fit(spans_s).is_rough
    assert not video.fit(spans_s + 100).is_rough
    assert video.fit(changed(spans_s, "three breaks", seed=3)[0]).is_rough


def test_a_scene_that_surely_lies_elsewhere_is_moved_alone():
    video, spans_s = made_up(cues=300)
    spans_s = np.delete(spans_s, [*range(130, 140), *range(160, 170)], axis=0)
    spans_s[130:150] += 8
    fit = video.fit(spans_s + 50)
    np.testing.assert_allclose(np.delete(fit.shift_s, slice(130, 150)), -50, atol=0.25)
    np.testing.assert_allclose(fit.shift_s[132:148], -58, atol=0.25)
