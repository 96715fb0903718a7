"""The photos of a folder, and the text files that hold their captions."""

import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")


class Photo(NamedTuple):
    image: Path
    caption: Path | None


def _stem(file: Path, folder: Path) -> str:
    return unicodedata.normalize("NFC", file.relative_to(folder).with_suffix("").as_posix())


def find_photos(folder: Path) -> dict[str, Photo]:
    """Each photo by its id: its stem below the folder, with its ending if two share a stem."""
    files = [
        file
        for file in sorted(folder.rglob("*"))
        for parts in [file.relative_to(folder).parts]
        if parts[0].lower() not in ("cast", "cast.txt") and not any(part.startswith((".", "@")) for part in parts)
    ]
    captions = {_stem(file, folder).casefold(): file for file in files if file.suffix.lower() == ".txt"}
    photos = [(_stem(file, folder), file) for file in files if file.suffix.lower() in PHOTO_ENDINGS]
    sharing = Counter(stem.casefold() for stem, _ in photos)
    found = {}
    for stem, file in photos:
        whole = stem + file.suffix
        caption = captions.get(whole.casefold()) or captions.get(stem.casefold())  # a.jpg.txt, or a.txt
        found[whole if sharing[stem.casefold()] > 1 else stem] = Photo(file, caption)
    return dict(sorted(found.items()))
