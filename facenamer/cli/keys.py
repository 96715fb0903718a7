"""List every key of `name`, `extract` and train.py, with its choices and default."""

import json
import textwrap
from typing import Literal, get_args, get_origin

from facenamer.settings import Settings
from facenamer.settings.parts import KINDS, built_in_names


def run(arguments: list[str]) -> int:
    defaults = Settings().model_dump(mode="json")
    for key, field in Settings.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        choices = built_in_names(key) if key in KINDS else choices
        default = defaults[key] if isinstance(defaults[key], str) else json.dumps(defaults[key])
        print(f"{key}={default}" + (f"  ({'|'.join(map(str, choices))})" if choices else ""))
        if field.description:
            print(textwrap.indent(textwrap.fill(field.description, 96), "    "))
    return 0
