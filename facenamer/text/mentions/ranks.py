"""The ranks that the dialogue gives people. After "Captain Lee", a bare "Captain" can mean the cast's Ann Lee."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from facenamer.text.cast.forms import Forms
from facenamer.text.lexicon import RANKS, TITLES
from facenamer.text.mentions.spotting import Spot, Spotter
from facenamer.text.reading import EpisodeText
from facenamer.text.sentences import Words

_SPELLINGS = frozenset(spelling for spelling, title in TITLES.items() if title in RANKS)


def said_ranks(episodes: Iterable[EpisodeText], forms: Forms) -> dict[str, set[str]]:
    """By character. A name that fits several gives its rank to them all, and the faces settle it."""
    spotter = Spotter(forms)
    ranks = defaultdict(set)
    for text in episodes:
        for spot in _names_after_ranks(text, spotter):
            for name in forms.meanings(spot.form):
                ranks[name].add(spot.form[0])
    return ranks


def _names_after_ranks(text: EpisodeText, spotter: Spotter) -> Iterator[Spot]:
    for line, folded in zip(text.lines, text.folded, strict=True):
        if _SPELLINGS.isdisjoint(folded):
            continue
        words = Words.of(line.text)
        for spot in spotter.spots(words, text.casing, text.grammar):
            is_plain_word = text.casing.is_reliable and words.raw[spot.start].islower()  # "don't judge Ann"
            if len(spot.form) > 1 and spot.form[0] in RANKS and not is_plain_word:
                yield spot
