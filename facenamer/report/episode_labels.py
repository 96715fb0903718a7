"""Labels for episodes that are short enough for a tile, and titles for their headings."""

import re

from facenamer.inputs.episodes import EPISODE_CODE, episode_code

LONGEST = 8  # letters


def short_labels(ids: list[str]) -> list[str]:
    """The first of these that is short and tells all apart: the id, season and episode, a word, their order."""
    for labels in (ids, [_season_and_episode(each) for each in ids], _differing_words(ids)):
        if len(set(labels)) == len(ids) and all(0 < len(label) <= LONGEST for label in labels):
            return labels
    return [f"#{number}" for number in range(1, len(ids) + 1)]


def short_title(episode_id: str) -> str:
    """The file's name without its folders, and without the show and number that open it."""
    return EPISODE_CODE.split(episode_id.rpartition("/")[2], maxsplit=1)[-1].strip(" ._-")


def _season_and_episode(episode_id: str) -> str:
    code = episode_code(episode_id)
    return f"{code[0]}x{code[1]:02}" if code else ""


def _differing_words(ids: list[str]) -> list[str]:
    """The first word of each id after those that all share."""
    words = [re.findall(r"[^\W_]+", each) for each in ids]
    shared = next((place for place, column in enumerate(zip(*words, strict=False)) if len(set(column)) > 1), 0)
    return ["".join(each[shared : shared + 1]) for each in words]
