from itertools import combinations_with_replacement

import numpy as np
import pytest

from facenamer.pipeline import load_show
from facenamer.script import Character
from facenamer.settings import Settings
from facenamer.sound.activity import WINDOW_S
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.packing import WINDOW_LENGTH_S, Phrase, pack, speech_stretches, window_samples
from facenamer.sound.recognition import transcribe
from facenamer.sound.whisper import best_ordered_frames
from facenamer.text.subtitles.cues import Cue
from facenamer.text.transcription import spelt_as_cast


def talk(seed):
    """[window], with bursts of speech of which some outlast Whisper's 30 s."""
    lengths = np.random.default_rng(seed).choice([20, 60, 200, 1500], 30)
    return np.repeat(np.arange(30) % 2, lengths).astype(np.float32)


def clock(speech):
    """A sound whose every sample is its own number."""
    return iter(np.array_split(np.arange(round(len(speech) * WINDOW_S * RATE_HZ), dtype=np.float32), 97))


@pytest.mark.parametrize("seed", range(3))
def test_windows_hold_all_the_speech_once(seed):
    speech = talk(seed)
    windows = list(window_samples(clock(speech), pack(speech_stretches(speech))))
    assert max(map(len, windows)) <= WINDOW_LENGTH_S * RATE_HZ
    taken = np.concatenate(windows)
    assert (np.diff(taken) > 0).all()
    assert np.isin(np.flatnonzero(speech) * round(WINDOW_S * RATE_HZ), taken).all()
    assert len(taken) < (speech.sum() * WINDOW_S + 15 * 0.6) * RATE_HZ


@pytest.mark.parametrize("seed", range(10))
def test_no_ordered_frames_are_better(seed):
    attention = np.random.default_rng(seed).random((4, 6))
    best = max(combinations_with_replacement(range(6), 4), key=lambda frames: attention[range(4), frames].sum())
    assert tuple(best_ordered_frames(attention)) == best


class ClockReader:
    """Says the video's time at each second of a window, and stops short after twenty."""

    def transcribe(self, windows, prompt, language):
        return [
            [
                Phrase(s + 0.5, s + 0.5, f" {sample / RATE_HZ}!")
                for s, sample in enumerate(each[RATE_HZ // 2 :: RATE_HZ][:20])
            ]
            for each in windows
        ], language


def test_words_get_the_videos_times_and_speech_passed_over_is_heard_again():
    speech = talk(0)
    sentences = transcribe(ClockReader(), lambda: clock(speech), speech)
    assert all(each.start_s - 0.01 <= float(each.text[:-1]) <= each.end_s + 0.01 for each in sentences)
    assert len(sentences) >= 0.95 * speech.sum() * WINDOW_S


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("Sit down, Tom.", "Sit down, Thom."),
        ("Where is Silia's bag, Cutty?", "Where is Celia's bag, Cuddy?"),
        ("Sit down, Tim.", "Sit down, Tim."),
        ("Tome after tome.", "Tome after tome."),
    ],
)
def test_names_are_matched_by_their_sound(heard, expected):
    cast = [Character("Thom"), Character("Celia"), Character("Lisa", ("Lisa Cuddy",))]
    assert spelt_as_cast([Cue(0, 1, heard)], cast)[0].text == expected


@pytest.fixture
def untitled(shared, tmp_path):
    """Real speech beside imported tracks, so that nothing is extracted."""
    (tmp_path / "ep.mp4").symlink_to(shared / "data/clips/his_girl_friday_6s.mp4")
    (tmp_path / "ep.faces.csv").write_text("track,time_s,x,y,w,h\n0,0,1,1,9,9\n0,6,1,1,9,9\n")
    np.save(tmp_path / "ep.descriptors.npy", np.ones((1, 4)))
    return tmp_path


def test_without_a_model_the_run_goes_on_and_says_why(untitled, caplog):
    assert not load_show(untitled, Settings(speech="off")).episodes[0].script.lines
    assert "transcribed" not in caplog.text
    assert not load_show(untitled, Settings(speech_model=str(untitled))).episodes[0].script.lines
    assert "ep.mp4: has no subtitles, and was not transcribed: speech_model=" in caplog.text


def test_real_speech_is_transcribed_once(untitled, monkeypatch):
    from huggingface_hub import try_to_load_from_cache

    settings = Settings(speech_model="openai/whisper-tiny")
    if not isinstance(try_to_load_from_cache(settings.speech_model, "model.safetensors"), str):
        pytest.skip("needs openai/whisper-tiny in the hub's cache")
    script = load_show(untitled, settings).episodes[0].script
    assert "stolen the crown jewels" in " ".join(line.text for line in script.lines).lower()
    monkeypatch.delattr("facenamer.sound.whisper.Whisper")
    assert load_show(untitled, settings).episodes[0].script == script
