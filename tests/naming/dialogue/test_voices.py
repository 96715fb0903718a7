from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from facenamer.episode import Hints, Voices
from facenamer.errors import InputError
from facenamer.export.contract import line_columns
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.dialogue import voices
from facenamer.naming.dialogue.attribution import attribute_lines
from facenamer.naming.dialogue.hearing import hear_lines
from facenamer.naming.model import MODEL_VERSION, load_model, save_model
from facenamer.run import Run, load_run, save_state
from facenamer.script import Character, Line, Reference
from facenamer.settings import Settings
from facenamer.support.archive import read_arrays, write_arrays

DIM = 32


def sounds(speakers, seed):
    """[line, dim]: a name always has the same voice."""
    voice = np.stack([np.random.default_rng(list(name.encode())).normal(size=DIM) for name in speakers])
    noisy = voice + 0.8 * np.random.default_rng(seed).normal(size=voice.shape)
    return (noisy / np.linalg.norm(noisy, axis=1, keepdims=True)).astype(np.float16)


def voiced(episode, speakers, seed=0):
    start_s, end_s = np.array([(line.start_s, line.end_s) for line in episode.script.lines]).T
    return replace(episode, voices=Voices("made up", start_s, end_s, sounds(speakers, seed)))


def tagged(episode, rows, name):
    lines = [replace(line, speaker=name) if row in rows else line for row, line in enumerate(episode.script.lines)]
    return replace(episode, script=replace(episode.script, lines=tuple(lines)))


@pytest.fixture(scope="module")
def truth(transcribed):
    return [[line.speaker for line in episode.script.lines] for episode in transcribed.show.episodes]


@pytest.fixture(scope="module")
def narrated(made, truth):
    """Every eighth line is a narrator's, who has no face and is tagged three times, in the first episode only."""
    speakers = [["Zed" if row % 8 == 5 else name for row, name in enumerate(names)] for names in truth]
    first, second = (voiced(each, speakers[index], index) for index, each in enumerate(made.show.episodes))
    episodes = (tagged(first, {5, 13, 21}, "Zed"), second)
    return replace(made.show, episodes=episodes, cast=(*made.show.cast, Character("Zed"))), np.array(speakers)


def run_of(show, folder=Path(), **hints):
    hints = Hints(**hints)
    show = with_hinted_names(show, hints)
    return Run(folder, Settings(), show, name_show(show, Settings(), hints), hints)


@given(st.integers(0, 1000), st.integers(1, 6), st.integers(1, 3))
def test_the_ratio_is_that_of_each_lines_own_predictive_density(seed, lines, people):
    random = np.random.default_rng(seed)
    belief = random.dirichlet(np.ones(people + 1), lines)[:, :-1]
    descriptor = random.normal(size=(lines, voices.DIMENSIONS)) / np.sqrt(voices.DIMENSIONS)
    noise = random.uniform(0.4, 2, lines)
    expected = np.zeros((lines, people))
    for line, person in np.ndindex(lines, people):
        mean, variance = np.zeros(voices.DIMENSIONS), voices.BETWEEN
        for other in set(range(lines)) - {line}:  # a Kalman filter
            gain = variance / (variance + noise[other] / belief[other, person])
            mean, variance = mean + gain * (descriptor[other] - mean), (1 - gain) * variance
        spread = np.sqrt((noise[line] + np.array([variance, voices.BETWEEN])) / voices.DIMENSIONS)
        own, stranger = norm.logpdf(descriptor[line], mean, spread[0]), norm.logpdf(descriptor[line], 0, spread[1])
        expected[line, person] = own.sum() - stranger.sum()
    found = voices.voice_log_ratio(*map(torch.from_numpy, (belief, descriptor, noise)))
    expected = np.logaddexp(np.log(voices.ODD_LINE), np.log(1 - voices.ODD_LINE) + expected)
    np.testing.assert_allclose(found, expected.clip(max=voices.MOST_LOG_RATIO), atol=1e-8)


def test_a_narrator_does_not_take_the_face_of_somebody_who_says_little():
    speakers = np.array(["Alba", "Boris", "Alba", "Boris", "Zed"] * 30, object)
    speakers[:4] = "Chandra"
    shown = np.where(speakers == "Zed", np.roll(speakers, 1), speakers)
    prior = torch.from_numpy(0.02 + 0.9 * (shown[:, None] == ["Alba", "Boris", "Chandra"])).float()
    posterior = voices.listen(prior, torch.from_numpy(sounds(speakers, 0)).float(), torch.full((150,), 2.0))
    np.testing.assert_allclose(posterior, speakers[:, None] == ["Alba", "Boris", "Chandra"], atol=0.1)


def test_a_change_of_speaker_inside_a_cue_moves_to_the_pause():
    pieces = Voices("", np.array([1, 2, 4.5, 9]), np.array([2, 3, 6, 10.0]), np.eye(4))
    lines = [Line(0, 7, "Will you come?"), Line(0, 7, "I think I will."), Line(7, 8, "Unheard"), Line(9.5, 11, "Late")]
    heard = hear_lines(lines, pieces)
    assert heard.start_s.tolist() == [1, 4.5, 7, 9.5]
    assert heard.end_s.tolist() == [3, 6, 8, 10]
    assert heard.speech_s.tolist() == [2, 1.5, 0, 0.25]
    assert (heard.descriptor > 0).int().tolist() == [[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1]]


@given(
    st.lists(st.integers(0, 200), min_size=2, max_size=20, unique=True),
    st.lists(st.tuples(st.integers(-9, 200), st.integers(-5, 80), st.lists(st.text(max_size=30), max_size=4))),
)
def test_lines_stay_inside_their_cues_and_hear_no_more_than_is_said(edges, cues):
    start_s, end_s = np.sort(edges)[: len(edges) // 2 * 2].reshape(-1, 2).T / 10
    lines = [Line(start / 10, (start + length) / 10, text) for start, length, texts in cues for text in texts]
    heard = hear_lines(lines, Voices("", start_s, end_s, np.ones((len(start_s), 2))))
    assert heard.descriptor.isfinite().all()
    for line, first_s, last_s, speech_s in zip(lines, heard.start_s, heard.end_s, heard.speech_s, strict=True):
        assert line.start_s <= first_s <= last_s <= max(line.start_s, line.end_s) + 1e-9
        assert 0 <= speech_s <= last_s - first_s + 1e-5


def test_a_voice_that_is_tagged_in_one_episode_is_known_off_screen_in_another(narrated):
    show, speakers = narrated
    show = replace(show, cast=(*show.cast, *(Character(f"Silent {number}") for number in range(8))))
    given = np.array(run_of(show).naming.speakers)
    assert np.mean(given == speakers) > 0.95
    assert np.mean(given[1, 5::8] == "Zed") >= 0.8
    deaf = replace(show, episodes=tuple(replace(episode, voices=None) for episode in show.episodes))
    assert "Zed" not in run_of(deaf).naming.speakers[1]


@pytest.mark.parametrize("kind", ["noise", "constant", "one episode"])
def test_voices_that_tell_nothing_give_no_wrong_speakers_or_names(made, truth, kind):
    names = [[f"{episode} {row}" for row in range(len(each))] for episode, each in enumerate(truth)]
    first, second = map(voiced, made.show.episodes, names)
    if kind == "constant":
        first, second = (
            replace(each, voices=replace(each.voices, descriptor=np.ones_like(each.voices.descriptor)))
            for each in (first, second)
        )
    elif kind == "one episode":
        second = replace(second, voices=None)
    heard = replace(made, show=replace(made.show, episodes=(first, second)))
    given = np.array(heard.naming().speakers)
    assert np.mean(given != "") > 0.5
    assert np.mean((given == truth)[given != ""]) > 0.97
    assert heard.accuracy() >= made.accuracy()


def test_without_sound_or_lips_a_speaker_must_be_surer(made):
    lipless = made.with_table("faces", lambda episode: {"lip_motion": episode.footage.faces.lip_motion * np.nan})
    confidence = np.array([turn.confidence for turns in lipless.naming().turns for turn in turns])
    assert confidence[confidence > 0].min() >= 0.7


def test_a_doubtful_name_speaks_only_where_a_tag_bears_out_the_voice(made, truth, monkeypatch):
    def doubtful(show, likelihood, of_group, known):
        return attribute_lines(show, likelihood, 0.65 * of_group + 0.35 * torch.eye(len(show.names))[-1], known)

    monkeypatch.setattr("facenamer.naming.dialogue.attribute_lines", doubtful)
    assert set(np.ravel(made.naming().speakers)) == {""}
    first, second = map(voiced, made.show.episodes, truth, (0, 1))
    show = replace(made.show, episodes=(tagged(first, {0}, truth[0][0]), second))
    assert set(run_of(show).naming.speakers[1]) == {"", truth[0][0]}


def test_lines_say_how_sure_why_where_and_to_whom(narrated):
    show = narrated[0]
    run = run_of(show, renames={"Alba": "Dawn"}, speakers={(0, 0): "Boris", (0, 1): "unknown"})
    lines = {name: np.array(column) for name, column in line_columns(run).items()}
    assert lines["source"][[0, 1, 5]].tolist() == ["person", "", "text"]
    assert lines["confidence"][[0, 1, 5]].tolist() == [1, 0, 1]
    is_guessed = np.isin(lines["source"], ["face", "voice"])
    assert lines["confidence"][is_guessed].min() >= 0.6
    assert set(lines["source"][is_guessed & (lines["speaker"] == "Zed")]) == {"voice"}
    assert np.mean(lines["source"][lines["speaker"] == "Dmitri"] == "face") > 0.8
    assert lines["scene"].tolist() == np.tile(np.arange(80) // 8 + 1, 2).tolist()
    assert set(lines["addressee"]) - {"", "Zed"} == {"Dawn", "Boris", "Chandra", "Dmitri"}
    assert not ((lines["addressee"] == lines["speaker"]) & (lines["speaker"] != "")).any()
    called = [each for each in show.episodes[1].script.mentions if each.reference == Reference.ADDRESSEE]
    assert called
    for mention in called:
        assert lines["addressee"][80 + mention.line] == mention.name.replace("Alba", "Dawn")


def test_a_run_keeps_its_voices(narrated, tmp_path):
    run = run_of(narrated[0], tmp_path)
    save_state(run)
    stored = load_run(tmp_path)
    assert line_columns(stored) == line_columns(run) == line_columns(run_of(stored.show))


def test_a_model_keeps_voices_for_the_network_that_described_them(narrated, tmp_path):
    show = narrated[0]
    first, second = (replace(show, episodes=(episode,)) for episode in show.episodes)
    save_model(first, run_of(first).naming, tmp_path / "model.npz")
    exemplars = load_model(tmp_path / "model.npz")[2]
    assert run_of(second, exemplars=exemplars).naming.speakers[0][5::8].count("Zed") >= 8
    other = replace(exemplars, voices=replace(exemplars.voices, model="another"))
    voiceless = replace(exemplars, voices=None)
    assert run_of(second, exemplars=other).naming.turns == run_of(second, exemplars=voiceless).naming.turns
    assert run_of(second, exemplars=exemplars).naming.turns != run_of(second, exemplars=voiceless).naming.turns

    header, arrays = read_arrays(tmp_path / "model.npz", MODEL_VERSION)
    write_arrays(tmp_path / "model.npz", MODEL_VERSION, header, {**arrays, "voice_speech_s": np.ones(1)})
    with pytest.raises(InputError, match="not a character model"):
        load_model(tmp_path / "model.npz")


def test_a_speaker_whom_the_user_doubts_is_not_saved(narrated, tmp_path):
    show, speakers = narrated
    doubted = set(map(tuple, np.argwhere(speakers == "Boris").tolist()))
    save_model(show, run_of(show).naming, tmp_path / "model.npz", doubted)
    assert set(load_model(tmp_path / "model.npz")[2].voices.name) == {"Alba", "Chandra", "Dmitri", "Zed"}


def test_a_model_of_version_1_still_names(made):
    """The file is what release 0.1 saved for the same made-up show."""
    _, cast, exemplars = load_model(Path(__file__).with_name("model_version_1.npz"))
    assert cast == made.show.cast
    assert exemplars.voices is None
    assert made.silent().accuracy(exemplars=exemplars) == 1
