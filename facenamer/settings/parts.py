"""Parts that users can replace, and the config files that name the built-in ones. Needs no Hydra.

`conf/KIND/NAME.yaml` holds a built-in part's `_target_` and arguments. An argument written `${key}` is that flat key.
"""

import hashlib
import inspect
import json
import os
import pickle
import pkgutil
import re
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from facenamer.errors import InputError

KINDS = (
    "method",
    "likelihood",
    "bagging",
    "loss",
    "decoder",
    "detector",
    "embedder",
    "voice_model",
    "trainer",
    "logger",
)
TARGET = "_target_"
PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"

_unreadable: dict[int, tuple[str, object]] = {}


class UntrustedPartError(InputError):
    """A stored run names code of somebody's own, which is never run on its word."""


@dataclass(frozen=True)
class BuiltIn:
    target: str  # empty for a name that only stands for a choice, such as embedder=auto
    constants: Mapping[str, Any]  # by argument
    flat_keys: Mapping[str, str]  # by argument, the key that gives its value


@cache
def built_in_names(kind: str) -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in (CONF / kind).glob("*.yaml")))


@cache
def built_in(kind: str, name: str) -> BuiltIn:
    import yaml

    content = yaml.load((CONF / kind / f"{name}.yaml").read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if TARGET not in content:
        return BuiltIn("", {}, {})
    target = content.pop(TARGET)
    matches = {argument: re.fullmatch(r"\$\{(\w+)\}", str(value)) for argument, value in content.items()}
    flat_keys = {argument: match[1] for argument, match in matches.items() if match}
    constants = {argument: value for argument, value in content.items() if argument not in flat_keys}
    return BuiltIn(target, constants, flat_keys)


def name_of_target(kind: str, target: str) -> str:
    """The short name of the plainest built-in part with this target, or else the target itself."""
    names = [name for name in built_in_names(kind) if built_in(kind, name).target == target]
    return min(names, key=lambda name: len(built_in(kind, name).constants), default=target)


def is_factory(candidate: object) -> bool:
    """Whether it is a class or function, and not a finished object."""
    return inspect.isclass(candidate) or inspect.isroutine(candidate)


def holds_target(value: Any) -> bool:
    """Whether an argument names code, at any depth."""
    if isinstance(value, Mapping):
        return TARGET in value or any(map(holds_target, value.values()))
    return isinstance(value, list | tuple) and any(map(holds_target, value))


@dataclass(frozen=True)
class Part:
    """One chosen part. Nothing is imported until it is built."""

    kind: str
    name: str  # a built-in's short name, or else the import path
    target: Any  # an import path, or the class, function or object that the Python API was given
    arguments: Mapping[str, Any] = field(default_factory=dict)
    is_trusted: bool = True

    def __str__(self) -> str:
        return f"{self.kind}={self.name}"

    @property
    def is_built_in(self) -> bool:
        return self.name in built_in_names(self.kind)

    def build(self, **supplied: Any) -> Any:
        """Call the target with its arguments and those `supplied`. A finished object is returned as it is."""
        target = self._load()
        return target(**{**self.built_arguments(), **supplied}) if is_factory(target) else target

    def function(self) -> Callable[..., Any]:
        """For the kinds that are called: a function with its arguments bound, or an instance of a class."""
        target = self._load()
        if inspect.isroutine(target):
            return partial(target, **self.built_arguments())
        return self.build()

    def built_arguments(self) -> dict[str, Any]:
        """The arguments, with those that name a `_target_` of their own built."""
        self.check()
        return {argument: self._built(value) for argument, value in self.arguments.items()}

    def check(self) -> None:
        """Raise InputError unless the target can be imported and takes these arguments."""
        self._load()

    def identity(self) -> dict[str, Any]:
        """JSON for cache keys. For a user's own part it also follows its code, its state and the files that it names.

        A part may stand in for its code and state with a text attribute `identity`.
        """
        arguments = json.loads(json.dumps(self.arguments, default=_describe, sort_keys=True))
        if self.is_built_in and isinstance(self.target, str):
            return {"name": self.name, "arguments": arguments}
        files = {argument: _file_stamp(value) for argument, value in self.arguments.items()}
        return {"name": self.name, "arguments": arguments, "code": _describe(self._load()), "files": files}

    def _load(self) -> Any:
        if not self.is_trusted:
            raise UntrustedPartError(f"{self} is not built in; if you trust it, give {self} again")
        target = self._resolve(self.target) if isinstance(self.target, str) else self.target
        if is_factory(target):
            try:
                with suppress(ValueError):  # compiled code may state no signature
                    inspect.signature(target).bind_partial(**self.arguments)
            except TypeError as error:
                raise InputError(f"{self}: {error}") from None
        return target

    def _resolve(self, path: str) -> Any:
        try:
            return pkgutil.resolve_name(path)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"{self}: cannot be imported ({error})") from error

    def _built(self, value: Any) -> Any:
        """As in Hydra, an argument with a `_target_` of its own is built first, or bound if it says `_partial_`."""
        if not holds_target(value):
            return value
        if not isinstance(value, Mapping):
            return [self._built(item) for item in value]
        built = {key: self._built(item) for key, item in value.items()}
        if TARGET not in built:
            return built
        target = self._resolve(built.pop(TARGET))
        return partial(target, **built) if built.pop("_partial_", False) else target(**built)


def _describe(value: Any) -> str:
    """Text that differs whenever the value might behave differently."""
    if isinstance(value, Path):
        return str(value)
    if isinstance(stated := getattr(value, "identity", None), str):
        return stated
    try:
        # A pickle holds an object's state, but only the name of its code. It is hashed here, and never loaded.
        source = Path(inspect.getfile(value if is_factory(value) else type(value))).read_bytes()
        return hashlib.sha256(source + pickle.dumps(value)).hexdigest()
    except (OSError, TypeError, AttributeError, pickle.PicklingError):
        # Code from a notebook, say. It is kept alive so that its id is never another object's.
        return _unreadable.setdefault(id(value), (uuid.uuid4().hex, value))[0]


def _file_stamp(value: Any) -> list[int] | None:
    if not (isinstance(value, str | Path) and os.path.isfile(value)):  # noqa: PTH113 (any text may come)
        return None
    status = Path(value).stat()
    return [status.st_size, status.st_mtime_ns]
