import hashlib
import logging
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st

from facenamer.contracts.naming import small_show
from facenamer.errors import InputError
from facenamer.faces.weights import packaged_file
from facenamer.inputs.voices import with_sound
from facenamer.settings import Settings
from facenamer.sound import resemblyzer, voices
from facenamer.sound.activity import WINDOW_S
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.pieces import PIECE_SAMPLES, cut_speech, piece_samples
from facenamer.text import listening
from tests.sound.test_speech import write_sound

WINDOW = round(WINDOW_S * RATE_HZ)
CPU = torch.device("cpu")


class Spectrum:
    """A voice model of a user's own."""

    identity = "spectrum"
    loads = 0

    def load(self, device):
        self.loads += 1
        return lambda samples: torch.fft.rfft(samples[:, :64]).abs()


def vowel(pitch_hz, samples=PIECE_SAMPLES):
    time_s = np.arange(samples) / RATE_HZ
    return np.float32(sum(np.sin(2 * np.pi * n * pitch_hz * time_s) / n for n in range(1, 12)) * 0.1)


@pytest.fixture
def talking(tmp_path, monkeypatch):
    """A show whose sound is two seconds of each of two pitches, all of it taken for speech."""
    video = write_sound(tmp_path / "a.mkv", "mono", [(0, np.r_[vowel(120, 32000), vowel(300, 32000)][None])])
    monkeypatch.setattr(listening, "speech_activity", lambda *_: np.ones(64000 // WINDOW))
    show = small_show()
    return replace(show, episodes=(replace(show.episodes[0], video=video),))


@given(st.lists(st.integers(1, 130), max_size=12), st.integers(100, 40_000))
def test_pieces_hold_the_speech_however_the_sound_is_chunked(runs, chunk):
    speech = np.repeat(np.arange(len(runs)) % 2, runs).astype(float)
    sound = np.arange(len(speech) * WINDOW, dtype=np.float32)
    pieces = cut_speech(speech)
    kept = [run % 2 and length >= 5 for run, length in enumerate(runs)]
    covered = [sample for first, stop in pieces for sample in sound[first:stop]]
    np.testing.assert_array_equal(covered, sound[np.repeat(np.array(kept, bool), np.array(runs, int) * WINDOW)])
    chunks = (sound[first : first + chunk] for first in range(0, len(sound), chunk))
    for (first, stop), samples in zip(pieces, piece_samples(chunks, pieces), strict=True):
        assert stop - first <= PIECE_SAMPLES
        np.testing.assert_array_equal(samples, np.tile(sound[first:stop], 10)[-PIECE_SAMPLES:])


def test_two_hours_of_sound_are_never_held():
    speech = np.arange(7200 / WINDOW_S) % 20_000 < 2_000  # with silences of ten minutes
    pieces = cut_speech(speech)
    tracemalloc.start()
    count = sum(1 for _ in piece_samples((np.zeros(RATE_HZ, np.float32) for _ in range(7200)), pieces))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == len(pieces) > 400
    assert peak < 2e6


def test_the_network_agrees_with_its_makers_package():
    """The file holds what resemblyzer 0.1.4 gave: normalize_volume to -26, wav_to_mel_spectrogram, VoiceEncoder."""
    samples = vowel(140) * np.random.default_rng(0).uniform(0.5, 1, PIECE_SAMPLES).astype(np.float32)
    quiet = torch.from_numpy(samples)[None] / 7
    with torch.no_grad():
        found = resemblyzer.SpeakerEncoder(voices.Resemblyzer().find_weights(), torch.float32)(quiet)
        quick = voices.Resemblyzer().load(CPU)(quiet)
    assert torch.cosine_similarity(quick, found) > 0.99
    np.testing.assert_allclose(found / found.norm(), np.load(Path(__file__).with_name("resemblyzer.npy")), atol=1e-3)


def test_weights_come_from_the_users_package_index_and_are_checked(tmp_path, monkeypatch):
    expected = voices.Resemblyzer().load(CPU).state_dict()
    published = tmp_path / voices.WHEEL.rpartition("/")[2]
    with zipfile.ZipFile(published, "w") as wheel:
        wheel.writestr(
            "Resemblyzer-0.1.4.dist-info/METADATA", "Metadata-Version: 2.1\nName: Resemblyzer\nVersion: 0.1.4"
        )
        wheel.writestr("Resemblyzer-0.1.4.dist-info/WHEEL", "Wheel-Version: 1.0")
        with wheel.open(resemblyzer.IN_WHEEL, "w") as file:
            torch.save({"model_state": expected}, file)
    monkeypatch.setattr(voices, "packaged_file", lambda package, name: packaged_file("not_installed", name))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(voices, "WHEEL", published.as_uri())
    for name, value in {"TORCH_HOME": tmp_path, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(InputError, match="not the published file"):
        voices.Resemblyzer().load(CPU)
    monkeypatch.setattr(voices, "WHEEL_SHA256", hashlib.sha256(published.read_bytes()).hexdigest())
    torch.testing.assert_close(voices.Resemblyzer().load(CPU).state_dict(), expected)


def test_voices_are_described_once_for_each_model(talking, tmp_path):
    model = Spectrum()
    first, again = (with_sound(talking, Settings(voice_model=model, cache=tmp_path)).episodes[0].voices for _ in "12")
    assert model.loads == 1
    np.testing.assert_array_equal(again.descriptor, first.descriptor)
    np.testing.assert_allclose([first.start_s, first.end_s], [[0, 4 / 3, 8 / 3], [4 / 3, 8 / 3, 4]], atol=0.01)
    built_in = with_sound(talking, Settings(cache=tmp_path)).episodes[0].voices
    assert (built_in.model, built_in.descriptor.shape) == ("resemblyzer", (3, 256))
    assert with_sound(talking, Settings(voice_model="none", cache=tmp_path)).episodes[0].voices is None


def test_without_weights_the_show_stays_and_the_reason_is_given(talking, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(voices, "packaged_file", lambda package, name: packaged_file("not_installed", name))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    assert with_sound(talking, Settings(cache=tmp_path)) is talking
    assert "Voices are not used" in caplog.text and "weights=FOLDER" in caplog.text


def test_without_speech_the_show_stays_and_the_reason_is_given(talking, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(listening, "speech_activity", lambda *_: np.zeros(0))
    with caplog.at_level(logging.INFO):
        assert with_sound(talking, Settings(cache=tmp_path)).episodes[0].voices is None
    assert "No speech is heard in episode" in caplog.text


def test_damaged_weights_and_a_faulty_model_are_named(talking, tmp_path):
    (tmp_path / "pretrained.pt").write_bytes(b"junk")
    with pytest.raises(InputError, match=r"pretrained\.pt: not weights for resemblyzer"):
        with_sound(talking, Settings(cache=tmp_path, weights=tmp_path))
    faulty = Spectrum()
    faulty.load = lambda device: lambda samples: samples[:, 0]
    with pytest.raises(InputError, match=r"voice_model=.*\[3, dim\], and gave \[3\]"):
        with_sound(talking, Settings(cache=tmp_path, voice_model=faulty))
