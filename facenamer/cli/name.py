"""Name the faces of a video, or of one show's folder. Several paths are several shows.

Usual keys: output=DIR  method=dialogue|em|mil|exemplar  transcripts=use|ignore  language=CODE
            preset=fast|balanced|thorough  device=auto|cpu|cuda|mps  model=RUN  labels=FILE  min_confidence=0.8
`facenamer keys` lists them all. With -m, comma-separated values are swept, and job n writes to output/n.
"""


def run(arguments: list[str]) -> int:
    from facenamer.cli.shows import run_shows
    from facenamer.pipeline import name_job

    return run_shows(arguments, name_job)
