"""What every group of settings shares: a device, a seed, parts, and keys of one's own.

A part's key holds its name (`loss="sisl"`), and its arguments are further keys (`loss.temperature`).
"""

import difflib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_validator, model_validator
from pydantic_core import to_jsonable_python

from facenamer.errors import InputError
from facenamer.settings.parts import (
    KINDS,
    TARGET,
    Part,
    built_in,
    built_in_names,
    holds_target,
    is_factory,
    name_of_target,
)

MOST_KEYS_LISTED = 20
SYNONYMS = {"mil_logger": "logger"}

Stage = TypeVar("Stage", bound="BaseSettings")


def unknown_key(key: str, valid: Iterable[str]) -> InputError:
    valid = sorted(valid)
    close = difflib.get_close_matches(key, valid, n=1)
    hint = f"did you mean {close[0]}? " if close else ""
    if len(valid) > MOST_KEYS_LISTED:
        return InputError(f"unknown key {key}: {hint}`facenamer keys` lists them, and +{key} adds one of your own")
    return InputError(f"unknown key {key}: {hint}The keys are {', '.join(valid)}")


class BaseSettings(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, protected_namespaces=(), defer_build=True)

    device: Literal["auto", "cpu", "cuda", "mps"] = Field(default="auto", description="Where the tensors go.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="For the methods that draw at random.")

    _objects: dict[str, Any] = PrivateAttr(default={})  # by name: the parts that Python handed over
    _stored_kinds: frozenset[str] = PrivateAttr(default=frozenset())  # the parts that only a run's files vouch for

    def part(self, kind: str) -> Part:
        """The chosen part of this kind, with its arguments."""
        name = getattr(self, kind)
        arguments = self._arguments(kind)
        is_vouched_for = kind not in self._stored_kinds
        if name not in built_in_names(kind):
            return Part(kind, name, self._objects.get(name, name), arguments, is_vouched_for)
        ours = built_in(kind, name)
        # A method is handed the settings themselves.
        flat = {} if kind == "method" else {argument: getattr(self, key) for argument, key in ours.flat_keys.items()}
        is_trusted = is_vouched_for or not holds_target(arguments)
        return Part(kind, name, ours.target, {**ours.constants, **flat, **arguments}, is_trusted)

    def own_parts(self) -> list[Part]:
        """The parts that are not built in, or that have arguments of the user's."""
        kinds = [kind for kind in KINDS if kind in type(self).model_fields]
        return [
            self.part(kind)
            for kind in kinds
            if getattr(self, kind) not in built_in_names(kind) or self._arguments(kind)
        ]

    def only(self, stage: type[Stage]) -> Stage:
        """The keys that one stage reads."""
        kinds = [kind for kind in KINDS if kind in stage.model_fields]
        keys = {key: value for key, value in self if key in stage.model_fields or key.partition(".")[0] in kinds}
        names = {getattr(self, kind) for kind in kinds}
        narrow = stage.model_construct(**keys)
        narrow._objects = {name: part for name, part in self._objects.items() if name in names}
        narrow._stored_kinds = self._stored_kinds
        return narrow

    def changed(self, **keys: Any) -> Self:
        """These settings with other values for some keys. A part that is given here may be run."""
        owners = {key.lstrip("+").partition(".")[0] for key in keys}
        implied = {kind: getattr(self, kind) for kind in KINDS if kind in owners and kind not in keys}
        given = type(self)(**implied, **keys)
        return self._merged(dict(self), given, given.model_fields_set - implied.keys())

    def over(self, earlier: Self, forgetting: Collection[str] = ()) -> Self:
        """The keys that were given here, then those that were given in `earlier`, then the defaults."""
        kept = {key: value for key, value in earlier if key in earlier.model_fields_set}
        kept = {key: value for key, value in kept.items() if {key, key.partition(".")[0]}.isdisjoint(forgetting)}
        return earlier._merged(kept, self, self.model_fields_set)

    def as_given(self, keys: Iterable[str]) -> Self:
        """The same values, of which only these count as given by the user."""
        copy = self.model_copy()
        copy.model_fields_set.intersection_update(keys)
        return copy

    def _merged(self, kept: dict[str, Any], given: Self, given_keys: set[str]) -> Self:
        kinds = given_keys.intersection(KINDS)
        for kind in kinds:
            is_other_part = getattr(given, kind).replace(":", ".") != getattr(self, kind).replace(":", ".")
            if is_other_part or (kind in self._stored_kinds and holds_target(self._arguments(kind))):
                kept = {key: value for key, value in kept.items() if not key.startswith(f"{kind}.")}
        new = {key: value for key, value in given if key in given_keys}
        result = self.model_construct((self.model_fields_set & kept.keys()) | given_keys, **{**kept, **new})
        result._objects = {**self._objects, **given._objects}
        result._stored_kinds = self._stored_kinds - kinds
        return result

    @classmethod
    def from_stored(cls, keys: Mapping[str, Any]) -> Self:
        """Settings from a run's files. They are data: no part that they name is run unless it is built in."""
        settings = cls(**{key if key in cls.model_fields else f"+{key}": value for key, value in keys.items()})
        settings._stored_kinds = frozenset(KINDS)
        return settings

    def _arguments(self, kind: str) -> dict[str, Any]:
        extras = self.model_extra or {}
        return {key.partition(".")[2]: value for key, value in extras.items() if key.startswith(f"{kind}.")}

    def __repr_args__(self) -> Iterable[tuple[str | None, Any]]:
        """Only the keys that differ from their defaults."""
        fields = type(self).model_fields
        return [(key, value) for key, value in self if key not in fields or value != fields[key].default]

    @model_validator(mode="wrap")
    @classmethod
    def _take_parts_and_own_keys(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        if not isinstance(given, Mapping):
            return validate(given)
        kinds = [kind for kind in KINDS if kind in cls.model_fields]
        given = {SYNONYMS.get(key.lstrip("+"), key): value for key, value in given.items()}
        for key in given:
            if not (key in cls.model_fields or key.startswith("+") or key.partition(".")[0] in kinds):
                raise unknown_key(key, cls.model_fields)
        keys = {key.lstrip("+"): value for key, value in given.items()}
        objects = {}
        for kind in kinds:
            name, arguments, handed_over = _take_apart(kind, keys.get(kind, cls.model_fields[kind].default))
            if kind in keys:
                keys[kind] = name
            if handed_over is not None:
                objects[name] = handed_over
            keys = {f"{kind}.{argument}": value for argument, value in arguments.items()} | keys
            if name in built_in_names(kind):
                _fold_into_flat_keys(kind, name, keys)
        settings = validate(keys)
        settings._objects = objects
        return settings

    @field_validator("device", mode="before")
    @classmethod
    def _gpu_as_lightning_says_it(cls, value: Any) -> Any:
        return "cuda" if value == "gpu" else value

    @field_validator("*")
    @classmethod
    def _absolute(cls, value: Any) -> Any:
        """A run is opened again from other folders, and workers start in their own."""
        return value.expanduser().absolute() if isinstance(value, Path) else value

    def as_json(self) -> dict[str, Any]:
        """Every key. An argument that is no plain value, such as a network, is noted by its type."""
        return to_jsonable_python(dict(self), fallback=lambda value: f"<{type(value).__name__}>")


class CacheSettings(BaseSettings):
    cache: Path | None = Field(
        default=None, description="Folder of extracted tracks; else $FACENAMER_CACHE, else the user's."
    )


def _take_apart(kind: str, choice: Any) -> tuple[str, dict[str, Any], Any]:
    """A part's name, its arguments, and the user's object if it is one. `choice` is a name, a config or an object."""
    arguments: dict[str, Any] = {}
    if isinstance(choice, Mapping):
        if TARGET not in choice:
            raise InputError(f"{kind}: its config needs a {TARGET}")
        arguments = {key: value for key, value in choice.items() if key not in (TARGET, "_partial_", "_convert_")}
        choice = choice[TARGET]
    elif isinstance(choice, partial) and not choice.args:
        arguments = dict(choice.keywords)
        choice = choice.func
    if isinstance(choice, str) and choice in built_in_names(kind):
        ours = built_in(kind, choice)
        if ours.target and (plainest := name_of_target(kind, ours.target)) != choice:  # such as trainer=ddp
            return plainest, {**ours.constants, **arguments}, None
        return choice, arguments, None
    if isinstance(choice, str) and ("." in choice or ":" in choice):
        return name_of_target(kind, choice), arguments, None
    if choice is None or isinstance(choice, str | int | float):
        raise InputError(f"{kind}={choice}: choose from {', '.join(built_in_names(kind))}, or give module:name")
    code = choice if is_factory(choice) else type(choice)
    return f"{code.__module__}:{code.__qualname__}", arguments, choice


def _fold_into_flat_keys(kind: str, name: str, keys: dict[str, Any]) -> None:
    """Make `loss.c=10` the same settings as `mil_c=10`, and drop the arguments that only repeat the part's file."""
    ours = built_in(kind, name)
    for argument, flat_key in ours.flat_keys.items():
        if f"{kind}.{argument}" in keys:
            keys[flat_key] = keys.pop(f"{kind}.{argument}")
    for argument, constant in ours.constants.items():
        if keys.get(f"{kind}.{argument}", constant) == constant:
            keys.pop(f"{kind}.{argument}", None)
