import numpy as np

from facenamer.footage import Faces, Footage, Shots, Source, Tracks


def footage_of(faces_of_tracks):
    track = np.repeat(np.arange(len(faces_of_tracks)), faces_of_tracks)
    per_face, per_track = np.zeros(len(track)), np.zeros(len(faces_of_tracks))
    return Footage(
        Faces(track, per_face, np.zeros((len(track), 4)), per_face, per_face),
        Tracks(np.unique(track), per_track, per_track, np.zeros((len(per_track), 512)), thumbnail=(bytes(3000),) * 3),
        Shots(np.zeros(1), np.ones(1), np.zeros(1, int)),
        Source("sha256:0", "dlib", "mtcnn", 60.0, 320, 180),
    )


def test_the_middle_face_of_an_even_track_is_the_later_one():
    assert footage_of([1, 4, 3]).middle_face.tolist() == [0, 3, 6]


def test_values_print_short():
    footage = footage_of([100, 400, 300])
    assert repr(footage) == "Footage(3 tracks, 800 faces, 1 shots, 60.0 s, embedder='dlib')"
    assert repr(footage.tracks) == "Tracks(number=[3], start_s=[3], end_s=[3], descriptor=[3, 512], thumbnail=[3])"
    assert len(repr(footage.faces)) < 100 and len(repr(footage.shots)) < 100
