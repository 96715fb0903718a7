"""The built-in detectors. Each imports its network, and so torch, only when it is loaded."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.faces.protocols import DetectionNetwork
from facenamer.faces.weights import Pretrained, from_hub

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Mtcnn:
    found_score: float = 0.7  # a search reports the faces that score more
    kept_score: float = 0.5
    sure_score: float = 0.91

    def load(self, device: torch.device) -> DetectionNetwork:
        from facenamer.faces.detectors.mtcnn import MtcnnNetwork

        return MtcnnNetwork(device, self.found_score)


@dataclass(frozen=True)
class YuNet(Pretrained):
    name = "yunet"
    file_name = "face_detection_yunet_2023mar.onnx"
    source = "huggingface.co/opencv/face_detection_yunet"
    found_score: float = 0.7
    kept_score: float = 0.5
    sure_score: float = 0.78

    def load(self, device: torch.device) -> DetectionNetwork:
        from facenamer.faces.detectors.yunet import YuNetNetwork

        with self._reading() as path:
            return YuNetNetwork(path, device, self.found_score)

    def _published_weights(self) -> Path:
        return from_hub("opencv/face_detection_yunet", self.file_name)
