"""Trailers, samples, bonus films and second copies, by the names that Plex, Jellyfin and releases give them."""

import re
from pathlib import PurePosixPath

FOLDERS = re.compile(
    r"extras?|bonus( features)?|special features|featurettes?|behind the scenes|deleted scenes|interviews|scenes|shorts"
    r"|clips|other|trailers?|samples?|backdrops|plex versions"
)
STEMS = re.compile(
    r"(.*[-._] ?)?(trailer|sample)\d*|sample-.*"
    r"|.*-(behindthescenes|deleted(scene)?|featurette|interview|scene|short|clip|other|extra)"
)


def in_extras_folder(id: str) -> bool:
    """`id` is a file's stem, with its folders below the show's."""
    folders = PurePosixPath(id.casefold()).parts[:-1]
    return any(FOLDERS.fullmatch(re.sub(r"[._-]", " ", folder)) for folder in folders)


def looks_like_extra(id: str) -> bool:
    return in_extras_folder(id) or bool(STEMS.fullmatch(PurePosixPath(id.casefold()).name))
