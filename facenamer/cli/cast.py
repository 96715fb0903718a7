"""Print the characters found in a show's text, as a cast.txt to edit."""

import logging
from pathlib import Path

from facenamer.cli.arguments import one_word, settings_from, split_arguments
from facenamer.errors import InputError
from facenamer.support.wording import printable


def run(arguments: list[str]) -> int:
    from facenamer.inputs.episodes import find_beside, find_episodes
    from facenamer.text import format_cast, read_show_text

    words, keys = split_arguments(arguments)
    path = Path(one_word(words, "a video or a show's folder"))
    settings = settings_from(keys)
    text = read_show_text(find_episodes(path), find_beside(path, "cast.txt"), settings)
    for problem in text.problems.values():
        logging.getLogger(__name__).warning("%s", problem)
    if not text.cast:
        has_lines = any(script.lines for script in text.scripts.values())
        raise InputError(f"{path}: no characters found" + ("" if has_lines else ", since no subtitles could be read"))
    for row in format_cast(text.cast).splitlines():
        print(printable(row))
    return 1 if text.problems else 0
