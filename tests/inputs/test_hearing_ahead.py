import subprocess
import sys
import threading

import numpy as np
import pytest
import torch

from facenamer.inputs import hearing_ahead as module
from facenamer.inputs.hearing_ahead import hearing_ahead
from facenamer.inputs.loading import load
from facenamer.settings import Settings
from facenamer.sound import silero
from facenamer.sound.audio import RATE_HZ
from facenamer.text import listening
from tests.sound.test_speech import write_sound
from tests.sound.test_voices import WINDOW, Spectrum, vowel


@pytest.fixture
def video(tmp_path, monkeypatch):
    """Twelve seconds of two pitches, all of them taken for speech."""
    monkeypatch.setattr(silero, "speech_probability", lambda chunks: np.ones(sum(map(len, chunks)) // WINDOW))
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello, Ann.\n")
    sound = np.r_[vowel(120, 6 * RATE_HZ), vowel(300, 6 * RATE_HZ)]
    return write_sound(tmp_path / "a.mkv", "mono", [(0, sound[None])])


@pytest.fixture
def settings(tmp_path):
    return Settings(embedder="dlib", voice_model=Spectrum(), device="cpu", cache=tmp_path / "cache")


def heard(settings):
    return list(settings.cache.glob("heard/*"))


def test_voices_heard_during_extraction_are_those_heard_after_it(video, settings, monkeypatch):
    threads = torch.get_num_threads()
    with monkeypatch.context() as patch:
        patch.setattr(listening, "track_samples", lambda *_: pytest.fail("the sound was decoded again"))
        ahead = load(video, settings).show.episodes[0].voices
    assert torch.get_num_threads() == threads
    for file in heard(settings):
        file.unlink()
    after = load(video, settings).show.episodes[0].voices
    assert len(ahead.start_s) == 8
    np.testing.assert_array_equal(ahead.start_s, after.start_s)
    np.testing.assert_array_equal(ahead.descriptor, after.descriptor)


def test_an_interruption_ends_the_decoding_and_caches_nothing(video, settings, monkeypatch):
    processes = []
    started = threading.Event()

    def endless(*arguments):
        processes.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]))
        started.set()
        return processes[0]

    monkeypatch.setattr(module, "start_decoding", endless)
    with pytest.raises(KeyboardInterrupt), hearing_ahead([video, video], settings):
        assert started.wait(60)
        raise KeyboardInterrupt
    assert len(processes) == 1 and processes[0].returncode and not heard(settings)


def test_sound_that_outlasts_the_stated_length_is_not_cached_cut_short(video, settings, monkeypatch, caplog):
    monkeypatch.setattr(module, "OUTLASTS_S", -5.0)
    with caplog.at_level("DEBUG", module.__name__):
        load(video, settings.changed(voice_model=Spectrum()))
    assert "wrong length" in caplog.text
    assert load(video, settings).show.episodes[0].voices.end_s[-1] == 12
