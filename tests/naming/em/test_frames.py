"""Frame-text pairs, on scenes small enough to work out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facenamer.episode import Episode, Show
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.naming.em.aligner import Aligner
from facenamer.naming.em.frames import pair_frames, representative_faces
from facenamer.naming.em.statistics import describe_frames
from facenamer.naming.exemplar import speaking_names
from facenamer.script import Character, Direction, Line, Mention, Reference, Script
from facenamer.settings import Settings
from facenamer.support.spans import overlapping

CAST = (Character("Ada"), Character("Ben"), Character("Cy"))
NAMES = ("Ada", "Ben", "Cy", "unknown")


def footage_of(*tracks):
    """From (start_s, end_s, side, lip motion) for each track, with four faces a second."""
    rows = [(index, t, side, lips) for index, (a, b, side, lips) in enumerate(tracks) for t in np.arange(a, b, 0.25)]
    track, time_s, side, lips = np.array(rows).reshape(-1, 4).T
    box = np.column_stack([side * 0, side * 0, side, side])
    start_s, end_s, *_ = np.array(tracks, dtype=float).reshape(-1, 4).T
    return Footage(
        Faces(track.astype(int), time_s, box, time_s * np.nan, lips),
        Tracks(np.arange(len(tracks)), start_s, end_s, np.eye(len(tracks), 8)),
        Shots(np.zeros(1), np.full(1, 99.0), np.zeros(1, int)),
        Source("", "", "", 99.0, 100, 100),
    )


def pairs_of(frames):
    return {
        (
            tuple(frames.shown_track[frames.shown_frame == frame].tolist()),
            tuple(NAMES[name] for name in frames.offered_name[frames.offered_frame == frame]),
        )
        for frame in np.unique(frames.shown_frame)
    }


spans = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)), max_size=8)


@given(spans, spans)
def test_overlaps_equal_brute_force(ours, theirs):
    a, b = (np.cumsum(np.reshape(side, (-1, 2)), axis=1) for side in (ours, theirs))
    expected = [(i, j) for i in range(len(a)) for j in range(len(b)) if a[i, 0] <= b[j, 1] and b[j, 0] <= a[i, 1]]
    assert sorted(zip(*overlapping(*a.T, *b.T), strict=True)) == expected


def test_each_third_of_a_track_gives_its_largest_face():
    footage = footage_of((0, 2.25, 10, 0), (5, 5.5, 10, 0))
    footage.faces.box[[1, 5, 6], 2] = 20
    assert representative_faces(footage).tolist() == [1, 5, 6, 9, 10]


def test_tracks_inherit_the_names_of_the_text_that_they_overlap():
    script = Script(
        lines=(Line(0.5, 1, "Hi, Cy.", "Ada"), Line(11, 12, "Well.", "Ben"), Line(20.5, 21, "Hm.")),
        mentions=(Mention(0, "Cy", Reference.ADDRESSEE),),
        directions=(Direction(10, 10.5, "", ("Cy", "Ada")), Direction(20, 21, "Ben's room", ("Ben",), is_heading=True)),
    )
    footage = footage_of((0, 3, 40, 0), (0, 3, 20, 0), (10, 13, 40, 0), (20, 23, 40, 0))
    empty = Episode("b", footage_of(), script)
    frames = pair_frames(Show((Episode("a", footage, script), empty, Episode("c", footage)), CAST))
    with_text = {((0, 1), ("Ada", "Cy")), ((2,), ("Ada", "Ben", "Cy")), ((3,), ())}
    assert pairs_of(frames) == with_text | {((4, 5), ()), ((6,), ()), ((7,), ())}
    assert frames.named[:2] == pytest.approx([0.9, 0.3])
    assert frames.pictured[:2] == pytest.approx([0.8, 0.5])
    assert frames.pictured[-3:] == pytest.approx([0.56, 0.8, 0.8])


@pytest.fixture
def two_shot():
    script = Script((Line(0, 1, "", "Ada"), Line(1.5, 2.5, "", "Ben")))
    return Show((Episode("a", footage_of((0, 3, 40, 0), (0, 3, 20, 0)), script),), CAST)


def test_a_seed_leaves_its_frames_and_takes_its_name(two_shot):
    problem = Aligner(two_shot, Settings()).pose({0: "Ben"})
    assert set(zip(problem.links.face.tolist(), problem.links.name.tolist(), strict=True)) == {(1, 0)}
    assert problem.seeds.tolist() == [[0, 3, 0, 0], [0, 0, 0, 0]]


def test_statistics_count_faces_names_and_wrong_candidates(two_shot):
    assert list(describe_frames(two_shot, pair_frames(two_shot), {0: "Ada", 1: "Cy"})) == [
        "a: 24 faces in 2 tracks, 6 representative; 2 names; "
        "a frame has 2.00 ± 0.00 (2:3) faces and 2.00 ± 0.00 (2:3) names; 75% of candidates are wrong"
    ]


LINES = (
    Line(0, 2, "", "Ada"),
    Line(10, 12, "", "Ben", off_screen=True),
    *(Line(20, 22, "", speaker) for speaker in ("Ada", "Ben")),
    Line(30, 32, "", "Cy"),
)


@pytest.mark.parametrize("scale", [1, -0.001])
def test_the_moving_mouth_takes_the_line_unless_it_is_a_voice_over_or_shared(scale):
    tracks = [(0, 3, 9, 0.2), (0, 3, 9, 5), (10, 13, 9, 5), (20, 23, 9, 5), (30, 33, 9, 0.1), (40, 60, 9, 0.2)]
    episode = Episode("a", footage_of(*[(*track[:3], track[3] * scale) for track in tracks]), Script(LINES))
    assert speaking_names(episode, NAMES, 0.5).tolist() == [-1, 0, -1, -1, -1, -1]


def test_without_lip_motion_a_lone_face_takes_the_line():
    footage = footage_of((0, 3, 9, np.nan), (0, 3, 9, np.nan), (30, 33, 9, np.nan))
    assert speaking_names(Episode("a", footage, Script(LINES)), NAMES, 0.5).tolist() == [-1, -1, 2]
