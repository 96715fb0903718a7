"""Who a spoken name refers to: the speaker, the one spoken to, or somebody else."""

from collections.abc import Sequence
from functools import lru_cache

from facenamer.script import Character, Line, Mention
from facenamer.settings.text import TextSettings
from facenamer.text.cast.names import index_of
from facenamer.text.grammar import ENGLISH, GRAMMARS, PUNCTUATION_ONLY, Grammar
from facenamer.text.languages import guess_language
from facenamer.text.mentions.context_rules import classify_in_context
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.published_rules import classify_as_published
from facenamer.text.mentions.spotting import Casing, Spotter, Words


def find_mentions(lines: Sequence[Line], cast: Sequence[Character], settings: TextSettings) -> tuple[Mention, ...]:
    """Every name of the cast in one episode's lines, in order."""
    texts = [line.text for line in lines]
    grammar = grammar_of(texts)
    spotter = spotter_for(tuple(cast), grammar)
    casing = Casing.of(texts)
    is_punctuated = sum(text[-1:] in ".?!," for text in texts) >= 0.2 * len(texts)
    is_published = settings.mention_rules == "published"
    passages = []
    for row, text in enumerate(texts):
        if spotter.may_hold_name(text):
            words = Words.of(text)
            spots = [spot for spot in spotter.spots(words, casing) if not (is_published and spot.is_nickname)]
            passages.append(Passage(lines, row, words, spots, grammar, is_punctuated))
    if is_published:
        references = [each for passage in passages for each in classify_as_published(passage.words, passage.spots)]
    else:
        references = classify_in_context(passages)
    places = ((passage, spot) for passage in passages for spot in passage.spots)
    return tuple(
        Mention(passage.row, spot.name, reference, passage.words.position(spot.start))
        for (passage, spot), reference in zip(places, references, strict=True)
        if reference
    )


def grammar_of(texts: Sequence[str]) -> Grammar:
    """English unless the text shows another language."""
    language = guess_language(texts)
    return GRAMMARS.get(language, PUNCTUATION_ONLY) if language else ENGLISH


@lru_cache(maxsize=4)
def spotter_for(cast: tuple[Character, ...], grammar: Grammar) -> Spotter:
    return Spotter(index_of(cast), grammar)
