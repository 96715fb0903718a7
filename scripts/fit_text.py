"""Fit the text models of facenamer/text/fitted/ on a corpus of dialogue.

usage: python -m scripts.fit_text CORPUS_FOLDER [words] [turns] [references] [characters]

The last season of each show is never fitted on. scripts/text_corpus.py describes the folder.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import facenamer.text
from facenamer.text.linear import LinearModel, fitted, model_for, style_of
from scripts.text_corpus import Episode, read_corpus, without_last_seasons
from scripts.text_examples import (
    add_written_examples,
    character_examples,
    reference_examples,
    sign_of_usage,
    turn_examples,
    whereabouts_by_reference,
)
from scripts.text_fitting import fit
from scripts.text_vocabulary import everyday_words, frequent_words

FITTED = Path(facenamer.text.__file__).with_name("fitted")
STYLES = [style_of(is_english, is_punctuated) for is_english in (True, False) for is_punctuated in (True, False)]


def words(episodes: Sequence[Episode]) -> None:
    _store("words", everyday_words(episodes))


def turns(episodes: Sequence[Episode]) -> None:
    clean = [episode for episode in episodes if episode.is_clean]
    models = {
        style: fit(turn_examples(clean, style), _feature_words(episodes, style), penalty=4, least_uses=20)
        for style in STYLES
    }
    _store_models("turns", models)


def references(episodes: Sequence[Episode]) -> None:
    emission = whereabouts_by_reference([episode for episode in episodes if episode.is_clean])
    models = {}
    for style in STYLES:
        examples = reference_examples(episodes, style, emission)
        add_written_examples(examples, style)
        models[style] = fit(examples, _feature_words(episodes, style), penalty=0.3, least_uses=3)
    _store_models("references", models)


def characters(episodes: Sequence[Episode]) -> None:
    models = {
        style: fit(character_examples(episodes, style), frozenset(), penalty=3, least_uses=10, sign_of=sign_of_usage)
        for style in STYLES
    }
    _store_models("characters", models)


def _feature_words(episodes: Sequence[Episode], style: str) -> frozenset[str]:
    return frequent_words(episodes) if style.startswith("english") else frozenset()


def _store_models(task: str, models: dict[str, LinearModel]) -> None:
    _store(task, {style: model.weights for style, model in models.items()})


def _store(task: str, parts: dict) -> None:
    """A line for each part."""
    rows = [f"{json.dumps(name)}:{json.dumps(part, separators=(',', ':'))}" for name, part in parts.items()]
    (FITTED / f"{task}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
    fitted.cache_clear()
    model_for.cache_clear()
    print(f"{task}:", {name: len(part) for name, part in parts.items()})


def main(folder: str, *tasks: str) -> None:
    episodes = without_last_seasons(read_corpus(Path(folder)))
    for task in (words, turns, references, characters):  # each reads the text with the ones before it
        if task.__name__ in tasks or not tasks:
            task(episodes)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
