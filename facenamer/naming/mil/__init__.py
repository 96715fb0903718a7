"""`method=mil`: naming by multiple-instance learning from subtitles (Haurilet et al. 2016)."""

from facenamer.naming.mil.bags import Bags
from facenamer.naming.mil.losses import (
    NSK,
    LinearMil,
    Loss,
    MiSvm,
    OneVsAllMil,
    SislSvm,
    SparseMil,
    SparseTransductiveMil,
)
from facenamer.naming.mil.namer import name_tracks

__all__ = [
    "NSK",
    "Bags",
    "LinearMil",
    "Loss",
    "MiSvm",
    "OneVsAllMil",
    "SislSvm",
    "SparseMil",
    "SparseTransductiveMil",
    "name_tracks",
]
