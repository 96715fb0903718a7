"""List every key of `name`, `extract` and train.py, with its choices and default. format=markdown is a page."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args, get_origin

from facenamer.cli.arguments import split_arguments
from facenamer.errors import check_choice
from facenamer.settings import Settings
from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.parts import KINDS, built_in_names
from facenamer.settings.text import TextSettings
from facenamer.settings.training import TrainingSettings
from facenamer.settings.voices import VoiceSettings
from facenamer.settings.workers import WorkerSettings

JOB_KEYS = ("input", "output", "method", "labels", "truth", "model", "one_show", "device", "seed")
SECTIONS = {
    "The job": JOB_KEYS,
    "Extraction": ExtractionSettings.model_fields,
    "Workers": WorkerSettings.model_fields,
    "Text": TextSettings.model_fields,
    "Voices": VoiceSettings.model_fields,
    "Grouping and method=dialogue": DialogueSettings.model_fields,
    "method=em and method=exemplar": EmSettings.model_fields,
    "method=mil": MilSettings.model_fields,
    "Training": TrainingSettings.model_fields,
}
PREFACE = """\
# Keys

Every key of `facenamer name`, `facenamer extract`, `train.py` and the Python API. [Configuration](configuration.md)
says how to give them. `make docs` writes this page from the code.
"""


@dataclass(frozen=True)
class Key:
    name: str
    default: str
    choices: tuple[str, ...]
    meaning: str


def run(arguments: list[str]) -> int:
    _, options = split_arguments(arguments, ("format",))
    layouts = {"text": _as_text, "markdown": _as_markdown}
    layout = check_choice("format", options.get("format", "text"), layouts)
    print(*layouts[layout](), sep="\n")
    return 0


def _sections() -> Iterator[tuple[str, list[Key]]]:
    """A key that several groups share stands in the first."""
    listed: set[str] = set()
    for title, names in SECTIONS.items():
        yield title, [_key(name) for name in names if name not in listed]
        listed.update(names)


def _key(name: str) -> Key:
    field = Settings.model_fields[name]
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    default = field.default if isinstance(field.default, str) else json.dumps(field.default)
    return Key(name, default, built_in_names(name) if name in KINDS else choices, field.description or "")


def _as_text() -> Iterator[str]:
    for title, keys in _sections():
        yield f"\n# {title}"
        for key in keys:
            yield f"{key.name}={key.default}" + (f"  ({'|'.join(key.choices)})" if key.choices else "")
            yield textwrap.indent(textwrap.fill(key.meaning, 96), "    ")


def _as_markdown() -> Iterator[str]:
    yield PREFACE.rstrip()
    for title, keys in _sections():
        yield f"\n## {title}\n\n| Key | Default | Other choices | Meaning |\n|---|---|---|---|"
        for key in keys:
            others = ", ".join(f"`{choice}`" for choice in key.choices if choice != key.default)
            yield f"| `{key.name}` | `{key.default}` | {others} | {key.meaning} |"
