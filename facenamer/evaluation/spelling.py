"""Which of the truth's names each of a run's names means.

A run that found its own cast may say "Dr. Cooper" where the truth says "Sheldon". These rules are kept apart from those
that read the dialogue, so that a change there cannot move the measure.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.evaluation.truth import Texts
from facenamer.labels import first_forms
from facenamer.script import UNKNOWN, Character

log = logging.getLogger(__name__)

FORMS_OF_ADDRESS = {"mr.", "mrs.", "ms.", "dr.", "ser", "lord", "lady", "captain", "detective"}
NOT_NAMES = FORMS_OF_ADDRESS | {"king", "queen", "prince", "the", "of"}


class Spellings:
    """Turns the names that a run gives into those of `true_names` [row], with the help of the `listed` cast."""

    def __init__(self, show: Show, true_names: Texts, listed: Sequence[Character] = (), warn: bool = True) -> None:
        self._meaning = _meanings(show, Counter(true_names), listed)
        strangers = sorted(set(true_names) - {*self.as_in_truth(show.names), NOT_A_FACE})
        if strangers and warn:
            log.warning("Not in the run's cast, so never right: %s", ", ".join(strangers[:10]))

    def as_in_truth(self, given: Iterable[str]) -> Texts:
        """No name becomes `unknown`. A name that means nobody of the truth stays as it is."""
        given = list(given)
        meant = {name: self._meant_by(name) for name in set(given)}
        return np.array([meant[name] for name in given], dtype=object)

    def _meant_by(self, name: str) -> str:
        words = _name_words(name)
        for form in (name.lower() or UNKNOWN, " ".join(words)):
            if form in self._meaning:
                return self._meaning[form]
        meant = {self._meaning.get(word, name) for word in words}
        return meant.pop() if len(meant) == 1 else name


def _name_words(name: str) -> list[str]:
    return [word for word in name.lower().split() if word not in NOT_NAMES]


def _meanings(show: Show, count: Counter[str], listed: Sequence[Character]) -> dict[str, str]:
    """By lower-case form. Each step overrules those before it."""
    # Truth calls a transcript's "Waitress" unknown, so to name her is neither a name found nor a mistake.
    meaning = {line.speaker.lower(): UNKNOWN for episode in show.episodes for line in episode.script.lines}

    truth_form = first_forms([*count, *(character.name for character in listed)], show)
    forms = {name: [name] for name in count if name not in (UNKNOWN, NOT_A_FACE)}
    forms |= {truth_form[character.name]: [character.name, *character.aliases] for character in listed}
    # A word that several characters share goes to the one seen most.
    rarest_first = sorted(forms, key=count.__getitem__)
    for name in rarest_first:
        meaning |= {word: name for form in forms[name] for word in _name_words(form)}
    for name in rarest_first:
        first_form, *aliases = forms[name]
        meaning |= {f"{alias} {first_form.split()[-1]}".lower(): name for alias in aliases}
    for name in rarest_first:
        meaning |= {form.lower(): name for form in forms[name]}
    return meaning | {name.lower(): name for name in (*count, UNKNOWN)}
