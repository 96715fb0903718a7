"""The plainest embedder: the mean colour of each cell of a grid over the face."""

from dataclasses import dataclass

import torch

from facenamer.faces.protocols import EmbeddingNetwork

SIZE = 112
LANDMARKS = [(38, 52), (74, 52), (56, 72), (42, 92), (71, 92)]  # where the eyes, nose and mouth corners belong


@dataclass(frozen=True)
class MeanColours:
    cells: int = 4

    def load(self, device: torch.device) -> EmbeddingNetwork:
        return EmbeddingNetwork(SIZE, LANDMARKS, self.embed)

    def embed(self, chips: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.adaptive_avg_pool2d(chips / 255, self.cells).flatten(1)
