"""What an evaluation gives."""

from dataclasses import dataclass, field
from typing import Any

from facenamer.evaluation.metrics import RefusalCurve
from facenamer.footage import Ints, describe_columns

Rows = list[dict[str, Any]]
HEADLINES = ("accuracy", "mention_accuracy", "speaker_accuracy")


@dataclass(frozen=True, eq=False)
class Confusion:
    names: tuple[str, ...]
    count: Ints  # [true name, given name]

    __repr__ = describe_columns


@dataclass(frozen=True, eq=False)
class Evaluation:
    figures: dict[str, float] = field(default_factory=dict)
    tables: dict[str, Rows] = field(default_factory=dict, repr=False)
    curve: RefusalCurve | None = field(default=None, repr=False)
    confusion: Confusion | None = field(default=None, repr=False)

    def __or__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(
            figures=self.figures | other.figures,
            tables=self.tables | other.tables,
            curve=self.curve or other.curve,
            confusion=self.confusion or other.confusion,
        )

    @property
    def headline(self) -> str:
        """The name of the figure that ranks runs."""
        return next(name for name in HEADLINES if name in self.figures)
