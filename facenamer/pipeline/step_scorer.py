"""Scoring a method while it iterates, by the same measures as its finished run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from facenamer.episode import Hints, Naming, Show
from facenamer.evaluation.faces import score_faces
from facenamer.evaluation.scoring import listed_cast
from facenamer.evaluation.truth import TrueFaces, read_true_faces
from facenamer.naming.corrections import NamerView, with_last_word
from facenamer.naming.steps import Figures
from facenamer.run import Run
from facenamer.script import Character
from facenamer.settings import Settings

LOGGED = ("accuracy", "paper_accuracy", "named_precision", "named_recall", "group_nmi")


@dataclass(eq=False)
class StepScorer:
    truth: Path
    show: Show  # with its hinted names
    settings: Settings
    hints: Hints

    def __call__(self, naming: Naming) -> Figures:
        """Of a namer's own answer, which is not yet checked: every name that it gives counts."""
        whole = with_last_word(NamerView(self.show, self.hints).widen(naming), self.hints)
        return self._figures(whole, self.settings.changed(min_confidence=0))

    def of_whole(self, naming: Naming) -> Figures:
        """Of what `name_show` gives."""
        return self._figures(naming, self.settings)

    def _figures(self, naming: Naming, settings: Settings) -> Figures:
        run = Run(Path(), settings, self.show, naming, self.hints)
        figures = score_faces(run, self._faces, self._listed).figures
        return {name: figures[name] for name in LOGGED if name in figures}

    @cached_property
    def _listed(self) -> Sequence[Character]:
        return listed_cast(self.settings.input)

    @cached_property
    def _faces(self) -> TrueFaces:
        return read_true_faces(self.truth, self.show)
