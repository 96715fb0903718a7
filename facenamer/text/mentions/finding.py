"""The names that a show's lines say: whom each can mean, and whether that is the speaker, the addressee or neither."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from statistics import mode

from facenamer.script import Character, Line, Mention, Reference
from facenamer.settings.text import TextSettings
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.cast.spelling import Key
from facenamer.text.grammar import ENGLISH
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.published_rules import classify_as_published
from facenamer.text.mentions.ranks import said_ranks
from facenamer.text.mentions.references import reference_probabilities
from facenamer.text.mentions.sex_evidence import sex_evidence, sex_of_shared_names
from facenamer.text.mentions.spotting import Spot, Spotter
from facenamer.text.mentions.trust import Trust
from facenamer.text.mentions.uses import uses_of
from facenamer.text.reading import Casing, EpisodeText
from facenamer.text.sentences import Words
from facenamer.text.unspaced import Spacer
from facenamer.text.words import WORD

_CLEAR_MEANING = 0.8  # what has no use for a distribution takes only forms that are this sure
_SURE_SPEAKER = 0.7
_MRS = 0.5  # "Mrs. Lee" is as often the mother or wife of the cast's Lee


class MentionFinder:
    """Reads all episodes first, since the whole show tells each character's sex and how much they are spoken of."""

    def __init__(self, episodes: Sequence[EpisodeText], cast: Sequence[Character]) -> None:
        without_sexes = [replace(character, female=0.5) for character in cast]
        ranks = said_ranks(episodes, Forms(without_sexes))
        sexless = Forms(without_sexes, said_ranks=ranks)
        grammar = mode(text.grammar for text in episodes) if episodes else ENGLISH
        self._spotter = Spotter(sexless, grammar.endings)
        self._passages = [self._read(text) for text in episodes]
        self.sex_evidence = sex_evidence(chain.from_iterable(self._passages), sexless)
        of_shared_names = sex_of_shared_names(chain.from_iterable(self._passages), sexless)
        said = Counter(spot.form for passage in chain.from_iterable(self._passages) for spot in passage.spots)
        self._forms = Forms(with_sexes(cast, self.sex_evidence), of_shared_names, sexless.odds_of_surname(said), ranks)
        self._trust = Trust(self._passages, self._forms)
        self._ranked: dict[Key, tuple[tuple[str, float], ...]] = {}
        self._times_named = Counter(
            name
            for form in said.elements()
            for name, probability in self._forms.meanings(form).items()
            if probability >= _CLEAR_MEANING
        )

    def mentions(self, episode: int, settings: TextSettings) -> tuple[Mention, ...]:
        """In the order in which they are said."""
        if settings.mention_rules == "published":
            return tuple(self._by_published_rules(episode))
        return tuple(self._by_model(episode))

    def passages(self, episode: int, only_clear: bool = False) -> list[Passage]:
        """The lines with names, each name with its likeliest meaning. A title of the other sex leaves it none."""
        is_kept = self._is_clear if only_clear else self._forms.meanings
        passages = []
        for passage in self._passages[episode]:
            spots = [
                spot._replace(name=self._meanings(spot.form)[0][0]) for spot in passage.spots if is_kept(spot.form)
            ]
            passages.append(Passage(passage.text, passage.row, passage.words, spots))
        return passages

    def names_in(self, description: str) -> tuple[str, ...]:
        """The characters that a stage direction clearly names, in its order."""
        if not self._spotter.name_words(WORD.findall(description)):
            return ()
        spots = self._spotter.spots(Words.of(description), Casing(is_reliable=True), ENGLISH)
        return tuple(dict.fromkeys(self._meanings(spot.form)[0][0] for spot in spots if self._is_clear(spot.form)))

    def _read(self, text: EpisodeText) -> list[Passage]:
        name_words = self._spotter.name_words(text.counts)
        passages = []
        for row, raw in enumerate(text.raw):
            if not name_words.isdisjoint(raw):
                words = Words.of(text.lines[row].text)
                if spots := list(self._spotter.spots(words, text.casing, text.grammar)):
                    passages.append(Passage(text, row, words, spots))
        return passages

    def _by_published_rules(self, episode: int) -> Iterator[Mention]:
        for passage in self.passages(episode, only_clear=True):
            for spot, reference in zip(passage.spots, classify_as_published(passage.words, passage.spots), strict=True):
                if reference:
                    yield self._mention(passage, spot, [float(each == reference) for each in Reference])

    def _by_model(self, episode: int) -> Iterator[Mention]:
        uses = uses_of(self.passages(episode))
        for use, by_text in zip(uses, reference_probabilities(uses).tolist(), strict=True):
            spot, probabilities = self._with_speaker(use.passage.line, use.spot, by_text)
            if spot.is_nickname and probabilities[-1] == max(probabilities):
                continue  # talk of a Dan is as likely of another man as of the cast's Daniel
            in_cast = self._trust.of(use, episode) * (_MRS if self._is_unlisted_mrs(spot.form) else 1.0)
            if in_cast:
                yield self._mention(use.passage, spot, [in_cast * probability for probability in probabilities])

    def _with_speaker(self, line: Line, spot: Spot, by_text: list[float]) -> tuple[Spot, list[float]]:
        """A known speaker settles the first person, and is seldom the one meant by a form that fits others too."""
        if not line.speaker or line.speaker_confidence < _SURE_SPEAKER:
            return spot, by_text
        first, second, third = by_text
        meant = [name for name, _ in self._meanings(spot.form)]
        others = [name for name in meant if name != line.speaker]
        if line.speaker in meant and (first == max(by_text) or not others):
            spot = spot._replace(name=line.speaker)
            by_speaker = [1.0, 0.0, 0.0]
        else:
            spot = spot._replace(name=others[0])
            by_speaker = [0.0, second / (second + third), third / (second + third)]
        trust = line.speaker_confidence
        return spot, [trust * known + (1 - trust) * guess for known, guess in zip(by_speaker, by_text, strict=True)]

    def _mention(self, passage: Passage, spot: Spot, probabilities: list[float]) -> Mention:
        meanings = self._meanings(spot.form)
        return Mention(
            line=passage.row,
            name=spot.name,
            reference=Reference(1 + probabilities.index(max(probabilities))),
            position=passage.words.position(spot.start),
            form=" ".join(spot.form),
            meanings=meanings if len(meanings) > 1 else (),
            reference_probability=tuple(probabilities),
        )

    def _meanings(self, form: Key) -> tuple[tuple[str, float], ...]:
        """The likeliest first, given how often each is clearly named. Ties keep the cast's order."""
        if form not in self._ranked:
            shares = self._shares(form)
            meanings = self._forms.meanings(form).items()
            self._ranked[form] = tuple(sorted(meanings, key=lambda meaning: -shares[meaning[0]]))
        return self._ranked[form]

    def _shares(self, form: Key) -> dict[str, float]:
        """Of a family's women, "Mrs. Lee" is rather the one whose first name is seldom heard."""
        power = -1 if self._is_unlisted_mrs(form) else 1
        meanings = self._forms.meanings(form).items()
        return {name: probability * (1 + self._times_named[name]) ** power for name, probability in meanings}

    def _is_unlisted_mrs(self, form: Key) -> bool:
        return form[0] == "mrs" and not self._forms.listing(form)

    def _is_clear(self, form: Key) -> bool:
        meanings = self._meanings(form)
        if not meanings or self._forms.is_nickname(form) or self._is_unlisted_mrs(form):
            return False
        shares = self._shares(form).values()
        return meanings[0][1] >= 0.5 and max(shares) >= _CLEAR_MEANING * sum(shares)


def find_mentions(lines: Sequence[Line], cast: Sequence[Character], settings: TextSettings) -> tuple[Mention, ...]:
    """Every name of the cast in one episode's lines, in order."""
    return MentionFinder([EpisodeText.of(Spacer(cast).lines(lines))], cast).mentions(0, settings)
