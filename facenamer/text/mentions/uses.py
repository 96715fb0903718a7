"""A name in its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from facenamer.text.lexicon import TITLES
from facenamer.text.mentions.passages import Passage, Side
from facenamer.text.mentions.spotting import Spot
from facenamer.text.words import ending_mark


class Use(NamedTuple):
    """Names in a list share their sides."""

    passage: Passage
    spot: Spot
    left: Side
    right: Side
    listed_with: int  # other names

    @property
    def is_alone(self) -> bool:
        return not (self.left.words or self.right.words or self.spot.has_clitic or self.listed_with)

    @property
    def is_set_apart(self) -> bool:
        ends = ((not side.words or side.pause) for side in (self.left, self.right))
        return all(ends) and not self.spot.has_clitic

    @property
    def shape(self) -> str:
        """Whether it is a "full" name, a "titled" one or a "single" one. A hyphen makes no second name."""
        start, stop = self.spot.start, self.spot.stop
        names = sum(word not in TITLES for word in self.spot.form)
        if names - self.passage.words.gaps[start + 1 : stop].count("-") > 1:
            return "full"
        return "titled" if names < len(self.spot.form) > 1 else "single"

    @property
    def has_age(self) -> bool:
        """As in "Ann Lee, 24", where somebody's particulars are read out."""
        after = self.right.words[0] if self.right.words and "," in self.right.pause else ""
        return self.shape == "full" and (after.isdigit() or after in ("age", "aged", "born"))

    @property
    def mark(self) -> str:
        """The kind of mark after it."""
        return ending_mark(self.passage.words.gaps[self.spot.stop])

    @property
    def is_quoted(self) -> bool:
        return self._is_word_quoted(self.spot.start)

    @property
    def is_in_quoted_speech(self) -> bool:
        """The quotation opens before the name, unlike that in `I'm "Ann"`."""
        return self.is_quoted and self._is_word_quoted(self.spot.start - 1)

    def _is_word_quoted(self, word: int) -> bool:
        marks_before = "".join(self.passage.words.gaps[: word + 1])
        return sum(map(marks_before.count, '"“”„«»')) % 2 == 1

    @property
    def template(self) -> str:
        """Which of "i_am" and "you_are" the words before it say, if either."""
        grammar = self.passage.text.grammar
        phrase = " ".join(self.left.words[-6:])
        if self.spot.has_clitic or ("," in self.left.pause and not phrase.endswith(" me")):
            return ""
        if grammar.introduces_self.search(phrase):
            return "i_am"
        return "you_are" if grammar.identifies_you.search(phrase) else ""


def uses_of(passages: Sequence[Passage]) -> list[Use]:
    return [
        Use(passage, spot, passage.left_of(group[0].start), passage.right_of(group[-1].stop), len(group) - 1)
        for passage in passages
        for group in passage.enumerations()
        for spot in group
    ]
