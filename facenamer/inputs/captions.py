"""A folder of photos, each with its caption in a text file of the same stem, as a show of one-frame episodes."""

import logging
import unicodedata
from pathlib import Path

from facenamer.episode import Episode, Show
from facenamer.errors import InputError
from facenamer.inputs.episodes import find_beside
from facenamer.progress import progress
from facenamer.script import Character, Direction, Line, Script
from facenamer.settings.stages import LoadingSettings
from facenamer.support.photo_folder import find_photos

log = logging.getLogger(__name__)

MAX_CAPTION_BYTES = 20_000


def is_photo_folder(path: Path) -> bool:
    """Whether some image in the folder has a caption."""
    return path.is_dir() and any(photo.caption for photo in find_photos(path).values())


def read_captions(
    folder: Path, captions: dict[str, str], settings: LoadingSettings
) -> tuple[tuple[Character, ...], dict[str, Script]]:
    """The cast, and each caption as a stage direction: it describes the picture, and nobody says it."""
    from facenamer.text import find_mentions, read_cast
    from facenamer.text.cast.captions import find_people

    cast_file = find_beside(folder, "cast.txt")
    cast = (read_cast(cast_file) if cast_file else ()) or find_people(list(captions.values()), settings)
    lines = [Line(0.0, 0.0, text) for text in captions.values()]
    names: list[dict[str, None]] = [{} for _ in lines]
    for mention in find_mentions(lines, cast, settings.model_copy(update={"mention_rules": "context"})):
        names[mention.line][mention.name] = None
    return cast, {
        id: Script(directions=(Direction(0.0, 0.0, text, tuple(named)),))
        for (id, text), named in zip(captions.items(), names, strict=True)
    }


def load_captioned_photos(path: Path, settings: LoadingSettings, problems: dict[str, str]) -> Show:
    """A file that cannot be read costs its own photo or caption. It is put in `problems` by id."""
    from facenamer.extraction import describe_photos, pin_embedder
    from facenamer.text.limits import read_limited
    from facenamer.text.words import tidy

    photos = find_photos(path)
    captions = {}
    for id, photo in photos.items():
        try:
            if photo.caption:
                captions[id] = tidy(unicodedata.normalize("NFC", read_limited(photo.caption, MAX_CAPTION_BYTES)))
        except InputError as error:
            problems[id] = str(error)
    if bare := sum(not photo.caption for photo in photos.values()):
        log.info("%d of %d photos have no caption, so only their faces can give names", bare, len(photos))
    cast, scripts = read_captions(path, captions, settings)

    settings = pin_embedder([], settings)
    episodes = []
    with progress("Finding faces", len(photos), "photo") as advance:
        for id, photo in photos.items():
            try:
                episodes.append(Episode(id, describe_photos([photo.image], settings)[0], scripts.get(id, Script())))
            except InputError as error:
                problems[id] = str(error)
            advance(1)
    if not episodes:
        raise InputError(next(iter(problems.values()), f"{path}: holds no photo"))
    return Show(tuple(episodes), cast)
