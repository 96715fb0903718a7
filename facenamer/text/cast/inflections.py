"""A name inside a longer word: d'Anne, Ahmet'in, Annas Auto, Piotrze, Ивана."""

import re
from collections.abc import Collection

from facenamer.text.vocabulary import first_names
from facenamer.text.words import fold

_NOMINATIVE = re.compile(r"[aeiouyаеиоыюяαεηιουω][sσ]?$|[ьй]$")
_FLEETING_E = re.compile(r"[eе](?=[kclклц]$)")  # Marek and Marku, Павел and Павла


def beside_apostrophe(word: str, names: Collection[str]) -> str | None:
    """The folded name to which an apostrophe ties a word or an ending in small letters."""
    pieces = re.split("['’]", word)
    capitalised = [piece for piece in pieces if not piece.islower()]
    is_tied = len(pieces) > 1 and len(capitalised) == 1
    return fold(capitalised[0]) if is_tied and fold(capitalised[0]) in names else None


def without_ending(word: str, names: Collection[str], endings: re.Pattern[str]) -> str | None:
    """The one name that a folded word is a case of. Julia is no case of Julius."""
    if word in first_names():
        return None
    meant = [name for name in names if name[0] == word[0] and _is_case_of(word, name, endings)]
    return meant[0] if len(meant) == 1 else None


def _is_case_of(word: str, name: str, endings: re.Pattern[str]) -> bool:
    stems = [name]
    if endings.fullmatch(""):  # the nominative has an ending of its own
        stems += [_NOMINATIVE.sub("", name), _FLEETING_E.sub("", name)]
    return any(
        word.startswith(stem) and len(word) < 2 * len(stem) and len(word) > 2 and endings.fullmatch(word[len(stem) :])
        for stem in stems
    )
