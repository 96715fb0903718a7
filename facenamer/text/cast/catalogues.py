"""Cast lists with the surname first, as in a catalogue: `Lee, Ann`.

Read as a name and its other form, such a line names the right face too. But relatives would become one character.
"""

from collections import defaultdict
from collections.abc import Sequence

from facenamer.text.cast.spelling import nicknames_of
from facenamer.text.lexicon import PARTICLES, TITLES
from facenamer.text.vocabulary import first_names
from facenamer.text.words import folded_words


def is_catalogue(lines: Sequence[list[str]]) -> bool:
    """Whether some lines are relatives', and the first names stand second. Each line is a list of forms."""
    pairs = [(_names(forms[0])[0], _names(forms[1])[0]) for forms in lines if _may_be_inverted(forms)]
    families = defaultdict(set)
    for surname, given in pairs:
        families[surname].add(given)
    if all(len(given_names) == 1 for given_names in families.values()):
        return False  # before the first names are loaded, which takes a while
    known = first_names()
    are_first_names_second = sum((given in known) - (surname in known) for surname, given in pairs) > 0
    for surname, given_names in families.items():
        people = given_names.difference(*map(nicknames_of, {surname, *given_names}))
        if len(people) > 1 and (are_first_names_second or all(name in known for name in people)):
            return True
    return False


def first_name_first(forms: list[str]) -> list[str]:
    """Of one line of a catalogue."""
    return [f"{forms[1]} {forms[0]}", *forms[2:]] if _may_be_inverted(forms) else forms


def _may_be_inverted(forms: list[str]) -> bool:
    if len(forms) < 2:
        return False
    surname = _names(forms[0])
    given = _names(forms[1])
    return len(surname) == 1 and bool(given) and surname[0] not in given


def _names(form: str) -> list[str]:
    """Folded, without titles and particles. A double name with a hyphen counts once."""
    words = (word for part in form.split() for word in folded_words(part)[:1])
    return [word for word in words if word not in TITLES and word not in PARTICLES]
