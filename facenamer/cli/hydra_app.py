"""Running jobs through Hydra: composing conf/, sweeping, and launching."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from facenamer.cli.arguments import split_arguments
from facenamer.errors import InputError
from facenamer.run.folders import default_output
from facenamer.settings import Settings, parse_settings, unknown_key

PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"
SWEEP_FLAGS = ("-m", "--multirun")
FLAGS_WITH_VALUE = ("--cfg", "-c", "--config-dir", "-cd", "--config-name", "-cn", "--package", "-p", "--info", "-i")
PATH_KEYS = {key for key, field in Settings.model_fields.items() if Path in get_args(field.annotation)}


def parse_command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str], list[str]]:
    """The paths, the keys, and Hydra's own flags."""
    flags, rest, remaining = [], [], iter(arguments)
    for argument in remaining:
        if argument in (*SWEEP_FLAGS, "--resolve") or argument.partition("=")[0] in FLAGS_WITH_VALUE:
            flags += [argument, next(remaining, "")] if argument in FLAGS_WITH_VALUE else [argument]
        else:
            rest.append(argument)
    words, keys = split_arguments(rest)
    valid = {*Settings.model_fields, "experiment"}
    for key in keys:
        if not key.startswith(("+", "~")) and key.replace("/", ".").split(".")[0] not in {*valid, "hydra"}:
            raise unknown_key(key, valid)
    return words, keys, flags


def launch(job: Callable[[Settings], float | None], keys: dict[str, str], flags: Sequence[str]) -> None:
    """Call `job` once, or once for each point of a sweep. What it returns goes to the sweeper."""
    is_sweep = any(flag in SWEEP_FLAGS for flag in flags)
    ConfigStore.instance().store("settings", Settings().model_dump(mode="json"))
    OmegaConf.register_new_resolver("sweep_folder", _sweep_folder, replace=True)

    failures: list[Exception] = []

    def task(config: DictConfig) -> float | None:
        values: Any = OmegaConf.to_container(config, resolve=True)
        if HydraConfig.get().mode == RunMode.MULTIRUN:
            return job(parse_settings({**values, "output": HydraConfig.get().runtime.output_dir}))
        try:
            return job(parse_settings(values))
        except (InputError, OSError) as error:  # Hydra would put a line of its own before ours
            failures.append(error)
            return None

    if keys.get("hydra/launcher") == "ray" and not any("object_store_memory" in key for key in keys):
        # The launcher's own default for this stops Ray from joining a running cluster.
        keys = {**keys, "++hydra.launcher.ray.init.object_store_memory": "null"}
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, and not Hydra's traceback printer
    argv = sys.argv
    sys.argv = [argv[0], *flags, *(_override(key, value, is_sweep) for key, value in keys.items())]
    try:
        hydra.main(str(CONF), "config", version_base="1.3")(task)()
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_one_line(error)) from error
    finally:
        sys.argv = argv
    if failures:
        raise failures[0]


def _sweep_folder(output: str | None, input: str | None) -> str:
    return str(Path(output).expanduser()) if output else f"{default_output(Path(input or '.').expanduser())}-sweep"


def _override(key: str, value: str, is_sweep: bool) -> str:
    """Paths are quoted, because commas, brackets, `=` and accents mean other things to Hydra."""
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    if key not in PATH_KEYS or value == "null" or is_quoted:
        return f"{key}={value}"
    several = is_sweep and key != "output" and not os.path.lexists(value)
    paths = [path.replace("${", r"\${") for path in (value.split(",") if several else [value])]
    return f"{key}={','.join(QuotedString(path, Quote.single).with_quotes() for path in paths)}"


def _one_line(error: Exception) -> str:
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, value = error.missing_cfg_file.rpartition("/")
        return f"{group}={value}: choose from {', '.join(error.options)}"
    if isinstance(error, OverrideParseException):
        return f"{error.override}: not a value that Hydra can read ({str(error).splitlines()[0]})"
    if str(error).startswith("Ambiguous value"):
        return f"{str(error).splitlines()[0]}: add -m to sweep over the values"
    return " ".join(line for line in str(error).splitlines()[:3] if "http" not in line)
