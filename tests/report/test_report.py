import base64
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import facenamer
from facenamer.episode import Episode, Hints, Show
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.pipeline.reopening import preview
from facenamer.report import write_report
from facenamer.report.columns import packed
from facenamer.report.episode_labels import short_labels, short_title
from facenamer.report.page import THUMBNAIL_BUDGET_BYTES
from facenamer.report.summary import summarize
from facenamer.report.twins import find_twins
from tests.synthetic import write_show


def unpacked(column):
    whole = np.frombuffer(base64.b64decode(column["base64"]), column["type"].lower())
    return (whole / column["scale"] if column["scale"] > 1 else whole).tolist()


@pytest.mark.parametrize(
    ("values", "decimals", "kind"),
    [
        ([], 0, "Uint8"),
        ([0, 255], 0, "Uint8"),
        ([-1, 127], 0, "Int8"),
        ([-1, 128], 0, "Int16"),
        ([0.001, 65.535], 3, "Uint16"),
        ([-0.5, 86399.999], 3, "Int32"),
        ([2**53], 0, "Float64"),
    ],
)
def test_a_packed_column_is_narrow_and_exact(values, decimals, kind):
    column = packed(np.array(values), decimals)
    assert (column["type"], unpacked(column)) == (kind, values)


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    home = tmp_path_factory.mktemp("made-up")
    return facenamer.name(write_show(home, scenes=6)[0], output=home / "run", device="cpu")


def test_cards_and_shared_scenes_agree_with_the_tracks(made_up):
    run = preview(made_up, Hints({0: "not_a_face"}))
    data = summarize(run)
    people, person = data["people"], unpacked(data["tracks"]["person"])
    assert [people[index]["name"] for index in person] == ["not_a_face", *run.name[1:]]
    ranks = [(["character", "unnamed", "not_a_face"].index(each["kind"]), -each["seconds"]) for each in people]
    assert ranks == sorted(ranks)
    assert all(person[row] == index for index, each in enumerate(people) for row in each["faces"])
    assert [len(set(each["faces"])) for each in people] == [min(person.count(index), 6) for index in range(len(people))]
    assert all(each["lines"] for each in people if each["kind"] == "character")
    scene = [(e.id, e.footage.shots.scene[shot]) for e in run.show.episodes for shot in e.footage.track_shot]
    scenes = [
        {at for at, who in zip(scene, person, strict=True) if who == index} for index in data["together"]["people"]
    ]
    assert data["together"]["scenes"] == [[len(a & b) for b in scenes] for a in scenes]


def test_pictures_stay_within_a_budget_and_the_cards_get_theirs(made_up, tmp_path):
    def with_pictures(episode):
        tracks = replace(episode.footage.tracks, thumbnail=(bytes(100_000),) * len(episode.footage.tracks))
        return replace(episode, footage=replace(episode.footage, tracks=tracks))

    show = replace(made_up.show, episodes=tuple(map(with_pictures, made_up.show.episodes)))
    page = write_report(replace(made_up, show=show, folder=tmp_path)).read_text("utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert len(data["thumbnails"]) == THUMBNAIL_BUDGET_BYTES // 100_000 < show.track_count
    assert all(str(each["faces"][0]) in data["thumbnails"] for each in data["people"])


def test_an_unnamed_group_shows_its_guess(made_up):
    doubted = np.array(made_up.name) == "Alba"
    probability = made_up.naming.probability.copy()
    probability[doubted] = [0.3, 0.1, 0.0, 0.0, 0.6]
    data = summarize(replace(made_up, naming=replace(made_up.naming, probability=probability)))
    row = int(doubted.argmax())
    track = {name: unpacked(column)[row] for name, column in data["tracks"].items()}
    card = data["people"][track["person"]]
    assert (card["kind"], card["guess"]) == ("unnamed", {"name": "Alba", "confidence": 0.3})
    assert (data["names"][track["guess"]], track["guessConfidence"]) == ("Alba", 0.3)


@pytest.mark.parametrize(
    ("ids", "labels"),
    [
        (["Season 5/Buffy - S05E01 - Pilot", "Season 5/Buffy - S05E12"], ["5x01", "5x12"]),
        (["Show.1x02.1920x1080", "Show.1x03.1920x1080"], ["1x02", "1x03"]),
        (["Season 1/Episode 1", "Season 1/Episode 12"], ["1", "12"]),
        (["pilot", "finale"], ["pilot", "finale"]),
        (["s01e01 first part", "s01e01 second part"], ["first", "second"]),
        (["Interview with Bartholomew", "Interview with Maximiliane"], ["#1", "#2"]),
    ],
)
def test_episode_labels_are_short_and_distinct(ids, labels):
    assert short_labels(ids) == labels


def test_an_episodes_title_leaves_out_what_its_label_says():
    ids = ["Season 5/Buffy - S05E01 - Pilot", "Season 5/Buffy - S05E12", "Talks/Interview with Ann"]
    assert list(map(short_title, ids)) == ["Pilot", "", "Interview with Ann"]


def test_a_face_that_was_tracked_twice_is_found():
    def sightings(track, start_s, end_s, x):
        return [(track, time_s, x) for time_s in np.arange(start_s, end_s + 0.01, 0.1)]

    host, twin, neighbour, later = (0, 0, 5, 100), (1, 2, 2.5, 104), (2, 2, 2.5, 300), (3, 5, 6, 100)
    track, time_s, x = np.array([row for each in (host, twin, neighbour, later) for row in sightings(*each)]).T
    box = np.column_stack([x, np.full((len(x), 3), 50)])
    faces = Faces(track.astype(int), time_s, box, np.zeros(len(x)), np.zeros(len(x)))
    tracks = Tracks(np.arange(4), np.array([0, 2, 2, 5]), np.array([5, 2.5, 2.5, 6]), np.eye(4))
    shots = Shots(np.zeros(1), np.full(1, 6), np.zeros(1, int))
    episode = Episode("a", Footage(faces, tracks, shots, Source("", "", "", 6, 400, 200)))
    assert find_twins(Show((episode, episode))).tolist() == [[1, 0], [5, 4]]
