import subprocess
import sys
from importlib.metadata import distribution

import av
import numpy as np
import pytest
import torch

from facenamer.sound.activity import speech_activity
from facenamer.sound.audio import RATE_HZ, dialogue_track, read_samples
from facenamer.sound.silero import WINDOW, speech_probability
from facenamer.video import probe


def write_sound(path, layout, pieces, titles=("",), codec="flac"):
    """`pieces` holds a start in seconds and samples, [channel, sample], at RATE_HZ."""
    with av.open(path, "w") as container:
        streams = [container.add_stream(codec, rate=RATE_HZ, layout=layout) for _ in titles]
        picture = container.add_stream("ffv1", width=16, height=16, rate=1)
        for stream, title in zip(streams, titles, strict=True):
            stream.metadata["title"] = title
            stream.codec_context.options = {"frame_size": "1000"} if codec == "flac" else {}
        still = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        still.pts = pieces[0][0]
        container.mux([*picture.encode(still), *picture.encode()])
        for stream in streams:
            for start_s, samples in pieces:
                frame = av.AudioFrame.from_ndarray(np.int16(32767 * samples).T.reshape(1, -1).copy(), "s16", layout)
                frame.sample_rate, frame.pts = RATE_HZ, start_s * RATE_HZ
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    return path


def read(path):
    with av.open(path) as container:
        return np.concatenate(list(read_samples(dialogue_track(container), probe(path), 60)))


def test_samples_keep_a_players_clock_across_a_gap(tmp_path):
    second = np.full((1, RATE_HZ), 0.5)
    samples = read(write_sound(tmp_path / "a.mkv", "mono", [(10, second), (13, second)]))
    np.testing.assert_allclose(samples[RATE_HZ // 2 :: RATE_HZ], [0.5, 0, 0, 0.5], atol=0.01)


def test_a_wild_timestamp_makes_no_days_of_silence(tmp_path):
    second = np.full((1, RATE_HZ), 0.5)
    assert len(read(write_sound(tmp_path / "a.mkv", "mono", [(0, second), (100_000, second)]))) == 60 * RATE_HZ


@pytest.mark.parametrize(("layout", "count"), [("stereo", 2), ("5.1", 6)])
def test_stereo_sound_gives_both_sides(tmp_path, layout, count):
    channels = np.random.default_rng(0).uniform(-0.3, 0.3, (count, RATE_HZ))
    channels[2:] /= 1000
    samples = read(write_sound(tmp_path / "a.mkv", layout, [(0, channels)]))
    assert np.corrcoef(samples, channels.sum(0))[0, 1] > 0.999


def test_channels_that_cannot_be_mixed_are_no_sound(tmp_path):
    path = write_sound(tmp_path / "a.mkv", "9 channels", [(0, np.full((9, RATE_HZ), 0.5))], codec="pcm_s16le")
    with av.open(path) as container:
        assert not list(read_samples(dialogue_track(container), probe(path), 60))


def test_surround_sound_gives_its_centre(tmp_path):
    channels = np.random.default_rng(0).uniform(-0.3, 0.3, (6, RATE_HZ))
    samples = read(write_sound(tmp_path / "a.mkv", "5.1", [(0, channels)]))
    assert np.corrcoef(samples, channels[2])[0, 1] > 0.999


def test_a_commentary_is_not_listened_to(tmp_path):
    path = write_sound(tmp_path / "a.mkv", "mono", [(0, np.zeros((1, 2000)))], titles=("Commentary", "Main"))
    with av.open(path) as container:
        assert dialogue_track(container, preferred={0}).index == 1


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_the_network_agrees_with_its_makers_module():
    time_s = np.arange(1100 * WINDOW) / RATE_HZ  # more than one block
    pitch = np.cumsum(140 + 30 * np.sin(5 * time_s)) / RATE_HZ
    vowels = sum(
        np.sin(2 * np.pi * n * pitch) * np.exp(-((n - 4 - 2 * np.sin(9 * time_s)) ** 2) / 8) for n in range(1, 20)
    )
    samples = np.float32(0.1 * vowels * (np.sin(11 * time_s) > -0.3))
    reference = torch.jit.load(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.jit"))
    expected = reference.audio_forward(torch.from_numpy(samples)[None], RATE_HZ)[0].numpy()
    assert np.ptp(expected) > 0.2
    np.testing.assert_allclose(speech_probability(np.array_split(samples, 37)), expected, atol=1e-3)


def test_activity_is_cached_and_silence_loads_no_network(tmp_path):
    source = "sha256:" + "a" * 64
    first = speech_activity(lambda: iter([np.ones(RATE_HZ, np.float32)]), source, 0, tmp_path)
    assert len(first) == RATE_HZ // WINDOW
    np.testing.assert_array_equal(speech_activity(None, source, 0, tmp_path), first)
    code = (
        "import sys, numpy; from facenamer.sound.activity import _listen;"
        "_listen(lambda: iter([numpy.zeros(9)])); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
