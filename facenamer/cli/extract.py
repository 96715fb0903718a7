"""Find, track and describe faces, fill the cache, and write the tracks unnamed. No text is read.

Usual keys: output=DIR  cache=DIR  preset=fast|balanced|thorough  embedder=NAME  workers=N  cluster=ray|slurm
"""


def run(arguments: list[str]) -> int:
    from facenamer.cli.shows import run_shows
    from facenamer.pipeline import extract_job

    return run_shows(arguments, extract_job)
