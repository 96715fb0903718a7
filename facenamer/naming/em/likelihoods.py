"""The likelihoods that EM can maximise. They differ in a face's discrete features, and in the cues that count."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from facenamer.naming.em.codes import Appearance, Codes, binned_codes, cluster_codes


class Likelihood(Protocol):
    @property
    def uses_cues(self) -> bool:
        """Whether picturedness and namedness (equation 10) add to a link's log odds."""

    @property
    def adapt_rounds(self) -> int:
        """How often the features are made again, on the axes that tell the names so far apart."""

    def codes(self, appearance: Appearance, /) -> Codes:
        """Every face as discrete features, which are taken to be independent given its name."""


@dataclass(frozen=True)
class Joint:
    """Equation 6. A face has one feature: its cluster."""

    cluster_threshold: float = 1.0
    uses_cues: ClassVar[bool] = False
    adapt_rounds: ClassVar[int] = 0

    def codes(self, appearance: Appearance) -> Codes:
        return cluster_codes(appearance, self.cluster_threshold)


class PicturedNamed(Joint):
    """Equation 10."""

    uses_cues = True


@dataclass(frozen=True)
class NaiveBayes:
    """Equation 11. A face has a feature for each dimension of its descriptor: the bin that it falls in."""

    bins: int = 3
    feature_weight: float | None = None
    adapt_rounds: int = 0
    uses_cues: ClassVar[bool] = False

    def codes(self, appearance: Appearance) -> Codes:
        return binned_codes(appearance, self.bins, self.feature_weight)


class NaiveBayesPicturedNamed(NaiveBayes):
    """Equation 11 with the cues of equation 10."""

    uses_cues = True
