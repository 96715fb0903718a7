"""Finding the cast in bare dialogue.

A fitted model gives each word the probability that it names somebody who takes part, by how it is used: whether it is
called out, titled, introduced, put after "the" or "in". The words of one person are then joined.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from facenamer.script import Character, Line
from facenamer.text.cast.candidates import Candidate, find_candidates
from facenamer.text.cast.people import join_names
from facenamer.text.cast.sexes import first_names
from facenamer.text.grammar import ENGLISH
from facenamer.text.limits import MAX_CAST
from facenamer.text.linear import Features, model_for, style_of
from facenamer.text.reading import EpisodeText
from facenamer.text.vocabulary import is_common

_COUNTS = (0.3, 0.8, 1.5, 2.5, 4.5, 9, 20)
_SHARES = (0.01, 0.1, 0.3, 0.6, 0.9)


def discover_cast(episodes: Sequence[Sequence[Line]], settings: object = None) -> tuple[Character, ...]:
    """The characters, the best known first."""
    texts = [EpisodeText.of(lines) for lines in episodes if lines]
    candidates = find_candidates(texts)
    if not candidates:
        return ()
    styles = Counter(style_of(text.grammar is ENGLISH, text.has_capitals) for text in texts)
    model = model_for("characters", styles.most_common(1)[0][0])
    examples = [usage_features(word, candidate) for word, candidate in candidates.items()]
    takes_part = dict(zip(candidates, model.probabilities(examples)[:, 1].tolist(), strict=True))
    return join_names(candidates, takes_part)[:MAX_CAST]


def usage_features(word: str, candidate: Candidate) -> Features:
    """Each count is a ladder of features, one for every step that it reaches."""
    counts = {
        "uses": candidate.uses,
        "called": candidate.called,
        "addressed": candidate.addressed,
        "introduced": candidate.introduced,
        "titled": candidate.titles.total(),
        "possessive": candidate.possessive,
        "subject": candidate.as_subject,
    }
    shares = {
        "lower": candidate.in_lower_case / (candidate.in_lower_case + candidate.uses),
        "proper": candidate.proper / candidate.uses,
        "addressed": candidate.addressed / candidate.uses,
        "determined": candidate.determined / candidate.uses,
        "place": candidate.as_place / candidate.uses,
        "by itself": candidate.by_itself / candidate.uses,
    }
    return [
        "bias",
        *(f"{kind} {step}" for kind, count in counts.items() for step in _COUNTS[: bisect(_COUNTS, count)]),
        *(f"share {kind} {step}" for kind, share in shares.items() for step in _SHARES[: bisect(_SHARES, share)]),
        *(["first name"] if word in first_names() else []),
        *(["everyday"] if is_common(word) else []),
    ]
