"""Folders of captioned photos."""

import numpy as np
import pytest
from PIL import Image

import facenamer
from facenamer.export import export_run
from facenamer.inputs.captions import is_photo_folder, load_captioned_photos, read_captions
from facenamer.settings import Settings
from facenamer.support.photo_folder import find_photos
from facenamer.text.cast import captions as caption_names
from facenamer.text.cast.entities import Verdict


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")


def test_photos_find_their_captions(tmp_path):
    touch(tmp_path, "A.JPG", "a.txt", "b.png", "b.jpg", "b.png.txt", "b.TXT", "2020/c.1.jpeg", "2020/c.1.txt", "d.jpg")
    touch(tmp_path, "cast/Ada/e.jpg", "._A.JPG", "@eaDir/f.jpg", "notes.txt")
    found = {id: caption and caption.name for id, (_, caption) in find_photos(tmp_path).items()}
    assert found == {"2020/c.1": "c.1.txt", "A": "a.txt", "b.jpg": "b.TXT", "b.png": "b.png.txt", "d": None}
    assert is_photo_folder(tmp_path)


def test_a_poster_beside_a_cast_list_is_no_photo_folder(tmp_path):
    touch(tmp_path, "poster.jpg", "cast.jpg", "cast.txt")
    assert not is_photo_folder(tmp_path)
    assert not is_photo_folder(tmp_path / "poster.jpg")


def test_captions_give_their_names_in_order(tmp_path):
    (tmp_path / "cast.txt").write_text("Ada Lovelace\nGrace Hopper\n")
    captions = {"a": "Hopper, left, with Ada Lovelace. Grace smiles.", "b": "A harbour.", "c": ""}
    _, scripts = read_captions(tmp_path, captions, Settings())
    assert [script.directions[0].names for script in scripts.values()] == [("Grace Hopper", "Ada Lovelace"), (), ()]


def test_without_a_cast_the_forms_of_a_name_are_joined(tmp_path, monkeypatch):
    def judge(snippets, settings):
        return [
            Verdict(float(not text[start:].startswith(("Admiral", "Paris", "In "))), 1.0) for text, start in snippets
        ]

    monkeypatch.setattr(caption_names, "judge", judge)
    captions = [
        "Admiral Grace B. Hopper and Irène Joliot-Curie meet Johannes van der Waals in Paris.",
        "In Paris, Hopper's talk amuses Hypatia.",
        "Grace Hopper, Hypatia.",
    ]
    _, scripts = read_captions(tmp_path, dict(enumerate(captions)), Settings())
    assert [script.directions[0].names for script in scripts.values()] == [
        ("Grace B. Hopper", "Irène Joliot-Curie", "Johannes van der Waals"),
        ("Grace B. Hopper", "Hypatia"),
        ("Grace B. Hopper", "Hypatia"),
    ]


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    """Two public-domain portraits, alone and together. The captions of both together fit either way round."""
    import skimage.data
    from matplotlib.cbook import get_sample_data

    folder = tmp_path_factory.mktemp("photos") / "album"
    folder.mkdir()
    (folder / "cast.txt").write_text("Grace\nEileen\n")
    grace = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).crop((0, 0, 512, 512))
    eileen = Image.fromarray(skimage.data.astronaut()).crop((80, 0, 380, 300))
    grace, eileen = (np.asarray(portrait.resize((200, 200))) for portrait in (grace, eileen))
    photos = {
        "a": (grace, "Grace at her desk."),
        "b": (eileen, "Eileen before her flight."),
        "c": (np.hstack([eileen, grace]), "Grace and Eileen."),
        "d": (np.hstack([grace, eileen]), "Grace and\r\nEileen."),
        "e": (np.zeros_like(grace), "Grace turned the light off."),
        "f": (eileen[:, ::-1], None),
    }
    for stem, (pixels, caption) in photos.items():
        Image.fromarray(pixels).save(folder / f"{stem}.png")
        if caption:
            (folder / f"{stem}.txt").write_bytes(caption.encode("utf-8-sig"))
    (folder / "g.jpg").write_text("not an image")
    return folder


def test_an_album_is_named_from_its_captions(album, tmp_path):
    run = facenamer.name(album, method="em", embedder="dlib", min_confidence=0, output=tmp_path / "run")
    left_to_right = {}
    for index, episode in enumerate(run.show.episodes):
        left = episode.footage.faces.box[episode.footage.first_face[:-1], 0]
        left_to_right[episode.id] = [run.name[run.show.rows(index)][track] for track in left.argsort()]
    both = {"c": ["Eileen", "Grace"], "d": ["Grace", "Eileen"]}
    assert left_to_right == {"a": ["Grace"], "b": ["Eileen"], **both, "e": [], "f": ["Eileen"]}


def test_faces_are_cut_from_the_photos(album, tmp_path):
    run = facenamer.name(album, method="em", embedder="dlib", output=tmp_path / "run")
    (folder,) = export_run(run, "faces")
    assert sorted(file.stem[0] for file in (folder / "Grace").iterdir()) == ["a", "c", "d"]
    width = run.show.episodes[0].footage.faces.box[0, 2]
    with Image.open(folder / "Grace/a_0.jpg") as crop:
        assert width < crop.width < 1.6 * width + 2


def test_a_bad_photo_costs_only_itself(album):
    problems = {}
    show = load_captioned_photos(album, Settings(embedder="dlib"), problems)
    assert [episode.id for episode in show.episodes] == list("abcdef")
    assert list(problems) == ["g"] and "g.jpg" in problems["g"]
