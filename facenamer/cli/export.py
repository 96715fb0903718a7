"""Write a run to RUN/exports/ in another tool's format. Several formats may be given, with commas.

format=json|parquet|probabilities   the names as data
format=eaf|cvat|mot|otio            for ELAN, CVAT, tracking tools and video editors
format=srt|vtt                      subtitles with speakers
format=video|faces                  names burnt into the video; crops in a folder for each name
format=tracks|truth                 the import format; reviewed names for evaluate.py
fps=25                              the frame rate, for imported tracks
"""

from facenamer.cli.arguments import one_word, split_arguments
from facenamer.errors import InputError
from facenamer.export import FORMATS, check_format, export_run


def run(arguments: list[str]) -> int:
    from facenamer.pipeline import open_run

    words, keys = split_arguments(arguments, valid=("format", "fps"))
    if "format" not in keys:
        raise InputError(f"format= is missing; choose from {', '.join(FORMATS)}")
    formats = keys["format"].lower().split(",")
    for format in formats:
        check_format(format)
    try:
        fps = float(keys["fps"]) if "fps" in keys else None
    except ValueError:
        raise InputError(f"fps={keys['fps']}: should be a number, such as 25 or 23.976") from None
    opened = open_run(one_word(words, "one run's folder"))
    for format in formats:
        print(*export_run(opened, format, fps=fps), sep="\n")
    return 0
