from dataclasses import replace

import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.labels import box_overlap, read_labels, track_at
from facenamer.pipeline import load_show
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return load_show(write_show(tmp_path_factory.mktemp("labels"), scenes=2)[0])


def read(show, folder, text):
    (folder / "labels.csv").write_text(text)
    return read_labels(folder / "labels.csv", show)


def test_places_match_a_plain_search(show):
    footage, random = show.episodes[0].footage, np.random.default_rng(0)
    faces, tracks = footage.faces, footage.tracks
    near = random.integers(len(faces), size=300)
    times, boxes = faces.time_s[near] + random.normal(0, 0.3, 300), faces.box[near] + random.normal(0, 15, (300, 4))
    expected = []
    for time_s, box in zip(times, boxes, strict=True):
        candidates = [
            (-round(max(tracks.start_s[track] - time_s, time_s - tracks.end_s[track], 0), 3), overlap, track)
            for track, seen_s, overlap in zip(faces.track, faces.time_s, box_overlap(faces.box, box), strict=True)
            if abs(seen_s - time_s) <= 0.25 and overlap >= 0.3
        ]
        expected.append(max(candidates, default=[-1])[-1])
    assert track_at(footage, times, boxes).tolist() == expected
    assert 0 < expected.count(-1) < 150


def test_names_take_the_casts_spelling_and_blanks_say_nothing(show, tmp_path):
    text = "episode,track,name\nS01E01,0,ALBA\ns01e02,1,Unknown\ns01e02,2,\n"
    text += "s01e01,3,New One\ns01e01,4,new  one\ns09e09,0,x\n"
    assert read(show, tmp_path, text) == {0: "Alba", show.first_row[1] + 1: "unknown", 3: "New One", 4: "New One"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("track,name\n0,Alba\n", "needs an episode column"),
        ("episode,track,name\nother,0,Alba\n", "no row points at a track"),
        ("episode,track,name\ns01e01,0,Alba\ns01e01,0,Boris\n", "row 3: .*earlier row calls that track 'Alba'"),
    ],
)
def test_ambiguous_labels_are_refused(show, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(show, tmp_path, text)


@pytest.mark.parametrize(("ids", "saved"), [(("01", "10"), ("1", "10")), (("01", "1"), ("01", "1"))])
def test_numbered_episodes_are_found_after_a_spreadsheet_dropped_their_zeros(show, tmp_path, ids, saved):
    show = replace(show, episodes=tuple(replace(each, id=id) for each, id in zip(show.episodes, ids, strict=True)))
    text = "episode,track,name\n{},0,Alba\n{},0,Boris\n".format(*saved)
    assert read(show, tmp_path, text) == {0: "Alba", show.first_row[1]: "Boris"}
