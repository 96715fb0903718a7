"""Who a spoken name refers to: the speaker, the one spoken to, or somebody else."""

from collections.abc import Sequence
from functools import lru_cache

from facenamer.script import Character, Line, Mention
from facenamer.settings.text import TextSettings
from facenamer.text.context_rules import Passage, classify_in_context
from facenamer.text.grammar import ENGLISH, GRAMMARS, PUNCTUATION_ONLY, Grammar
from facenamer.text.languages import guess_language
from facenamer.text.names import index_of
from facenamer.text.published_rules import classify_as_published
from facenamer.text.spotting import Spotter, Words, has_reliable_case


def find_mentions(lines: Sequence[Line], cast: Sequence[Character], settings: TextSettings) -> tuple[Mention, ...]:
    """Every name of the cast in one episode's lines, in order."""
    texts = [line.text for line in lines]
    grammar = grammar_of(texts)
    spotter = spotter_for(tuple(cast), grammar)
    reliable_case = has_reliable_case(texts)
    is_punctuated = sum(text[-1:] in ".?!," for text in texts) >= 0.2 * len(texts)
    mentions: list[Mention] = []
    for row, line in enumerate(lines):
        if not spotter.may_hold_name(line.text):
            continue
        words = Words.of(line.text)
        spots = list(spotter.spots(words, reliable_case))
        if settings.mention_rules == "published":
            spots = [spot for spot in spots if not spot.is_nickname]
            references = classify_as_published(words, spots)
        else:
            passage = Passage(lines, row, words, spots, grammar, is_punctuated, mentions[-4:])
            references = classify_in_context(passage)
        for spot, reference in zip(spots, references, strict=True):
            if reference:
                characters_before = sum(map(len, words.raw[: spot.start] + words.gaps[: spot.start + 1]))
                mentions.append(Mention(row, spot.name, reference, characters_before / len(line.text)))
    return tuple(mentions)


def grammar_of(texts: Sequence[str]) -> Grammar:
    """English unless the text shows another language."""
    language = guess_language(texts)
    return GRAMMARS.get(language, PUNCTUATION_ONLY) if language else ENGLISH


@lru_cache(maxsize=4)
def spotter_for(cast: tuple[Character, ...], grammar: Grammar) -> Spotter:
    return Spotter(index_of(cast), grammar)
