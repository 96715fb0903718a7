"""Running jobs through Hydra: composing conf/, sweeping, and launching."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from facenamer.cli.arguments import split_arguments
from facenamer.errors import InputError
from facenamer.run.folders import SWEEP, default_output, is_run_folder
from facenamer.settings import Settings, parse_settings, unknown_key
from facenamer.settings.base import SYNONYMS
from facenamer.settings.parts import CONF, KINDS, TARGET, built_in
from facenamer.settings.workers import SLURM_MEMORY_GB
from facenamer.support.files import write_text

SWEEP_FLAGS = ("-m", "--multirun")
FLAGS_WITH_VALUE = ("--cfg", "-c", "--config-dir", "-cd", "--config-name", "-cn", "--package", "-p", "--info", "-i")
PATH_KEYS = {key for key, field in Settings.model_fields.items() if Path in get_args(field.annotation)}


def parse_command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str], list[str]]:
    """The paths, the keys, and Hydra's own flags."""
    flags = []
    rest = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument in (*SWEEP_FLAGS, "--resolve") or argument.partition("=")[0] in FLAGS_WITH_VALUE:
            flags += [argument, next(remaining, "")] if argument in FLAGS_WITH_VALUE else [argument]
        else:
            rest.append(argument)
    words, keys = split_arguments(rest)
    return words, keys, flags


def launch(job: Callable[[Settings], float | None], keys: dict[str, str], flags: Sequence[str]) -> list[Path]:
    """Call `job` once, or once for each point of a sweep. What it returns goes to the sweeper.

    Returns the folders of the runs that a sweep wrote.
    """
    options = get_args_parser().parse_args(flags)
    name = options.config_name or "config"
    keys = {_hydra_key(key): value for key, value in keys.items()}
    keys = _with_implied_keys(keys, has_own_configs=bool(options.config_dir))
    overrides = [_override(key, value, options.multirun) for key, value in keys.items()]
    sweep_id = str(time.time_ns())
    failures: list[Exception] = []

    def single_job(config: DictConfig) -> None:
        try:
            settings = _settings(config, keys)
            # An experiment states all of its settings, and takes none from an earlier run.
            job(settings if "experiment" in keys else settings.as_given(_given_keys(settings, keys)))
        except (InputError, OSError) as error:  # Hydra would put a line of its own before ours
            failures.append(error)

    def sweep_job(config: DictConfig) -> float | None:
        folder = Path(HydraConfig.get().runtime.output_dir)
        metric = job(_settings(config, keys, output=folder))
        if is_run_folder(folder):
            write_text(folder / SWEEP, sweep_id)
        return metric

    with _hydra(options.config_dir, keys) as hydra:
        if options.cfg:
            hydra.show_cfg(name, overrides, options.cfg, options.package, options.resolve)
        elif options.info:
            hydra.show_info(options.info, name, overrides)
        elif options.multirun or hydra.get_mode(name, overrides) == RunMode.MULTIRUN:
            overrides.append("hydra.mode=MULTIRUN")
            hydra.multirun(name, sweep_job, overrides)
            sweep = Path(hydra.compose_config(name, overrides, RunMode.MULTIRUN).hydra.sweep.dir)
            return [mark.parents[1] for mark in sorted(sweep.glob(f"*/{SWEEP}")) if mark.read_text() == sweep_id]
        else:
            hydra.run(name, single_job, overrides)
    if failures:
        raise failures[0]
    return []


@contextmanager
def _hydra(config_dir: str | None, keys: dict[str, str]) -> Iterator[Hydra]:
    """Hydra over conf/, the user's folder and any plugin's. Its errors become one line."""
    version.setbase("1.3")
    store = ConfigStore.instance()
    store.store("settings", Settings().as_json())
    for kind in KINDS:
        for choice in keys.get(kind, "").split(","):
            if ":" in choice:  # `module:name` needs no file
                store.store(choice, {TARGET: choice}, group=kind)
    OmegaConf.register_new_resolver("sweep_folder", _sweep_folder, replace=True)
    search_path = create_config_search_path(f"file://{CONF}")
    if config_dir:
        if not Path(config_dir).is_dir():
            raise InputError(f"{config_dir}: no such folder (--config-dir)")
        search_path.prepend("command-line", f"file://{Path(config_dir).absolute()}", SearchPathQuery("schema"))
    try:
        yield Hydra.create_main_hydra2("facenamer", search_path)
    except (HydraException, OmegaConfBaseException) as error:
        raise _input_error(error) from error
    finally:
        GlobalHydra.instance().clear()


def _hydra_key(key: str) -> str:
    """Lightning's classes have too many arguments to list, so theirs need no `+`. The class itself checks them."""
    return f"++{key}" if key.startswith(("trainer.", "logger.")) else SYNONYMS.get(key, key)


def _settings(config: DictConfig, keys: dict[str, str], **more: Any) -> Settings:
    """Hydra has refused every key that no file or `+` declared, so those that we do not know are the user's own."""
    values: Any = OmegaConf.to_container(config, resolve=True)
    if isinstance(show := values["data"], dict):  # its file holds ordinary keys, which the command line beats
        if unknown := show.keys() - Settings.model_fields.keys():
            raise unknown_key(f"data.{min(unknown)}", [f"data.{key}" for key in Settings.model_fields])
        values |= {key: value for key, value in show.items() if key not in keys}
        values["data"] = HydraConfig.get().runtime.choices["data"]
    marked = {key if key in Settings.model_fields else f"+{key}": value for key, value in values.items()}
    return parse_settings({**marked, **more})


def _given_keys(settings: Settings, keys: dict[str, str]) -> set[str]:
    """The keys that the command line or a config file set."""
    defaults = dict(Settings())
    given = {key for key, value in settings if key not in defaults or value != defaults[key]}
    for key in (key.lstrip("+~") for key in keys):
        kind, _, argument = key.partition(".")
        if argument and kind in KINDS and settings.part(kind).is_built_in:
            key = built_in(kind, getattr(settings, kind)).flat_keys.get(argument, key)
        given.add(key)
    return given


def _with_implied_keys(keys: dict[str, str], has_own_configs: bool) -> dict[str, str]:
    implied = {}
    if not (has_own_configs or "experiment" in keys):
        # `loss.c=10` alone is an argument of the default loss.
        owners = {key.lstrip("+~").partition(".")[0] for key in keys if "." in key}
        implied = {kind: Settings.model_fields[kind].default for kind in KINDS if kind in owners}
    if keys.get("hydra/launcher") == "ray" and not any("object_store_memory" in key for key in keys):
        # The launcher's own default for this stops Ray from joining a running cluster.
        implied["++hydra.launcher.ray.init.object_store_memory"] = "null"
    if keys.get("hydra/launcher") == "submitit_slurm" and not any("mem" in key for key in keys):
        implied["hydra.launcher.mem_gb"] = str(SLURM_MEMORY_GB)
    return {**implied, **keys}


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


def _input_error(error: Exception) -> InputError:
    refused = re.match(r"Could not override '([^']+)'", str(error))
    if not refused:
        return InputError(_one_line(error))
    kind, dot, argument = refused[1].partition(".")
    if dot and kind in KINDS:
        return InputError(f"{refused[1]}: give {kind}=NAME of a part that lists {argument}, or add it as +{refused[1]}")
    return unknown_key(refused[1], [*Settings.model_fields, "experiment"])


def _one_line(error: Exception) -> str:
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, value = error.missing_cfg_file.rpartition("/")
        return f"{group}={value}: choose from {', '.join(name for name in error.options if ':' not in name)}"
    if isinstance(error, OverrideParseException):
        return f"{error.override}: not a value that Hydra can read ({str(error).splitlines()[0]})"
    if str(error).startswith("Ambiguous value"):
        return f"{str(error).splitlines()[0]}: add -m to sweep over the values"
    return " ".join(line for line in str(error).splitlines()[:3] if "http" not in line)
