"""Who is seen and heard when: searches, scenes, totals and the network of a run."""

from facenamer.appearances.search import Query, find_lines, find_together
from facenamer.appearances.spans import screen_time

__all__ = ["Query", "find_lines", "find_together", "screen_time"]
