"""The names that a show's lines say: whom each can mean, and whether that is the speaker, the addressee or neither."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from facenamer.script import Character, Line, Mention
from facenamer.settings.text import TextSettings
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.names import Key
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.grammar import ENGLISH, grammar_of
from facenamer.text.mentions.context_rules import classify_in_context
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.published_rules import classify_as_published
from facenamer.text.mentions.sex_evidence import sex_evidence
from facenamer.text.mentions.spotting import Casing, Spotter, Words

_CLEAR_MEANING = 0.8  # what has no use for a distribution takes only forms that are this sure
_PUNCTUATED_SHARE = 0.2  # of lines that end in a mark


class MentionFinder:
    """Reads all episodes first, since the whole show tells each character's sex and how much they are spoken of."""

    def __init__(self, episodes: Sequence[Sequence[Line]], cast: Sequence[Character]) -> None:
        sexless = Forms(replace(character, female=0.5) for character in cast)
        self._spotter = Spotter(sexless)
        self._passages = [self._read(lines) for lines in episodes]
        self.sex_evidence = sex_evidence(chain.from_iterable(self._passages), sexless)
        self._forms = Forms(with_sexes(cast, self.sex_evidence))
        self._times_named = Counter(
            name
            for passage in chain.from_iterable(self._passages)
            for spot in passage.spots
            for name, probability in self._forms.meanings(spot.form).items()
            if probability >= _CLEAR_MEANING
        )

    def mentions(self, episode: int, settings: TextSettings) -> tuple[Mention, ...]:
        """In the order in which they are said."""
        is_published = settings.mention_rules == "published"
        passages = [self._named(passage, only_clear=is_published) for passage in self._passages[episode]]
        if is_published:
            references = [each for passage in passages for each in classify_as_published(passage.words, passage.spots)]
        else:
            references = classify_in_context(passages)
        places = ((passage, spot) for passage in passages for spot in passage.spots)
        return tuple(
            Mention(
                line=passage.row,
                name=spot.name,
                reference=reference,
                position=passage.words.position(spot.start),
                form=" ".join(spot.form),
                meanings=meanings if len(meanings := self._meanings(spot.form)) > 1 else (),
            )
            for (passage, spot), reference in zip(places, references, strict=True)
            if reference
        )

    def names_in(self, description: str) -> tuple[str, ...]:
        """The characters that a stage direction clearly names, in its order."""
        if not self._spotter.may_hold_name(description):
            return ()
        spots = self._spotter.spots(Words.of(description), Casing(is_reliable=True), ENGLISH)
        return tuple(dict.fromkeys(self._meanings(spot.form)[0][0] for spot in spots if self._is_clear(spot.form)))

    def _read(self, lines: Sequence[Line]) -> list[Passage]:
        texts = [line.text for line in lines]
        grammar = grammar_of(texts)
        casing = Casing.of(texts)
        is_punctuated = sum(text[-1:] in ".?!," for text in texts) >= _PUNCTUATED_SHARE * len(texts)
        passages = []
        for row, text in enumerate(texts):
            if self._spotter.may_hold_name(text):
                words = Words.of(text)
                if spots := list(self._spotter.spots(words, casing, grammar)):
                    passages.append(Passage(lines, row, words, spots, grammar, is_punctuated))
        return passages

    def _named(self, passage: Passage, only_clear: bool) -> Passage:
        """With each spot's likeliest meaning. A title of the other sex leaves it none."""
        is_kept = self._is_clear if only_clear else self._forms.meanings
        spots = [spot._replace(name=self._meanings(spot.form)[0][0]) for spot in passage.spots if is_kept(spot.form)]
        return replace(passage, spots=spots)

    def _meanings(self, form: Key) -> tuple[tuple[str, float], ...]:
        """The likeliest first, given how often each is clearly named. Ties keep the cast's order."""
        meanings = self._forms.meanings(form).items()
        return tuple(sorted(meanings, key=lambda meaning: -meaning[1] * (1 + self._times_named[meaning[0]])))

    def _is_clear(self, form: Key) -> bool:
        meanings = self._meanings(form)
        if not meanings or self._forms.is_nickname(form):
            return False
        shares = [probability * (1 + self._times_named[name]) for name, probability in meanings]
        return meanings[0][1] >= 0.5 and shares[0] >= _CLEAR_MEANING * sum(shares)


def find_mentions(lines: Sequence[Line], cast: Sequence[Character], settings: TextSettings) -> tuple[Mention, ...]:
    """Every name of the cast in one episode's lines, in order."""
    return MentionFinder([lines], cast).mentions(0, settings)
