"""Asking a named-entity model whether words are people. Answers are cached, since text is read on every run."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from facenamer.errors import InputError
from facenamer.progress import progress
from facenamer.settings.text import TextSettings
from facenamer.support.files import write_text

_CACHE_VERSION = 1
_BATCH = 32


class Snippet(NamedTuple):
    text: str
    start: int  # the character at which the word in question starts


class Verdict(NamedTuple):
    person: float  # the probability that the word is part of a person's name
    entity: float  # or of any name


def judge(snippets: Sequence[Snippet], settings: TextSettings) -> list[Verdict]:
    if not snippets:
        return []
    from facenamer.support.cache_folder import cache_folder

    key = hashlib.sha256(json.dumps([_CACHE_VERSION, settings.ner_model, snippets]).encode()).hexdigest()
    path = cache_folder(settings.cache) / "people" / f"{key[:32]}.json"
    with suppress(OSError, ValueError, TypeError):
        verdicts = [Verdict(float(person), float(entity)) for person, entity in json.loads(path.read_bytes())]
        if len(verdicts) == len(snippets):
            return verdicts
    verdicts = _run_model(snippets, settings)
    with suppress(OSError):
        write_text(path, json.dumps(verdicts))
    return verdicts


def _run_model(snippets: Sequence[Snippet], settings: TextSettings) -> list[Verdict]:
    import torch

    from facenamer.support.device import pick_device

    tokenizer, model = _load(settings.ner_model)
    device = pick_device(settings.device)
    model.to(device).eval()
    labels = [model.config.id2label[index].upper() for index in range(model.config.num_labels)]
    if not any("PER" in label for label in labels):
        raise InputError(f"ner_model={settings.ner_model}: it has no label for people (PER)")
    kinds = torch.tensor([["PER" in label, label != "O"] for label in labels], dtype=model.dtype, device=device)
    verdicts: dict[int, Verdict] = {}
    by_length = sorted(range(len(snippets)), key=lambda row: len(snippets[row].text))
    with progress("Finding the cast", len(snippets), "line") as advance, torch.inference_mode():
        for first in range(0, len(snippets), _BATCH):
            rows = by_length[first : first + _BATCH]
            tokens = tokenizer([snippets[row].text for row in rows], padding=True, truncation=True, return_tensors="pt")
            places = [tokens.char_to_token(k, snippets[row].start) or 0 for k, row in enumerate(rows)]
            logits = model(**tokens.to(device)).logits[range(len(rows)), places]  # [snippet, label]
            for row, (person, entity) in zip(rows, (logits.softmax(-1) @ kinds).tolist(), strict=True):
                verdicts[row] = Verdict(round(person, 4), round(entity, 4))
            advance(len(rows))
    return [verdicts[row] for row in range(len(snippets))]


def _load(name: str) -> tuple[Any, Any]:
    from huggingface_hub.utils import logging as hub_logging
    from transformers import AutoModelForTokenClassification, AutoTokenizer
    from transformers.utils import logging

    hub_logging.set_verbosity_error()  # else a dozen lines about retries
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    for local_files_only in (True, False):  # a model that is already here needs no network
        with suppress(OSError, ValueError, RuntimeError):
            model = AutoModelForTokenClassification.from_pretrained(
                name, local_files_only=local_files_only, use_safetensors=True
            )
            return AutoTokenizer.from_pretrained(name, local_files_only=local_files_only), model
    raise InputError(
        f"ner_model={name}: cannot be loaded, and with no cast.txt or transcript it is what finds the names. "
        "Put a cast.txt (a name a line) in the show's folder, connect to the model hub, or give ner_model=FOLDER"
    )
