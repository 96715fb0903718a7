"""Finding the cast in bare dialogue.

A fitted model gives each word the probability that it names somebody who takes part, by how it is used: whether it is
called out, titled, introduced, put after "the" or "in". The words of one person are then joined.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from facenamer.script import Character, Line
from facenamer.text.cast.candidates import Candidate, find_candidates
from facenamer.text.cast.joining import with_surnames_settled, with_variants_joined, wives
from facenamer.text.cast.people import people_named
from facenamer.text.cast.places import places_and_dates
from facenamer.text.grammar import ENGLISH
from facenamer.text.lexicon import CRIES, SURNAME_TITLES, TITLES
from facenamer.text.limits import MAX_CAST
from facenamer.text.linear import Features, model_for, style_of
from facenamer.text.reading import EpisodeText
from facenamer.text.vocabulary import first_names, is_common
from facenamer.text.words import folded_words

_TAKES_PART = 0.25  # low, since a name with no face costs little and a face with no name much
_STORY_EPISODES = 2
_MOST_OPENINGS = 4
_USES_A_SLIP = 10  # of a word or a cry, for each stray capital inside a sentence
_NOISE = re.compile(r"[aeoughmw]+")  # however it is spelt: "Mmhmm", "Agh", "Oww"
_COUNTS = (0.3, 0.8, 1.5, 2.5, 4.5, 9, 20)
_SHARES = (0.01, 0.1, 0.3, 0.6, 0.9)


def discover_cast(episodes: Sequence[Sequence[Line]]) -> tuple[Character, ...]:
    """The characters, the best known first."""
    texts = [EpisodeText.of(lines) for lines in episodes if lines]
    candidates = find_candidates(texts)
    if not candidates:
        return ()
    styles = Counter(style_of(text.grammar is ENGLISH, text.has_capitals) for text in texts)
    model = model_for("characters", styles.most_common(1)[0][0])
    examples = [usage_features(candidate) for candidate in candidates.values()]
    takes_part = dict(zip(candidates, model.probabilities(examples)[:, 1].tolist(), strict=True))
    likely = {word for word, candidate in candidates.items() if _is_likely(candidate, takes_part[word])}
    careful = {episode for episode, text in enumerate(texts) if text.has_capitals and text.casing.is_reliable}
    likely = {word for word in likely if not _is_exclamation(candidates[word], careful)}
    if not any(text.has_capitals or text.is_punctuated for text in texts):
        likely = {word for word in likely if _is_no_mere_topic(candidates[word])}
    people = with_surnames_settled(with_variants_joined(people_named(candidates, likely), candidates))
    people.sort(key=lambda person: (-person.times_named, -person.name.called))
    found = [*(person.character() for person in people), *wives(people, candidates)]
    by_name = {}
    for character in found:
        words = folded_words(" ".join((character.name, *character.aliases)))
        likeliest = max(takes_part.get(word, 0.0) for word in words)
        kind = _kind_of_name(character)
        by_name[character.name] = replace(character, listed=False, takes_part=likeliest, kind_of_name=kind)
    return tuple(by_name.values())[:MAX_CAST]


def _kind_of_name(character: Character) -> str:
    """Nothing for what may be a nickname."""
    forms = [folded_words(form) for form in (character.name, *character.aliases)]
    if any(len(form) > 1 and form[0] in first_names() for form in forms):
        return "full"
    if any(TITLES.get(form[0]) in SURNAME_TITLES for form in forms):
        return "surname"
    return "first" if forms[0][0] in first_names() else ""


def _is_likely(candidate: Candidate, takes_part: float) -> bool:
    is_office = candidate.determined > candidate.uses / 2  # "the Boss", "Your Honor": one after another holds it
    return (takes_part >= _TAKES_PART or candidate.introduced > 0.5) and not is_office


def _is_exclamation(candidate: Candidate, careful: set[int]) -> bool:
    """But for slips, it has a capital only where it opens a sentence. Over half of a name's uses are inside one.

    Only the `careful` episodes have capitals that tell.
    """
    if candidate.titles or len(candidate.episodes & careful) <= len(candidate.episodes - careful):
        return False
    is_first_name = candidate.word in first_names()
    if is_common(candidate.word) or candidate.word in CRIES or _NOISE.fullmatch(candidate.word):
        slips = candidate.uses // _USES_A_SLIP
        capitals = candidate.proper - candidate.echoed
        return capitals < slips if is_first_name else capitals <= max(slips, 1)
    if candidate.proper or is_first_name:
        return False
    return candidate.in_lower_case > 0 or candidate.uses > _MOST_OPENINGS


def _is_no_mere_topic(candidate: Candidate) -> bool:
    """With neither capitals nor commas, a rare word that one story keeps using looks just like a name."""
    is_vouched_for = candidate.word in first_names() or bool(candidate.titles)
    return is_vouched_for or len(candidate.episodes) > _STORY_EPISODES


def usage_features(candidate: Candidate) -> Features:
    """Each count is a ladder of features, one for every step that it reaches."""
    counts = {
        "uses": candidate.uses,
        "called": candidate.called,
        "addressed": candidate.addressed,
        "spoken to": candidate.spoken_to,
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
    flags = {
        "first name": candidate.word in first_names(),
        "everyday": is_common(candidate.word),
        "place or date": candidate.word in places_and_dates(),
    }
    return [
        "bias",
        *(f"{kind} {step}" for kind, count in counts.items() for step in _COUNTS[: bisect(_COUNTS, count)]),
        *(f"share {kind} {step}" for kind, share in shares.items() for step in _SHARES[: bisect(_SHARES, share)]),
        *(flag for flag, holds in flags.items() if holds),
    ]
