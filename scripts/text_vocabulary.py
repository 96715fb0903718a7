"""The everyday words of a corpus."""

from collections import Counter
from collections.abc import Sequence

from facenamer.text.grammar import ENGLISH
from facenamer.text.linear import fitted
from facenamer.text.sentences import Words
from facenamer.text.vocabulary import first_names
from facenamer.text.words import folded_words, word_set
from scripts.text_corpus import Episode

_LEAST_EPISODES = 3
_LEAST_USES = 4
_NOUN_SHARE = 0.4  # of uses that have a determiner among the two words before
_VERB_SHARE = 0.3  # of uses that follow one of these:
_BEFORE_VERBS = word_set("to will can can't could would should must don't didn't won't I'll we'll gonna let's")


def everyday_words(episodes: Sequence[Episode]) -> dict[str, list[str]]:
    """Those of several episodes that have no capital of their own. An episode's cast is left out of its counts."""
    episodes_with = Counter[str]()
    lower = Counter[str]()
    proper = Counter[str]()
    determined = Counter[str]()
    infinitive = Counter[str]()
    for episode in episodes:
        names = {word for character in episode.cast for word in folded_words(character.name)}
        names = {word for word in names if word not in ENGLISH.determiners} | {name + "s" for name in names}
        is_clean = episode.is_clean
        seen = set()
        for line in episode.lines:
            words = Words.of(line.text)
            for index, word in enumerate(words.folded):
                if word.isalpha() and word not in names:
                    seen.add(word)
                    proper[word] += words.is_proper(index) and not words.raw[index].startswith(("I'", "I’"))
                    if words.raw[index].islower() and (is_clean or word not in first_names()):
                        lower[word] += 1
                        determined[word] += not ENGLISH.determiners.isdisjoint(words.folded[:index][-2:])
                        infinitive[word] += words.before(index) in _BEFORE_VERBS
        episodes_with.update(seen)

    def is_everyday(word: str) -> bool:
        is_interjection = (
            not proper[word] and not lower[word] and word not in first_names()
        )  # it only ever opens a sentence
        return episodes_with[word] >= _LEAST_EPISODES and (lower[word] > 2 * proper[word] or is_interjection)

    everyday = sorted(filter(is_everyday, episodes_with))
    nouns = [word for word in everyday if determined[word] > _NOUN_SHARE * lower[word]]
    verbs = [word for word in everyday if infinitive[word] > _VERB_SHARE * lower[word] and word not in nouns]
    return {"nouns": nouns, "others": sorted(set(everyday) - set(nouns)), "verbs": verbs}


def frequent_words(episodes: Sequence[Episode]) -> frozenset[str]:
    """The everyday words that every show uses often: the only ones that may be features."""
    shows = {episode.show: Counter[str]() for episode in episodes}
    for episode in episodes:
        shows[episode.show].update(folded_words(" ".join(line.text for line in episode.lines)))
    everyday = {word for words in fitted("words").values() for word in words}
    return frozenset(word for word in everyday if all(counts[word] >= _LEAST_USES for counts in shows.values()))
