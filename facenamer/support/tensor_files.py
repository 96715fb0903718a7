"""Nested tensors and plain values in one safetensors file, which unlike `torch.save` holds no pickle."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from facenamer.errors import FormatVersionError, InputError
from facenamer.support.files import atomic


def write_tensors(path: Path, version: int, content: Mapping[str, Any]) -> None:
    tensors: dict[str, torch.Tensor] = {}
    described = json.dumps(_encode(content, "", tensors))
    with atomic(path) as scratch:
        save_file(tensors, scratch, {"version": str(version), "content": described})


def read_tensors(path: Path, version: int, what: str) -> dict[str, Any]:
    """The content of a file from `write_tensors`, on the CPU. `what` it should be is for the error."""
    try:
        with safe_open(path, "pt") as file:
            found = file.metadata()["version"]
            content = dict(json.loads(file.metadata()["content"], object_hook=partial(_decode, file)))
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not {what}, or damaged") from error
    if found != str(version):
        raise FormatVersionError.of(path, found, version)
    return content


def _encode(value: Any, name: str, tensors: dict[str, torch.Tensor]) -> Any:
    """Tensors go into `tensors`, named by their place. A mapping becomes pairs because its keys may be numbers."""
    if isinstance(value, torch.Tensor):
        tensors[name] = value.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        return {"tensor": name}
    if isinstance(value, Mapping):
        return {"pairs": [[key, _encode(item, f"{name}/{key}", tensors)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        items = [_encode(item, f"{name}/{index}", tensors) for index, item in enumerate(value)]
        return {"tuple": items} if isinstance(value, tuple) else items
    return value


def _decode(file: Any, value: dict[str, Any]) -> Any:
    if "tensor" in value:
        return file.get_tensor(value["tensor"])
    return tuple(value["tuple"]) if "tuple" in value else dict(value["pairs"])
