"""A run with awkward names over a generated video, whose pictures say which frame they are."""

import numpy as np
import pytest

from facenamer.episode import Episode, Hints, Naming, Show
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.run import Run
from facenamer.run.videos import source_checksum
from facenamer.script import Character, Line, Script
from facenamer.settings import Settings
from tests.export.videos import write_video

NAMES = ("<script>", "=1+1", "../x", "Zoë O'Brien, Jr.")
# number, first frame, last frame, name index; the last is marked as no face
TRACKS = [
    (3, 0, 20, 0),
    (5, 10, 30, 1),
    (8, 15, 25, 0),
    (9, 35, 45, 2),
    (11, 35, 49, 3),
    (12, 40, 45, 4),
    (20, 0, 5, 4),
]


@pytest.fixture
def run(tmp_path):
    write_video(video := tmp_path / "a b.mkv", sound="flac", start_s=1)
    number, first, last, name = np.array(TRACKS).T
    track, frame = np.array(
        [(t, f) for t in range(len(TRACKS)) for f in np.unique([*range(first[t], last[t], 5), last[t]])]
    ).T
    box = np.column_stack([40 * track + frame, np.full((len(frame), 3), (60, 30, 40))]).astype(np.float32)
    footage = Footage(
        Faces(track, frame / 25, box, np.zeros(len(frame)), np.where(frame % 2, np.nan, 0.5)),
        Tracks(number, first / 25, last / 25, np.eye(len(TRACKS), dtype=np.float32)),
        Shots(np.array([0, 1.3]), np.array([1.3, 2]), np.array([0, 1])),
        Source(source_checksum(video, None), "dlib", "mtcnn", 2.0, 320, 180, 25.0),
    )
    lines = (Line(0.1, 0.9, "a <b> & c --> d", NAMES[0]), Line(0.1, 0.9, "=2+2", NAMES[3]), Line(1.0, 1.9, "Who?"))
    show = Show((Episode("Season 1/a b", footage, Script(lines), video),), tuple(map(Character, NAMES)))
    naming = Naming(show.names, 0.05 + 0.75 * np.eye(5)[name], name)
    return Run(tmp_path / "run", Settings(), show, naming, Hints({1: NAMES[1], 6: "not_a_face"}))
