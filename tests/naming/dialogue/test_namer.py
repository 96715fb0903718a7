import json
from dataclasses import replace

import numpy as np
import pytest

from facenamer.episode import Exemplars, Hints
from facenamer.errors import InputError
from facenamer.naming import name_show
from facenamer.naming.dialogue import clues
from facenamer.naming.dialogue.weights import SHIPPED
from facenamer.naming.grouping import find_grouping, looks
from facenamer.naming.grouping.constraints import typicality
from facenamer.script import Character, Line, Mention, Reference, Script
from facenamer.settings import Settings

A, B = np.eye(2, 16)


def rows_by_typicality(made, person):
    rows = np.flatnonzero(made.person == person)
    return rows[typicality(find_grouping(made.show, Settings(), Hints()))[rows].argsort()].tolist()


def test_subtitles_alone_name_the_cast_and_leave_strangers_unknown(made):
    naming = made.naming()
    assert made.accuracy() == 1
    assert naming.decide()[1][made.name != "unknown"].mean() > 0.95
    np.testing.assert_allclose(naming.probability.sum(axis=1), 1, atol=1e-5)


def test_a_transcript_alone_names_the_cast(transcribed):
    assert transcribed.each(lambda e: replace(e, script=Script(e.script.lines))).accuracy() == 1


@pytest.mark.parametrize("lips", [lambda x: x * np.nan, lambda x: x * 0, lambda x: 1e4 * np.abs(x)])
def test_any_kind_of_lip_motion_or_none_will_do(made, lips):
    def columns(episode):
        return {"lip_motion": lips(episode.footage.faces.lip_motion), "yaw_deg": episode.footage.faces.yaw_deg * np.nan}

    assert made.with_table("faces", columns).accuracy() == 1


def test_faces_give_the_speakers(made, transcribed):
    wanted = [line.speaker for episode in transcribed.show.episodes for line in episode.script.lines]
    assert np.mean(np.concatenate(made.naming().speakers) == wanted) > 0.97


def test_reasons_are_lines_that_say_the_name(made):
    reasons = made.naming().reasons
    assert set(reasons) == set(made.show.names[:-1])
    for name, lines in reasons.items():
        assert len(lines) > 3
        assert all(name in made.show.episodes[each.episode].script.lines[each.line].text for each in lines)
        assert [each.weight for each in lines] == sorted((each.weight for each in lines), reverse=True)


def test_seed_and_order_do_not_matter(made):
    expected = made.naming().probability
    assert np.array_equal(made.each(replace).naming(Settings(seed=9)).probability, expected)
    turned = made.episodes(1, 0)
    naming = name_show(replace(turned.show, cast=turned.show.cast[::-1]), Settings())
    back = np.roll(naming.probability, made.show.first_row[1], axis=0)[:, [3, 2, 1, 0, 4]]
    np.testing.assert_allclose(back, expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_names_name_nobody(made, seed):
    random = np.random.default_rng(seed)

    def shuffle(episode):
        names = random.permutation([mention.name for mention in episode.script.mentions]).tolist()
        mentions = tuple(replace(m, name=name) for m, name in zip(episode.script.mentions, names, strict=True))
        return replace(episode, script=replace(episode.script, mentions=mentions))

    assert made.each(shuffle).naming().probability[:, :-1].max() < 0.8


def test_without_text_everybody_is_unknown_and_still_grouped(made):
    naming = made.silent().naming()
    assert (naming.probability[:, -1] > 0.999).all()
    assert len(set(naming.group)) == len(set(made.person))


def test_a_name_that_nobody_says_goes_to_no_face(made):
    show = replace(made.show, cast=(*made.show.cast, Character("Left over")))
    assert not name_show(show, Settings()).probability[:, -2].any()


def test_one_name_may_own_two_faces(transcribed):
    descriptor = transcribed.show.column("descriptor").copy()
    aged = np.flatnonzero(transcribed.name == "Alba")[:10]
    descriptor[aged] = descriptor[aged, ::-1]
    recast = transcribed.described(descriptor)
    assert len(set(recast.naming().group[recast.name == "Alba"])) == 2
    assert recast.accuracy() == 1


def test_one_name_does_not_go_to_two_faces_at_once(clip):
    lines = tuple(Line(3.0 * n, 3.0 * n + 2, "Some words are said.", "Ann", 1.0) for n in range(3))
    naming = name_show(clip([(0, 9, A), (0, 9, B)], Script(lines), ["Ann"]), Settings())
    assert naming.probability[:, 0].sum() < 1.05


def test_a_clip_of_two_tracks(clip):
    lines = (Line(0.2, 2.7, "Where did you leave it, Bob?"), Line(3.2, 5.7, "Under the old bridge, Ann."))
    mentions = (Mention(0, "Bob", Reference.ADDRESSEE), Mention(1, "Ann", Reference.ADDRESSEE))
    naming = name_show(clip([(0, 3, A), (3, 6, B)], Script(lines, mentions), ["Ann", "Bob"]), Settings())
    assert naming.decide()[0].tolist() == [0, 1]


@pytest.mark.parametrize("cast", [(), ("Ann",)])
@pytest.mark.parametrize("line", [Line(1, 2, "Hello."), Line(1, 1, ""), Line(900, 903, "Far away.")])
def test_one_instant_of_one_face(clip, cast, line):
    naming = name_show(clip([(1, 1, A)], Script((line,)), cast), Settings(), Hints(groups={0: 3}))
    assert naming.probability[0, -1] == pytest.approx(1)
    assert naming.speakers == (("",),)


def test_an_episode_without_faces_or_lines_is_passed_over(made):
    first, second = made.show.episodes
    tables = {name: getattr(first.footage, name) for name in ("faces", "tracks")}
    empty = {n: replace(t, **{k: v[:0] for k, v in vars(t).items() if v is not None}) for n, t in tables.items()}
    episodes = (
        replace(first, id="a", footage=replace(first.footage, **empty)),
        first,
        replace(second, script=Script()),
    )
    assert replace(made, show=replace(made.show, episodes=episodes)).accuracy() == 1


def test_one_label_names_a_whole_person(made):
    labels = {rows_by_typicality(made, "stranger0")[0]: "Eve"}
    assert np.array_equal(made.given(labels=labels), np.where(made.person == "stranger0", "Eve", made.name))


def test_a_typical_label_overrules_the_dialogue(made):
    given = made.given(labels={rows_by_typicality(made, "Alba")[-1]: "Eve"})
    assert set(given[made.name == "Alba"]) == {"Eve"}


@pytest.mark.parametrize("label", ["Boris", "not_a_face"])
def test_a_label_at_the_rim_does_not_rename_a_lead(made, label):
    row = rows_by_typicality(made, "Alba")[0]
    given = made.given(labels={row: label})
    assert given[row] != "Alba"
    assert np.mean(given == made.name) > 0.95


def test_one_photo_each_names_a_show_without_text(made):
    names = ("Alba", "Boris")
    photos = Exemplars(names, made.show.column("descriptor")[[(made.name == name).argmax() for name in names]])
    assert np.array_equal(
        made.silent().given(exemplars=photos), np.where(np.isin(made.name, names), made.name, "unknown")
    )


def test_an_answer_repeats_neither_grouping_nor_evidence(made, monkeypatch):
    made.naming()
    monkeypatch.setattr(looks, "fit_metric", None)
    monkeypatch.setattr(clues, "Conversation", None)
    assert "Eve" in made.given(labels={0: "Eve"})


def test_another_weights_file_is_used(made, tmp_path):
    stored = json.loads(SHIPPED.read_text())
    stored["parts"]["prior"]["listed"] = -500
    (tmp_path / "w.json").write_text(json.dumps(stored))
    assert (made.naming(Settings(dialogue_weights=tmp_path / "w.json")).probability[:, -1] > 0.99).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("weights", "Invalid JSON"),
        ('{"version": 3, "parts": {}}', "version"),
        ('{"version": 2, "parts": {"prior": {"alike": NaN}}}', "finite"),
        ('{"version": 2, "parts": {}}', "differ"),
        ('{"version": 1, "parts": {"prior": {"alike": 1}}}', "facenamer 0.1; fit them again with `facenamer fit`"),
    ],
)
def test_a_bad_weights_file_is_refused(made, tmp_path, text, cause):
    (tmp_path / "w.json").write_text(text)
    with pytest.raises(InputError, match=rf"w\.json: .*{cause}"):
        made.naming(Settings(dialogue_weights=tmp_path / "w.json"))
