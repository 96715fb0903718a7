"""The probability that what looks like a name of the cast is one, by how the whole show uses the word."""

from collections import Counter
from collections.abc import Sequence

from facenamer.text.cast.forms import Forms
from facenamer.text.grammar import ENGLISH
from facenamer.text.lexicon import TITLES
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.spotting import Spot
from facenamer.text.mentions.uses import Use
from facenamer.text.vocabulary import common_words

_LOOSE_FORM = (0.4, 0.6, 0.8)  # by how many of its two signs it has
_RECURS = 3  # uses


class Trust:
    def __init__(self, episodes: Sequence[Sequence[Passage]], forms: Forms) -> None:
        self._forms = forms
        self._said = Counter[str]()
        self._with_own_capital = Counter[str]()
        self._named: list[set[str]] = []  # in each episode, by a form that is not loose
        for passages in episodes:
            self._named.append(set())
            for passage in passages:
                for spot in passage.spots:
                    self._said[passage.words.folded[spot.stop - 1]] += 1
                    self._with_own_capital[spot.form[-1]] += passage.words.is_proper(spot.stop - 1)
                    if not _is_loose(passage, spot):
                        self._named[-1].update(forms.meanings(spot.form))

    def of(self, use: Use, episode: int) -> float:
        return self._as_name(use) * self._as_form(use, episode)

    def _as_name(self, use: Use) -> float:
        """An everyday word that opens a sentence is a name about as often as it is one inside sentences."""
        text = use.passage.text
        word = use.passage.words.raw[use.spot.start].lower()
        is_also_word = word in text.casing.in_lower_case or (text.grammar is ENGLISH and word in common_words())
        shows_nothing = len(use.spot.form) == 1 and not use.passage.words.is_proper(use.spot.start)
        if not (is_also_word and shows_nothing and text.casing.is_reliable):
            return 1.0
        as_name = 1 + self._with_own_capital[use.spot.form[0]]
        as_word = 1 + (0 if use.is_set_apart else text.counts[word])
        return as_name / (as_name + as_word)

    def _as_form(self, use: Use, episode: int) -> float:
        """A nickname or misspelling is likelier if it recurs, and if the episode has the proper name too."""
        if not _is_loose(use.passage, use.spot):
            return 1.0
        recurs = self._said[use.passage.words.folded[use.spot.stop - 1]] >= _RECURS
        is_named = not self._named[episode].isdisjoint(self._forms.meanings(use.spot.form))
        if self._forms.is_unlisted_rank(use.spot.form):  # where a guest is not named, the rank is somebody else's
            return _LOOSE_FORM[recurs] if is_named else 0.0
        return _LOOSE_FORM[recurs + is_named]


def _is_loose(passage: Passage, spot: Spot) -> bool:
    is_respelled = len(spot.form) == 1 and not spot.has_clitic and passage.words.folded[spot.start] != spot.form[0]
    return spot.is_nickname or (is_respelled and passage.words.folded[spot.start] not in TITLES)
