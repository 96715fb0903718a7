import logging
from dataclasses import replace

import av
import numpy as np
import pytest

from benchmarks.text import PAL_SPEEDUP, retimed, worst_error_s
from facenamer.episode import Episode
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.inputs.episodes import find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.script import Direction, Line, Script
from facenamer.settings import Settings
from facenamer.text import bring_in_step, read_show_text


def talking(script, time_s):
    return np.any([(line.start_s <= time_s) & (time_s < line.end_s) for line in script.lines], axis=0)


def made_up_episode(seed=0, cues=200, lips=1.0):
    random = np.random.default_rng(seed)
    edges = 10 + np.cumsum(random.uniform(0.4, 2.5, 2 * cues))
    script = Script(tuple(Line(a, b, "words") for a, b in edges.reshape(-1, 2)), (), (Direction(20, 21, "A door."),))
    time_s = np.arange(0, edges[-1] + 10, 0.2)
    motion = random.normal(size=len(time_s)) * (0.3 + lips * talking(script, time_s))
    faces = Faces(np.zeros(len(time_s), int), time_s, np.ones((len(time_s), 4)), 0 * time_s, motion)
    whole = (time_s[:1], time_s[-1:])
    tracks, shots = Tracks(np.zeros(1, int), *whole, np.ones((1, 2))), Shots(*whole, np.zeros(1, int))
    return Episode("ep", Footage(faces, tracks, shots, Source("", "", "", time_s[-1], 9, 9)), script)


@pytest.mark.parametrize(("scale", "shift_s"), [(1, 4), (1, -1.2), (1, 75), (PAL_SPEEDUP, 0), (1 / PAL_SPEEDUP, 3)])
def test_times_are_recovered_from_lips(scale, shift_s, caplog):
    caplog.set_level(logging.INFO)
    episode = made_up_episode()
    script = bring_in_step(retimed(episode, scale, shift_s))
    assert worst_error_s(script, episode.script) < 0.3
    assert script.directions[0].start_s == pytest.approx(20, abs=0.3)
    assert "ep: the subtitles were" in caplog.text


@pytest.mark.parametrize("cues", [0, 3, 25, 60, 200])
@pytest.mark.parametrize("lips", [0.0, 0.1, 1.0, np.nan])
def test_subtitles_in_step_are_left_alone_whatever_the_evidence(cues, lips):
    for seed in range(5):
        episode = (
            made_up_episode(seed, max(cues, 1), lips) if cues else replace(made_up_episode(cues=1), script=Script())
        )
        assert bring_in_step(episode) is episode.script


def test_subtitles_of_another_cut_are_not_moved_as_a_whole(caplog):
    episode = made_up_episode(cues=600)
    lines = episode.script.lines[:220] + retimed(episode, 1, 7).script.lines[220:]
    episode = replace(episode, script=Script(lines))
    assert bring_in_step(episode) is episode.script
    assert "another cut" in caplog.text


def test_times_are_recovered_from_speech_where_lips_say_nothing(tmp_path):
    episode = replace(made_up_episode(cues=70, lips=0.0), video=tmp_path / "ep.mkv")
    random, time_s = np.random.default_rng(0), np.arange(0, episode.footage.source.duration_s, 0.05)
    loudness = 0.01 + talking(episode.script, time_s) * random.uniform(0, 0.3, len(time_s))
    samples = (random.normal(size=(len(time_s), 400)) * loudness[:, None]).astype(np.float32)
    with av.open(episode.video, "w") as container:
        stream = container.add_stream("flac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "mono")
        frame.sample_rate, frame.pts = 8000, 80_000  # a late first timestamp, which a player calls 0
        container.mux([*stream.encode(frame), *stream.encode()])
    assert bring_in_step(episode) is episode.script
    assert worst_error_s(bring_in_step(retimed(episode, 1, 4)), episode.script) < 0.3


def test_a_real_episode(shared):
    show = shared / "data/kit/bbt"
    files = find_episodes(show)[1]
    episode = Episode(
        "ep", load_imported(files), read_show_text([files], show / "cast.txt", Settings()).scripts[files.id]
    )
    assert bring_in_step(episode) is episode.script
    for change in [(1, 4), (PAL_SPEEDUP, 0), (PAL_SPEEDUP, 4)]:
        assert worst_error_s(bring_in_step(retimed(episode, *change)), episode.script) < 0.5
