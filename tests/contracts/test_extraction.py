"""The built-in parts keep their contracts, and the usual mistakes are caught."""

from dataclasses import dataclass, replace

import pytest

from facenamer.contracts.extraction import check_decoder, check_detector, check_embedder
from facenamer.faces.detectors import Mtcnn, YuNet
from facenamer.faces.embedders import Onnx
from facenamer.faces.embedders.dlib import LANDMARKS
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.video.decord_decoder import Decord
from facenamer.video.pyav_decoder import PyAv
from tests.faces.test_networks import write_onnx
from tests.video.test_decoding import needs_decord


@pytest.mark.parametrize(
    ("check", "part"),
    [
        (check_decoder, PyAv()),
        pytest.param(check_decoder, Decord(), marks=needs_decord),
        (check_detector, "mtcnn"),
        (check_embedder, {"_target_": "facenamer.faces.embedders.Dlib"}),
    ],
)
def test_built_in_parts(check, part):
    check(part)


def test_onnx(tmp_path):
    check_embedder(Onnx(write_onnx(tmp_path / "face.onnx")))


def test_yunet(shared):
    pytest.importorskip("onnxruntime")
    check_detector(YuNet(shared / "data/models"))


@dataclass
class BadEmbedder:
    mistake: str

    def load(self, device):
        embed = {
            "depend on the rest": lambda chips: (chips - chips.mean(0)).flatten(1),
            "finite float32": lambda chips: chips.flatten(1).half(),
        }
        if self.mistake == "unchanged":
            self.device = str(device)
        return EmbeddingNetwork(150, LANDMARKS, embed.get(self.mistake))


@pytest.mark.parametrize("mistake", ["depend on the rest", "finite float32", "unchanged"])
def test_an_embedders_mistakes(mistake):
    with pytest.raises(AssertionError, match=mistake):
        check_embedder(BadEmbedder(mistake))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda found: found._replace(frame=found.frame - 1), "row of the pictures"),
        (lambda found: found._replace(box=found.box / 256), "around the face"),
        (lambda found: found._replace(landmarks=found.landmarks[:, [1, 0, 2, 4, 3]]), "left first"),
    ],
)
def test_a_detectors_mistakes(spoil, message):
    class Bad(Mtcnn):
        def load(self, device):
            network = super().load(device)
            search = network.search
            network.search = lambda *arguments: spoil(search(*arguments))
            return network

    with pytest.raises(AssertionError, match=message):
        check_detector(Bad())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame._replace(pixels=frame.pixels[..., [2, 1, 0, 3]]), "red first"),
        (lambda frame: frame._replace(until_s=frame.time_s + 0.1), "until_s"),
        (lambda frame: frame._replace(pixels=frame.pixels | 8), "a player shows"),
    ],
)
def test_a_decoders_mistakes(spoil, message):
    class Bad(PyAv):
        def segments(self, info, sampling):
            for segment in super().segments(info, sampling):
                yield replace(segment, frames=lambda threads, good=segment: map(spoil, good.frames(threads)))

    with pytest.raises(AssertionError, match=message):
        check_decoder(Bad())
