"""What `model=` brings to a job."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.episode import Exemplars
from facenamer.run.folders import MODEL, TUNED, find_run
from facenamer.script import Character
from facenamer.training.adaptation.labels import is_tuned

if TYPE_CHECKING:
    from facenamer.training.adaptation.stored import TunedEmbedder


@dataclass(frozen=True)
class SavedModel:
    """The defaults are those of a job without one."""

    embedder: str | None = None  # the label of the one that new episodes are extracted with
    cast: tuple[Character, ...] = ()
    exemplars: Exemplars | None = None
    tuned: "TunedEmbedder | None" = None


def open_model(path: Path) -> SavedModel:
    """From its file, or from its run."""
    from facenamer.naming.model import load_model

    file = path if path.is_file() else find_run(path) / MODEL
    embedder, cast, exemplars = load_model(file)
    if not is_tuned(embedder):
        return SavedModel(embedder, cast, exemplars)
    from facenamer.training.adaptation.stored import TunedEmbedder

    tuned = TunedEmbedder.load(file.with_name(TUNED), embedder)
    return SavedModel(tuned.base, cast, exemplars, tuned)
