import logging

import pytest

from facenamer.errors import InputError
from facenamer.extraction import extract, pin_embedder
from facenamer.extraction.recipe import Recipe
from facenamer.faces import embedders
from facenamer.faces.embedders import FACENET_FILES
from tests.extraction.videos import write_video


def unreachable(*_):
    raise OSError("no route")


@pytest.fixture
def auto(settings, tmp_path, monkeypatch):
    """Nothing can be downloaded, and the folder of weights is empty."""
    monkeypatch.setattr(embedders, "from_url", unreachable)
    monkeypatch.setattr(embedders, "from_hub", unreachable)
    (tmp_path / "weights").mkdir()
    return settings.changed(embedder="auto", weights=tmp_path / "weights")


def test_a_weaker_embedder_is_taken_with_a_warning_that_says_why(auto, caplog):
    assert pin_embedder([], auto).embedder == "dlib"
    (record,) = (record for record in caplog.records if record.levelno == logging.WARNING)
    assert all(words in record.message for words in ("weaker embedder=dlib", "no route", FACENET_FILES["vggface2"]))


def test_with_no_weights_one_line_says_what_to_put_where(auto, monkeypatch):
    monkeypatch.setattr(embedders, "packaged_file", unreachable)
    with pytest.raises(InputError, match=r"vggface2\.pt.*resnet_model_v1\.dat.*dinov2-small.*weights=FOLDER$"):
        pin_embedder([], auto)


def test_the_cache_comes_before_a_stronger_embedder(auto, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", seconds=0.2)
    assert extract(clip, auto).source.embedder == "dlib"
    (auto.weights / FACENET_FILES["casia-webface"]).touch()
    assert pin_embedder([], auto).embedder == "facenet"
    assert pin_embedder([clip.with_name("missing.mp4"), clip], auto).embedder == "dlib"


@pytest.mark.parametrize(
    ("saved", "label"),
    [
        ("dinov2", "dinov2"),
        ("facenet", "facenet:vggface2"),  # as release 0.1 saved it
        ("facenet:vggface2", "facenet:vggface2"),
        ("facenet:casia-webface", "facenet:casia-webface"),
        ("facenet:box:vggface2", "facenet:box:vggface2"),
        ("facenet:box:casia-webface", "facenet:box:casia-webface"),
    ],
)
def test_a_saved_model_decides(auto, saved, label):
    assert Recipe.of(pin_embedder([], auto, required=saved)).embedder_label == label


@pytest.mark.parametrize("saved", ["facenet:casia-webface", "facenet:box:casia-webface"])
def test_a_saved_model_decides_how_facenets_faces_are_cut(auto, saved):
    given = auto.changed(**{"embedder": "facenet", "embedder.pretrained": "casia-webface"})
    assert Recipe.of(pin_embedder([], given, required=saved)).embedder_label == saved


def test_aligned_faces_keep_their_places_in_the_cache(auto):
    """The keys are those that earlier releases gave to embedder=facenet."""
    aligned, by_box = (Recipe.of(auto.changed(embedder=name)) for name in ("facenet_aligned", "facenet"))
    assert (aligned.key(), aligned.key_of_release_0_1()) == ("facenet-b1931d5eb151", "facenet-690cfab64fec")
    assert by_box.key() != aligned.key() and by_box.key_of_release_0_1() is None
    assert by_box.tracks_key() == aligned.tracks_key()


@pytest.mark.parametrize("saved", ["facenet", "facenet:vggface2", "facenet:casia-webface", "dlib"])
def test_a_model_of_other_weights_is_refused(auto, saved):
    (auto.weights / FACENET_FILES["casia-webface"]).write_bytes(b"tuned at home")
    with pytest.raises(InputError, match=f"needs descriptors from {saved}, .* give facenet:(box:)?casia-webface:"):
        pin_embedder([], auto.changed(embedder="facenet"), required=saved)


def test_the_embedder_that_a_model_names_is_never_imported(auto, tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="needs descriptors from theirs:Embedder"):
        pin_embedder([], auto, required="theirs:Embedder")
