"""Noticing a folder that plainly holds more than one show."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.inputs.episodes import EPISODE_CODE, SEASON_FOLDER, episode_code, find_beside

FILM_YEAR = re.compile(r"\((19|20)\d\d\)")


def refuse_mixed_shows(folder: Path, episodes: Sequence[EpisodeFiles]) -> None:
    """Pooling two shows would give one's names to the other's faces."""
    if folder.is_dir() and (shows := _by_title(episodes) or _by_subfolder(folder, episodes)):
        raise InputError(
            f"{folder}: seems to hold several shows ({shows[0]}; {shows[1]}). "
            f"Give each a folder and run `facenamer name {folder}/*`, or add one_show=true"
        )


def _by_title(episodes: Sequence[EpisodeFiles]) -> tuple[str, str] | None:
    """Two titles, from before an episode's code or a film's year, of which neither holds the other."""
    titles: dict[str, str] = {}
    for episode in episodes:
        stem = PurePosixPath(episode.id).name
        if mark := EPISODE_CODE.search(stem) or FILM_YEAR.search(stem):
            title = re.sub(r"\[.*?\]|\(.*?\)", "", stem[: mark.start()]).strip(" ._-")
            titles["".join(re.findall(r"[^\W\d_]", title.casefold()))] = title
    return next(((titles[a], titles[b]) for a in titles for b in titles if a not in b and b not in a), None)


def _by_subfolder(folder: Path, episodes: Sequence[EpisodeFiles]) -> tuple[str, str] | None:
    """Two subfolders that each have a cast list or season folders, or that both hold one episode code."""
    shows: set[str] = set()
    holder: dict[tuple[int, ...], str] = {}
    for episode in episodes:
        top, *below = PurePosixPath(episode.id).parts
        if not below or SEASON_FOLDER.search(top):
            continue
        has_seasons = len(below) > 1 and SEASON_FOLDER.search(below[0])
        if has_seasons or ((folder / top).is_dir() and find_beside(folder / top, "cast.txt")):
            shows.add(top)
        if (code := episode_code(episode.id)) and holder.setdefault(code, top) != top:
            shows |= {top, holder[code]}
    return (min(shows), max(shows)) if len(shows) > 1 else None
