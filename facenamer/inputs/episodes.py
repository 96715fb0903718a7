"""Finding a show's episodes, and the files that belong to each, in folders as media libraries keep them."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.inputs.extras import in_extras_folder, looks_like_extra
from facenamer.run.folders import is_run_folder
from facenamer.support.wording import first_few

log = logging.getLogger(__name__)

ENDINGS = {
    "faces": r"\.faces\.csv(\.gz)?",
    "descriptors": r"\.descriptors\.npy",
    "shots": r"\.shots\.csv",
    "transcript": r"\.transcript\.(txt|html?)|\.fountain",
    "subtitles": r"\.(srt|vtt|ass|ssa|sbv|ttml2?|dfxp|itt|xml|smi|sami|scc|mcc|stl|sub|idx|sup|mks|cap|pac|890|usf)",
    "video": r"\.(mkv|mp4|m4v|mov|avi|webm|m2ts|mts|ts|mpe?g|vob|wmv|flv|ogv|mxf|3gp|dv|divx|asf|y4m)",
}
EPISODE_CODE = re.compile(r"(?<![a-z0-9])(?:s(\d{1,4})[ ._-]?e(\d{1,3})|(\d{1,2})x(\d{2,3}))(?!\d)", re.IGNORECASE)
LAST_OF_SEVERAL = re.compile(r"(?<=\d)(?:[ ._&+-]?e|-|-?x)(\d{1,3})(?![a-df-wyz0-9])", re.IGNORECASE)  # S01E01-E02
SEASON_FOLDER = re.compile(
    r"(?<![a-z])(season|series|staffel|saison|temporada|stagione|seizoen|dis[ck]|s)[ ._-]*\d+|^(specials|extras|\d+)$",
    re.IGNORECASE,
)
MOST_IN_ONE_VIDEO = 4  # episodes
SUBTITLE_FOLDERS = ("subs", "subtitles")
FOOTAGE_KINDS = ("video", "faces")  # a file of these makes an episode
TEXT_KINDS = ("subtitles", "transcript")
FilesByKind = dict[str, list[Path]]


class FileName(NamedTuple):
    stem: str  # as in "ep.en"
    kind: str  # a key of ENDINGS; empty for a file that is none of ours


class _File(NamedTuple):
    path: Path
    id: str  # its stem, with its folders below the show's
    kind: str

    @classmethod
    def of(cls, path: Path, root: Path) -> "_File":
        stem, kind = split_name(path)
        return cls(path, unicodedata.normalize("NFC", (path.parent.relative_to(root) / stem).as_posix()), kind)


def split_name(path: Path) -> FileName:
    for kind, ending in ENDINGS.items():
        if match := re.fullmatch(f"(.+?)(?:{ending})", path.name, re.IGNORECASE | re.DOTALL):
            return FileName(unicodedata.normalize("NFC", match[1]), kind)
    return FileName(path.stem, "")


def episode_code(text: str) -> tuple[int, ...] | None:
    """(season, episode) from the last S01E02 or 1x02 in the text."""
    codes = EPISODE_CODE.findall(text)
    return tuple(int(part) for part in codes[-1] if part) if codes else None


def episode_codes(text: str) -> list[tuple[int, ...]]:
    """Every episode that a video holds: two for S01E01E02, S01E01-02 and 1x01-02."""
    if not (first := episode_code(text)):
        return []
    *_, mark = EPISODE_CODE.finditer(text)
    season, number = first
    last = LAST_OF_SEVERAL.match(text, mark.end())
    count = int(last[1]) - number + 1 if last else 1
    return [(season, number + step) for step in range(count if 1 <= count <= MOST_IN_ONE_VIDEO else 1)]


def find_episodes(path: Path) -> list[EpisodeFiles]:
    """The episodes of a show's folder, or the one episode of a file, in order of id."""
    path = Path(path).absolute()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    root = path if path.is_dir() else path.parent
    files = [_File.of(file, root) for file in _walk(root, whole=path.is_dir()) if not _is_other_xml(file)]
    if path.is_file():
        given = _File.of(path, root)
        if given.kind not in (*FOOTAGE_KINDS, ""):
            raise InputError(f"{path}: not a video; give the video, or the folder that holds it")
        others = [file for file in files if (file.id, file.kind) != (given.id, given.kind)]
        episodes = _gather([*others, given._replace(kind=given.kind or "video")], say_strays=False)
        return [_choose(given.id, episodes[given.id])]
    episodes = _gather(_without_extras(files), say_strays=True)
    if not episodes:
        raise InputError(f"{path}: holds no video and no imported tracks (NAME.faces.csv)")
    return [_choose(id, episodes[id]) for id in sorted(episodes)]


def find_files(path: Path, *kinds: str) -> list[Path]:
    """Every file of these kinds below a folder, extras too, or the one file that is given."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    path = path.absolute()
    return [file for file in _walk(path, whole=True) if split_name(file).kind in kinds] if path.is_dir() else [path]


def find_beside(path: Path, name: str) -> Path | None:
    """The show's `cast.txt` or `cast` folder: in its folder or, from a season's folder, one above."""
    folder = path.resolve() if path.is_dir() else path.absolute().parent
    for place in [folder, folder.parent] if SEASON_FOLDER.search(folder.name) else [folder]:
        for entry in sorted(place.iterdir()):
            if entry.name.lower() == name:
                return entry
    return None


def _is_other_xml(path: Path) -> bool:
    """TTML subtitles share their ending with the notes of media libraries."""
    if path.suffix.lower() != ".xml":
        return False
    with suppress(OSError), path.open("rb") as file:
        return not re.search(rb"<(\w+:)?tt\s", file.read(4096).replace(b"\0", b""))
    return True


def _walk(root: Path, whole: bool) -> Iterator[Path]:
    """Files below `root`. Unless `whole`, only its own and those in its folder of subtitles."""
    seen = set()
    for folder, subfolders, names in os.walk(root, onerror=_say_unreadable, followlinks=True):
        here = Path(folder)
        seen.add(here.resolve())
        subfolders[:] = sorted(
            name
            for name in subfolders
            if (whole or here != root or name.lower() in SUBTITLE_FOLDERS)
            and not name.startswith((".", "@"))
            and not is_run_folder(here / name)
            and (here / name).resolve() not in seen
        )
        yield from (here / name for name in sorted(names) if not name.startswith("."))


def _say_unreadable(error: OSError) -> None:
    log.warning("%s: passed over (%s)", error.filename, error.strerror)


def _without_extras(files: list[_File]) -> list[_File]:
    """A video that is named like an extra stays if it has an episode code of its own, or if all are named so."""
    videos = {file.id for file in files if file.kind in FOOTAGE_KINDS}
    suspects = set(filter(looks_like_extra, videos))
    main_codes = {None, *(code for id in videos - suspects for code in episode_codes(id))}
    extras = {id for id in suspects if episode_code(id) in main_codes}
    if not extras or suspects == videos:
        return files
    log.info("%s: passed over as extras; to name one, give it by itself", first_few(sorted(extras), 1))
    kept = videos - extras

    def is_of_extra(id: str) -> bool:
        owner = max((video for video in videos if f"{id}.".startswith(f"{video}.")), key=len, default=None)
        return owner not in kept and (owner is not None or in_extras_folder(id))

    return [file for file in files if not is_of_extra(file.id)]


def _gather(files: list[_File], say_strays: bool) -> dict[str, FilesByKind]:
    episodes: dict[str, FilesByKind] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if file.kind in FOOTAGE_KINDS:
            episodes[file.id][file.kind].append(file.path)
    by_stem = {id.casefold(): id for id in episodes}
    by_code = defaultdict(list)
    for id in episodes:
        for code in episode_codes(id):
            by_code[code].append(id)

    def owner(id: str, kind: str) -> str | None:
        # A language or a flag may follow the stem: ep.en.sdh.srt, ep_eng.srt.
        for end in [len(id), *(mark.start() for mark in reversed(list(re.finditer(r"[._-](?=\D)| (?=[-(\[])", id))))]:
            if id[:end].casefold() in by_stem:
                return by_stem[id[:end].casefold()]
        code = episode_code(id) if kind in TEXT_KINDS else None
        if code:
            return by_code[code][0] if len(by_code[code]) == 1 else None
        return _owner_by_folder(id, by_stem) if kind == "subtitles" else None

    strays: FilesByKind = defaultdict(list)
    for file in files:
        if file.kind not in (*FOOTAGE_KINDS, ""):
            home = owner(file.id, file.kind)
            (episodes[home] if home else strays)[file.kind].append(file.path)
    if say_strays:
        _place_strays(list(episodes.values()), strays)
    return episodes


def _owner_by_folder(id: str, by_stem: dict[str, str]) -> str | None:
    """For Subs/NAME/2_English.srt and Subs/NAME.srt the video NAME, and for Subs/2_English.srt a lone film."""
    parts = id.casefold().split("/")
    depth = next((depth for depth, part in enumerate(parts[:-1]) if part in SUBTITLE_FOLDERS), None)
    if depth is None:
        return None
    beside = {stem.split("/")[-1]: owner for stem, owner in by_stem.items() if stem.split("/")[:-1] == parts[:depth]}
    named = [stem for stem in beside if f"{parts[depth + 1]}.".startswith(f"{stem}.")]
    if named or len(beside) == 1:
        return beside[max(named or beside, key=len)]
    return None


def _place_strays(episodes: list[FilesByKind], strays: FilesByKind) -> None:
    """Loose subtitles, or one loose transcript, beside a lone video are its own. Others are named, and not used."""
    for kind, loose in strays.items():
        is_alone = len(episodes) == 1 and not episodes[0][kind] and (len(loose) == 1 or kind == "subtitles")
        if kind in TEXT_KINDS and is_alone and not any(episode_code(file.name) for file in loose):
            episodes[0][kind] = loose
            log.info("%s: taken as the %s of the only video", ", ".join(file.name for file in loose), kind)
        elif episodes:
            names = first_few([file.name for file in loose], 1)
            log.warning("%s: not used, because no episode has that stem or S01E02 code", names)


def _choose(id: str, found: FilesByKind) -> EpisodeFiles:
    def one(kind: str) -> Path | None:
        best = max(found[kind], key=lambda file: file.stat().st_size if file.exists() else -1, default=None)
        if best and len(found[kind]) > 1:
            log.warning("%s: has %d %s files; taking the largest, %s", id, len(found[kind]), kind, best.name)
        return best

    single = {kind: one(kind) for kind in ENDINGS if kind != "subtitles"}
    return EpisodeFiles(id, subtitles=tuple(found["subtitles"]), **single)
