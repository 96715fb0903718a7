"""FaceNet's descriptors of boxes and of aligned faces lie in two spaces, so one run never has both."""

import numpy as np
import pytest
from torch.nn.functional import adaptive_avg_pool2d

import facenamer
from facenamer.faces.embedders import FACENET_FILES, facenet
from facenamer.faces.protocols import EmbeddingNetwork
from tests.extraction.videos import conversation, write_video

ALIGNED, BY_BOX = "facenet:vggface2", "facenet:box:vggface2"


@pytest.fixture
def name(tmp_path, monkeypatch):
    """Names a show of so many episodes, with a network that gives the mean colours of a chip."""

    def mean_colours(path, device, box_scale):
        return EmbeddingNetwork(
            facenet.SIZE, facenet.LANDMARKS, lambda chips: adaptive_avg_pool2d(chips, 4).flatten(1), box_scale=box_scale
        )

    monkeypatch.setattr(facenet, "load_facenet", mean_colours)
    monkeypatch.setattr("facenamer.extraction.networks._loaded", {})
    (tmp_path / FACENET_FILES["vggface2"]).touch()
    show = tmp_path / "show"
    show.mkdir()

    def name(episodes, output, embedder="facenet", cache="cache", **keys):
        for number in range(1, episodes + 1):
            if not (video := show / f"e{number}.mp4").exists():
                write_video(video, conversation, 2 + number)
        folders = {"output": tmp_path / output, "cache": tmp_path / cache, "weights": tmp_path}
        return facenamer.name(show, embedder=embedder, speech="off", voice_model="none", **folders, **keys)

    return name


def crop_of(run):
    (label,) = {episode.footage.source.embedder.rpartition(":")[0] for episode in run.show.episodes}
    return label


@pytest.mark.parametrize("embedder", ["facenet", "auto"])
def test_what_was_stored_with_aligned_faces_goes_on_with_them(name, embedder):
    earlier = name(1, "earlier", "facenet_aligned")
    assert crop_of(name(1, "cached", embedder)) == ALIGNED
    assert crop_of(name(2, "by_model", embedder, cache="empty", model=earlier.folder)) == ALIGNED
    assert crop_of(name(2, "earlier", embedder, cache="another")) == ALIGNED


def test_a_show_that_has_grown_gets_boxes_and_they_are_those_of_a_first_extraction(name):
    aligned = name(1, "earlier", "facenet_aligned").show.column("descriptor")
    grown, fresh = name(2, "grown"), name(2, "fresh", cache="empty")
    assert crop_of(grown) == crop_of(fresh) == BY_BOX
    np.testing.assert_array_equal(grown.show.column("descriptor"), fresh.show.column("descriptor"))
    assert np.abs(grown.show.column("descriptor")[: len(aligned)] - aligned).mean() > 5
