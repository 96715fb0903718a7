import json
import re
from dataclasses import replace

import numpy as np
import pytest

from facenamer.episode import Hints
from facenamer.report import write_report
from facenamer.report.page import THUMBNAIL_BUDGET_BYTES
from facenamer.report.summary import screen_time, summarize
from facenamer.review.edits import preview


@pytest.mark.parametrize("seed", range(3))
def test_screen_time_counts_overlaps_once(made_up, seed):
    show = made_up.show
    person = np.random.default_rng(seed).integers(3, size=show.track_count)
    clock = np.arange(0, show.column("end_s").max(), 0.002)[:, None]
    seen = (show.column("start_s") <= clock) & (clock < show.column("end_s"))
    expected = [
        0.002 * sum(seen[:, (person == who) & (show.track_episode == episode)].any(axis=1).sum() for episode in (0, 1))
        for who in range(3)
    ]
    assert screen_time(show, person, 3) == pytest.approx(expected, abs=0.05)


def test_cards_and_shared_scenes_agree_with_the_tracks(made_up):
    run = preview(made_up, Hints({0: "not_a_face"}))
    data = summarize(run)
    people, person = data["people"], data["tracks"]["person"]
    assert [people[index]["name"] for index in person] == ["not_a_face", *run.name[1:]]
    ranks = [(["character", "unnamed", "not_a_face"].index(each["kind"]), -each["seconds"]) for each in people]
    assert ranks == sorted(ranks)
    assert all(person[row] == index for index, each in enumerate(people) for row in each["faces"])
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
