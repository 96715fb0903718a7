"""The people that captions name, found by a named-entity model, with the forms of each name joined."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from facenamer.script import Character
from facenamer.settings.text import TextSettings
from facenamer.text.cast.entities import Snippet, judge
from facenamer.text.cast.listing import character_of
from facenamer.text.cast.names import RESERVED
from facenamer.text.lexicon import PARTICLES, TITLES
from facenamer.text.limits import MAX_CAST
from facenamer.text.sentences import CLITIC, Words
from facenamer.text.words import folded_words

CONTEXT_CHARACTERS = 80  # on each side of a word, for the model
INSIDE_NAMES = PARTICLES - {"and", "of", "the"}

Span = tuple[int, int]  # characters


def _capitalised_runs(caption: str) -> Iterator[list[Span]]:
    """The capitalised words of each unbroken run of them. A particle (van, de) or a hyphen does not break one."""
    words = Words.of(caption)
    run = list[Span]()
    end = 0
    for index, word in enumerate(words.raw):
        start = caption.index(word, end)
        end = start + len(word)
        is_joined = (words.joined(index) or words.gaps[index] == "-") and not CLITIC.search(words.raw[index - 1])
        if run and not (is_joined and (word[0].isupper() or word in INSIDE_NAMES)):
            yield run
            run = []
        if word[0].isupper() and words.folded[index] not in TITLES:
            run.append((start, start + len(CLITIC.sub("", word))))
    if run:
        yield run


def _join_forms(forms: Counter[str]) -> tuple[Character, ...]:
    """Full names with the same first and last word are one person. A lone word of a full name is no other."""
    by_ends: dict[tuple[str, ...], list[str]] = defaultdict(list)
    in_full_names = {word for words in map(folded_words, forms) if len(words) > 1 for word in words}
    for form, _ in forms.most_common():
        words = folded_words(form)
        if len(words) > 1 or (words and words[0] not in in_full_names and words[0] not in RESERVED):
            by_ends[words[0], words[-1]].append(form)
    return tuple(map(character_of, by_ends.values()))[:MAX_CAST]


def find_people(captions: Sequence[str], settings: TextSettings) -> tuple[Character, ...]:
    """The most named come first."""
    runs = [(caption, run) for caption in captions for run in _capitalised_runs(caption)]
    snippets = [
        Snippet(caption[first : end + CONTEXT_CHARACTERS], start - first)
        for caption, run in runs
        for start, end in run
        for first in [caption.rfind(" ", 0, max(start - CONTEXT_CHARACTERS, 0)) + 1]
    ]
    verdicts = iter(judge(snippets, settings))
    forms = Counter[str]()
    for caption, run in runs:
        for is_person, group in groupby(run, lambda _: next(verdicts).person >= 0.5):
            spans = list(group)
            if is_person:
                forms[caption[spans[0][0] : spans[-1][1]]] += 1
    return _join_forms(forms)
