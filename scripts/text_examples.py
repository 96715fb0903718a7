"""Examples for the models of turns and references, from a corpus's speakers and scenes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

import numpy as np

from facenamer.script import Character, Line, Reference
from facenamer.text.cast.candidates import find_candidates
from facenamer.text.cast.discovery import usage_features
from facenamer.text.cast.spelling import nicknames_of
from facenamer.text.grammar import ENGLISH, PUNCTUATION_ONLY
from facenamer.text.linear import Features
from facenamer.text.mentions.finding import MentionFinder
from facenamer.text.mentions.published_rules import classify_as_published
from facenamer.text.mentions.references import NO_CUE, reference_features
from facenamer.text.mentions.uses import Use, uses_of
from facenamer.text.reading import EpisodeText
from facenamer.text.turns import is_marked, turn_features
from facenamer.text.vocabulary import common_words
from facenamer.text.words import folded_words
from scripts.text_corpus import Episode
from scripts.text_fitting import Examples

WRITTEN_EXAMPLES = Path(__file__).with_name("text_reference_examples.txt")
_WRITTEN_WEIGHT = 4  # corpus examples that one written example counts for
_SHORT_LINES = 120  # as a short film has
_RUN = 6  # episodes
_UNLABELLED = 0.15  # the share of names of those who take part that are in no speaker's label: "Patient", "Mom"
_NOISE_SHARES = np.linspace(0, 0.9, 10)
_ENGLISH_AS_FOREIGN = replace(ENGLISH)  # English's parts of speech, and none of its vocabulary
_PLAIN_ERROR = 0.1  # the odds that the published rules give a wrong reference


class Whereabouts(IntEnum):
    """Of somebody who is named: the weak label of a mention. A turn is one speaker's run of lines in a scene."""

    SPEAKS_THE_LINE = 0
    BOTH_TURNS = 1
    NEXT_TURN = 2
    PREVIOUS_TURN = 3
    IN_THE_SCENE = 4
    ABSENT = 5  # or silent


def text_in(episode: Episode, style: str) -> EpisodeText:
    text = EpisodeText.of(episode.bare().lines if style.endswith("bare") else episode.lines)
    return replace(text, grammar=ENGLISH)


def turn_examples(episodes: Sequence[Episode], style: str) -> Examples:
    examples = Examples()
    for episode in episodes:
        text = text_in(episode, style)
        for row, features in enumerate(turn_features(text), start=1):
            if not is_marked(text.lines, row):
                changes = episode.speakers[row] != episode.speakers[row - 1]
                examples.add(features, (not changes, changes))
    return examples


def whereabouts(episode: Episode, row: int, name: str) -> Whereabouts:
    speaker = episode.speakers[row]
    if name == speaker:
        return Whereabouts.SPEAKS_THE_LINE
    scene = [other for other, scene in enumerate(episode.scenes) if scene == episode.scenes[row]]
    later = [episode.speakers[other] for other in scene if other > row and episode.speakers[other] != speaker]
    earlier = [episode.speakers[other] for other in scene if other < row and episode.speakers[other] != speaker]
    if name in later[:1]:
        return Whereabouts.BOTH_TURNS if name in earlier[-1:] else Whereabouts.NEXT_TURN
    if name in earlier[-1:]:
        return Whereabouts.PREVIOUS_TURN
    return Whereabouts.IN_THE_SCENE if name in earlier + later else Whereabouts.ABSENT


def labelled_uses(
    episode: Episode, text: EpisodeText, mend: bool = False
) -> Iterator[tuple[Use, Features, Whereabouts]]:
    """The clear names of those who speak in the episode, in lines whose speaker is known.

    The corpus's aligner takes a short "Ann!" for the label of Ann's next speech. Those are left out, or else mended.
    """
    uses = uses_of(MentionFinder([text], episode.cast).passages(0, only_clear=True))
    for use, features in zip(uses, reference_features(uses), strict=True):
        row = use.passage.row
        if use.spot.name not in episode.speakers or episode.is_guessed[row]:
            continue
        seen = whereabouts(episode, row, use.spot.name)
        if seen != Whereabouts.SPEAKS_THE_LINE or len(text.raw[row]) > 2:
            yield use, features, seen
        elif mend and NO_CUE in features:
            yield use, features, Whereabouts.NEXT_TURN


def plain_references(episode: Episode) -> dict[tuple[int, int], tuple[Reference, Whereabouts]]:
    """By line and word, by the published rules or the punctuation. Lone names and constructions have none."""
    found = {}
    for use, features, seen in labelled_uses(episode, text_in(episode, "punctuated")):
        (reference,) = classify_as_published(use.passage.words, [use.spot])
        reference = reference or _by_punctuation(use)
        if reference and not use.is_alone and (use.template or NO_CUE in features):
            found[use.passage.row, use.spot.start] = (reference, seen)
    return found


def _by_punctuation(use: Use) -> Reference | None:
    if use.is_set_apart:
        return None if use.listed_with else Reference.ADDRESSEE
    is_inside = all(side.words and not side.pause for side in (use.left, use.right))
    return Reference.THIRD_PERSON if is_inside and use.left.words[-1] not in ENGLISH.calls else None


def whereabouts_by_reference(episodes: Sequence[Episode]) -> np.ndarray:
    """P(whereabouts | reference) as [Reference, Whereabouts], counted on the plain references."""
    counts = np.ones((len(Reference), len(Whereabouts)))
    for episode in episodes:
        for reference, seen in plain_references(episode).values():
            counts[reference - 1, seen] += 1
    return counts / counts.sum(axis=1, keepdims=True)


def with_wrong_speakers(emission: np.ndarray, plain: Sequence[tuple[Reference, Whereabouts]]) -> np.ndarray:
    """The emission of one episode: with the likeliest share of labels that tell nothing, by its plain references."""
    noise = np.full(len(Whereabouts), 1 / len(Whereabouts))
    mixtures = [(1 - share) * emission + share * noise for share in _NOISE_SHARES]
    return max(mixtures, key=lambda mixture: sum(np.log(mixture[reference - 1, seen]) for reference, seen in plain))


def reference_examples(episodes: Sequence[Episode], style: str, emission: np.ndarray) -> Examples:
    """Two weak labels: the named one's whereabouts, and the plain reference of the punctuated line if it has one.

    Wrong speakers far outnumber people who name themselves with no sign of an introduction, so those are ruled out.
    """
    examples = Examples()
    for episode in episodes:
        plain = plain_references(episode)
        noisy = with_wrong_speakers(emission, list(plain.values()))
        for text in _texts_in(episode, style):
            for use, features, seen in labelled_uses(episode, text, mend=True):
                likelihood = noisy[:, seen]
                if NO_CUE in features:
                    likelihood = likelihood * [each != Reference.SPEAKER for each in Reference]
                if label := plain.get((use.passage.row, use.spot.start)):
                    likelihood = likelihood * [1 if each == label[0] else _PLAIN_ERROR for each in Reference]
                examples.add(features, likelihood)
    return examples


def add_written_examples(examples: Examples, style: str) -> None:
    cast = (Character("Ann Lee"), Character("Tom Ward"), Character("Joe"))
    for row in WRITTEN_EXAMPLES.read_text(encoding="utf-8").splitlines():
        if row.startswith("#"):
            continue
        labels = [int(digit) for digit in re.findall(r"\d", row)]
        lines = [
            Line(2.0 * place, 2.0 * place + 1, text) for place, text in enumerate(re.sub(r"\d", "", row).split("|"))
        ]
        for text in _texts_in(Episode("written", 0, lines, [], [], [], cast), style):
            uses = uses_of(MentionFinder([text], cast).passages(0))
            if len(uses) != len(labels):
                continue  # without capitals, a name may not be found
            for features, label in zip(reference_features(uses), labels, strict=True):
                for _ in range(_WRITTEN_WEIGHT if style == "english_punctuated" else 1):
                    examples.add(features, [each == label for each in Reference])


def _texts_in(episode: Episode, style: str) -> list[EpisodeText]:
    """Other languages are imitated by English without its words, with and without the parts of speech."""
    text = text_in(episode, style)
    if style.startswith("english"):
        return [text]
    return [replace(text, grammar=grammar) for grammar in (_ENGLISH_AS_FOREIGN, PUNCTUATION_ONLY)]


def character_examples(episodes: Sequence[Episode], style: str) -> Examples:
    """Whether a word is a speaker's name, in single episodes, their openings, and runs of several.

    Half of the time the lists of first names are withheld, as they are in effect where a show invents its names.
    """
    examples = Examples()
    is_english = style.startswith("english")
    grammar = ENGLISH if is_english else _ENGLISH_AS_FOREIGN
    samples = [[episode] for episode in episodes] + [[episode.opening(_SHORT_LINES)] for episode in episodes]
    samples += [list(episodes[first : first + _RUN]) for first in range(0, len(episodes), _RUN)]
    for index, sample in enumerate(samples):
        names = set().union(*map(speakers_words, sample))
        for word, candidate in find_candidates(
            [replace(text_in(each, style), grammar=grammar) for each in sample]
        ).items():
            withheld = {"first name"} if index % 2 else set()
            withheld |= set() if is_english else {"everyday"}
            features = [feature for feature in usage_features(candidate) if feature not in withheld]
            examples.add(features, (0, 1) if word in names else (1, _UNLABELLED))
    return examples


def sign_of_usage(feature: str) -> int:
    """The labels are noisy enough to suggest that a name can be called out too often."""
    if feature.startswith(("share lower", "share determined", "share place", "place")):
        return -1
    return 0 if feature.startswith(("bias", "everyday", "share proper")) else 1


def speakers_words(episode: Episode) -> set[str]:
    """The words of the names of those who speak, and their nicknames."""
    forms = (form for each in episode.cast if each.name in episode.speakers for form in (each.name, *each.aliases))
    words = {word for form in forms for word in folded_words(form)}
    return words.union(*(nicknames_of(word) - common_words() for word in words))
