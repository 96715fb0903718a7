import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.inputs.episodes import find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.support.archive import load_footage, save_footage, write_arrays

FACES = "track,time_s,x,y,w,h\n40,9,1,1,5,5\n7,2,1,1,5,5\n7,1,3,3,5,5\n40,8,1,1,5,5\n"


def load(folder, descriptors, faces=FACES):
    (folder / "ep.faces.csv").write_text(faces)
    if descriptors is not None:
        np.save(folder / "ep.descriptors.npy", descriptors)
    return load_imported(find_episodes(folder)[0])


def test_tracks_keep_their_numbers_and_take_descriptors_in_their_order(tmp_path):
    footage = load(tmp_path, np.array([[7, 7], [40, 40]]))
    assert footage.tracks.number.tolist() == footage.tracks.descriptor[:, 0].tolist() == [7, 40]
    assert (footage.tracks.start_s.tolist(), footage.tracks.end_s.tolist()) == ([1, 8], [2, 9])
    assert footage.faces.box[0].tolist() == [3, 3, 5, 5]
    assert footage.track_shot.tolist() == [0, 1]


def test_no_tracks_is_valid(tmp_path):
    assert len(load(tmp_path, np.zeros((0, 8)), "track,time_s,x,y,w,h\n").tracks) == 0


@pytest.mark.parametrize(
    ("descriptors", "cause"),
    [
        (None, r"need .*descriptors\.npy"),
        (np.zeros((3, 2)), "a row for each of 2 tracks"),
        (np.full((2, 2), np.nan), "not finite"),
        (np.array([[{}], [{}]]), "not a whole .npy array"),
    ],
)
def test_bad_descriptors_are_refused(tmp_path, descriptors, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, descriptors)


def test_stored_footage_comes_back_and_damage_is_noticed(tmp_path):
    footage, path = load(tmp_path, np.eye(2)), tmp_path / "footage.npz"
    save_footage(footage, path)
    assert load_footage(path).source == footage.source
    np.testing.assert_array_equal(load_footage(path).faces.box, footage.faces.box)
    content = path.read_bytes()
    for damaged in (b"", content[:-40], content.replace(footage.faces.time_s.tobytes(), bytes(32))):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load_footage(path)
    write_arrays(path, 99, {}, {})
    with pytest.raises(InputError, match="format version 99"):
        load_footage(path)
