"""A finished job, its folder, and the state that lets a later command open it again."""

from facenamer.run.result import Run
from facenamer.run.state import RUN_VERSION, load_run, save_state

__all__ = ["RUN_VERSION", "Run", "load_run", "save_state"]
