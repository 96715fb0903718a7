"""`method=em`: names and faces aligned by expectation maximisation, under a transcript's weak supervision."""

from facenamer.naming.em.namer import name_tracks

__all__ = ["name_tracks"]
