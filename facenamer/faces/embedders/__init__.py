"""The built-in embedders. Each imports its network, and so torch, only when it is loaded."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from facenamer.errors import InputError
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.weights import Pretrained, from_hub, from_url, packaged_file

if TYPE_CHECKING:
    import torch

FACENET_RELEASE = "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9"
# By training set, the stronger first.
FACENET_FILES = {"vggface2": "20180402-114759-vggface2.pt", "casia-webface": "20180408-102900-casia-webface.pt"}
FACENET_SHA256 = {
    "vggface2": "281cebca8662831adb987a874bdcb36e73f5b1c6dc5ee5878f305e985625d99b",
    "casia-webface": "7a67afdbbc995fce5e10128675e318799a70698c2f433ba75dd7eb9a2f096e7d",
}
BOX_FACENET = "facenet:box"  # opens the label of FaceNet's descriptors, unless their faces were aligned


@dataclass(frozen=True)
class FaceNet(Pretrained):
    name = "facenet"
    # It was trained on MTCNN's boxes with a margin, stretched into squares.
    box_scale: ClassVar[float | None] = 1.2
    source = "github.com/timesler/facenet-pytorch/releases/tag/v2.2.9"
    pretrained: str | None = None  # the training set; by default that of the file in `weights`, else vggface2

    def __post_init__(self) -> None:
        if self.pretrained not in (None, *FACENET_FILES):
            raise InputError(f"embedder.pretrained={self.pretrained}: choose from {', '.join(FACENET_FILES)}")

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.facenet import load_facenet

        with self._reading() as path:
            return load_facenet(path, device, box_scale=self.box_scale)

    def own_weights(self) -> Path | None:
        return self._in_folder(self._wanted_file())

    def label(self, own_sha256: str | None) -> str:
        training_set = self._training_set()
        label = f"{BOX_FACENET if self.box_scale else self.name}:{training_set}"
        if own_sha256 is None or own_sha256 == FACENET_SHA256[training_set]:
            return label
        return f"{label}:{own_sha256[:12]}"

    def _training_set(self) -> str:
        in_folder = (training_set for training_set, name in FACENET_FILES.items() if self._in_folder(name))
        return self.pretrained or next(in_folder, "vggface2")

    def _wanted_file(self) -> str:
        return FACENET_FILES[self._training_set()]

    def _published_weights(self) -> Path:
        return from_url(f"{FACENET_RELEASE}/{self._wanted_file()}", FACENET_SHA256[self._training_set()])


class AlignedFaceNet(FaceNet):
    """As earlier releases cut its faces. New episodes need it to be compared with those releases' runs and models."""

    box_scale = None


class Dlib(Pretrained):
    name = "dlib"
    file_name = "dlib_face_recognition_resnet_model_v1.dat"
    source = "dlib.net/files; facenamer's `offline` extra installs it too"

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.dlib import load_dlib

        with self._reading() as path:
            return load_dlib(path, device)

    def _published_weights(self) -> Path:
        return packaged_file("face_recognition_models", f"models/{self.file_name}")


class Dinov2(Pretrained):
    name = "dinov2"
    file_name = "dinov2-small"
    source = "huggingface.co/facebook/dinov2-small"

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.dinov2 import load_dinov2

        with self._reading() as folder:
            return load_dinov2(folder, device)

    def _published_weights(self) -> Path:
        from_hub("facebook/dinov2-small", "config.json")
        return from_hub("facebook/dinov2-small", "model.safetensors").parent


class Onnx(Pretrained):
    """Any ArcFace-style network. Here `weights` is its file."""

    name = "onnx"

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.onnx import load_onnx

        with self._reading() as path:
            return load_onnx(path, device)

    def own_weights(self) -> Path:
        if self.weights is None:
            raise InputError("embedder=onnx: pass onnx_model=FILE, an ArcFace-style network")
        return Path(self.weights)

    def label(self, own_sha256: str | None) -> str:
        return f"onnx:{own_sha256:.12}"


class Sift:
    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.sift import load_sift

        return load_sift(device)

    def label(self, own_sha256: str | None) -> str:
        return "sift"


@dataclass(frozen=True)
class Fisher(Pretrained):
    """Here `weights` is the file of a codebook. Without one, `pin_embedder` fits one on the show."""

    name = "fisher"
    gaussians: int = 16

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.fisher import load_fisher

        with self._reading() as path:
            return load_fisher(path, device)

    def own_weights(self) -> Path:
        if self.weights is None:
            raise InputError("embedder=fisher: has no codebook yet; pass embedder.weights=CODEBOOK")
        return Path(self.weights)

    def label(self, own_sha256: str | None) -> str:
        return f"fisher:{own_sha256:.12}"


class GreyChips:
    """Describes a face by its pixels, for a codebook to be fitted on."""

    identity = "1"

    def load(self, device: torch.device) -> EmbeddingNetwork:
        from facenamer.faces.embedders.fisher import grey_chips

        return grey_chips()

    def label(self, own_sha256: str | None) -> str:
        return "pixels"
