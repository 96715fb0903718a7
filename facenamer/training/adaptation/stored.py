"""The tuned embedder of a run: a safetensors file beside its model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from facenamer.errors import InputError
from facenamer.settings.stages import PhotoSettings
from facenamer.support.tensor_files import read_tensors, write_tensors
from facenamer.training.adaptation.labels import tuned_label
from facenamer.training.adaptation.networks import TunedNetwork, load_backbone

TUNED_VERSION = 1


@dataclass(frozen=True, eq=False)
class TunedEmbedder:
    base: str  # the label of the embedder that it started from
    weights: dict[str, Tensor]  # of a TunedNetwork, on the CPU

    @property
    def label(self) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.weights):
            digest.update(self.weights[name].numpy().tobytes())
        return tuned_label(self.base, digest.hexdigest()[:12])

    def network(self, settings: PhotoSettings) -> TunedNetwork:
        """The file holds only numbers: the layers are those of the embedder that the settings name."""
        has_body = any(name.startswith("body.") for name in self.weights)
        backbone = load_backbone(settings.part("embedder")) if has_body else None
        try:
            network = TunedNetwork(len(self.weights["head.centre"]), backbone)
            network.load_state_dict(self.weights)
        except (KeyError, RuntimeError) as error:
            raise InputError(f"{settings.model}: its tuned weights do not fit embedder={settings.embedder}") from error
        return network

    def save(self, path: Path) -> None:
        write_tensors(path, TUNED_VERSION, {"base": self.base, "weights": self.weights})

    @staticmethod
    def load(path: Path, label: str) -> "TunedEmbedder":
        """The one that a saved model with this embedder `label` was made with."""
        if not path.is_file():
            raise InputError(f"{path}: is missing; a model that was made with adapt= needs this file beside it")
        content = read_tensors(path, TUNED_VERSION, "a tuned embedder")
        try:
            tuned = TunedEmbedder(**content)
            is_the_one = tuned.label == label
        except (TypeError, AttributeError):
            is_the_one = False
        if not is_the_one:
            raise InputError(f"{path}: is damaged, or not the tuned embedder that the model beside it was made with")
        return tuned
