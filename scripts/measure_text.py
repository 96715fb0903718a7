"""Measure the text models on the last season of each show of a corpus, which they are not fitted on.

usage: python -m scripts.measure_text CORPUS_FOLDER [turns] [references] [addressees] [characters]
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from facenamer.script import Reference
from facenamer.settings.text import TextSettings
from facenamer.text import find_mentions
from facenamer.text.cast.discovery import discover_cast
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.spelling import Key
from facenamer.text.grammar import ENGLISH
from facenamer.text.linear import model_for
from facenamer.text.mentions.references import reference_probabilities
from facenamer.text.mentions.uses import Use
from facenamer.text.reading import EpisodeText
from facenamer.text.turns import turn_changes
from facenamer.text.words import folded_words
from scripts.fit_text import STYLES
from scripts.text_corpus import Episode, read_corpus, without_last_seasons
from scripts.text_examples import Whereabouts, labelled_uses, speakers_words, text_in, turn_examples
from scripts.text_fitting import calibration_error


def turns(episodes: Sequence[Episode]) -> None:
    print("Turn changes, on lines that no dash marks: share of changes, accuracy, calibration error")
    for style in STYLES:
        examples = turn_examples(episodes, style)
        stated = model_for("turns", style).probabilities(examples.features)[:, 1]
        _print_turns(style, stated, np.array(examples.likelihoods)[:, 1])


def turns_as_read(episodes: Sequence[Episode], title: str) -> None:
    stated = [change for each in episodes for change in turn_changes(EpisodeText.of(each.lines))[1:]]
    changed = [each.speakers[row] != each.speakers[row - 1] for each in episodes for row in range(1, len(each.lines))]
    _print_turns(title, np.array(stated), np.array(changed))


def _print_turns(title: str, stated: np.ndarray, changed: np.ndarray) -> None:
    accuracy = np.mean((stated > 0.5) == changed)
    print(f"  {title:22} {changed.mean():.2f} {accuracy:.2f} {calibration_error(stated, changed):.3f}")


def references(episodes: Sequence[Episode]) -> None:
    for style in ("english_punctuated", "english_bare"):
        rows = defaultdict(list)
        for _, probabilities, seen in _mentions(episodes, style):
            sureness = "0.9 or more" if probabilities.max() >= 0.9 else "under 0.9"
            rows[f"{Reference(1 + probabilities.argmax()).name}, {sureness}"].append(seen)
        _print_whereabouts(style, rows)


def addressees(episodes: Sequence[Episode]) -> None:
    rows = defaultdict(list)
    for use, probabilities, seen in _mentions(episodes, "english_punctuated"):
        if 1 + probabilities.argmax() == Reference.ADDRESSEE:
            rows[_kind_of_address(use)].append(seen)
    _print_whereabouts("Addresses", rows)


def characters(episodes: Sequence[Episode]) -> None:
    print("Finding the cast: speakers found, speakers split over several names, addresses that go to a speaker")
    seasons = [list(season) for _, season in groupby(episodes, lambda episode: episode.show)]
    for title, samples in (("single episodes", [[episode] for episode in episodes]), ("seasons", seasons)):
        for style in ("punctuated", "bare"):
            times_found = []
            speaks = []
            for sample in samples:
                read = [text_in(episode, style).lines for episode in sample]
                cast = discover_cast(read)
                forms = Forms(cast)
                for said in _named_speakers(sample).values():
                    meant = {max(meanings, key=meanings.get) for form in said if (meanings := forms.meanings(form))}
                    times_found.append(len(meant))
                words = set().union(*map(speakers_words, sample))
                mentions = [mention for lines in read for mention in find_mentions(lines, cast, TextSettings())]
                speaks += [
                    not words.isdisjoint(folded_words(mention.name))
                    for mention in mentions
                    if mention.reference == Reference.ADDRESSEE
                ]
            found = np.array(times_found)
            print(
                f"  {title + ', ' + style:28} {np.mean(found > 0):.2f} {np.mean(found > 1):.2f} {np.mean(speaks):.2f}"
            )


def _named_speakers(episodes: Sequence[Episode]) -> dict[str, set[Key]]:
    """The forms of each speaker who is named twice or more in an episode."""
    forms = defaultdict(set)
    for episode in episodes:
        spots = [use.spot for use, _, _ in labelled_uses(episode, text_in(episode, "punctuated"))]
        counts = Counter(spot.name for spot in spots)
        for spot in spots:
            if counts[spot.name] > 1:
                forms[spot.name].add(spot.form)
    return forms


def _kind_of_address(use: Use) -> str:
    kind = "question" if "?" in use.passage.line.text else "statement"
    if use.is_alone:
        return f"name alone, {kind}"
    if ENGLISH.calls.issuperset(use.left.words + use.right.words):
        return "greeting or call"
    return f"{kind}, name {'last' if not use.right.words else 'first'}"


def _mentions(episodes: Sequence[Episode], style: str) -> list[tuple[Use, np.ndarray, Whereabouts]]:
    mentions = []
    for episode in episodes:
        labelled = list(labelled_uses(episode, text_in(episode, style)))
        probabilities = reference_probabilities([use for use, _, _ in labelled])
        mentions += [(use, row, seen) for (use, _, seen), row in zip(labelled, probabilities, strict=True)]
    return mentions


def _print_whereabouts(title: str, rows: dict[str, list[Whereabouts]]) -> None:
    print(f"{title}: count, then the shares of", *(each.name for each in Whereabouts))
    for kind, seen in sorted(rows.items()):
        shares = np.bincount(seen, minlength=len(Whereabouts)) / len(seen)
        print(f"  {kind:26} {len(seen):5}", *(f"{share:.2f}" for share in shares))


def main(folder: str, *tasks: str) -> None:
    corpus = read_corpus(Path(folder))
    fitted_on = {(episode.show, episode.season) for episode in without_last_seasons(corpus)}
    held_out = [episode for episode in corpus if (episode.show, episode.season) not in fitted_on]
    for task in (turns, references, addressees, characters):
        if task.__name__ in tasks or not tasks:
            task(held_out)
    if "turns" in tasks or not tasks:
        print("Turn changes on all lines")
        turns_as_read(held_out, "English")
        turns_as_read(read_corpus(Path(folder), column="text_zh"), "Chinese")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
