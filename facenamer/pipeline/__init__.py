"""The jobs: from a path to a run's folder, and from that folder to a run again."""

from facenamer.pipeline.jobs import extract_job, load_show, name_job
from facenamer.pipeline.reopening import name_again, open_run
from facenamer.pipeline.writing import write_run

__all__ = ["extract_job", "load_show", "name_again", "name_job", "open_run", "write_run"]
