"""The `facenamer` command. Each subcommand is a module here, imported only when it is called."""

import gc
import importlib
import io
import os
import signal
import sys
from typing import NoReturn

from facenamer import __version__
from facenamer.cli.console import showing_work
from facenamer.errors import InputError
from facenamer.support.collector import seldom_collecting

COMMANDS = {
    "name": ("PATH... [key=value ...]", "name the faces of a video or a show's folder; -m sweeps"),
    "review": ("RUN [key=value ...]", "see and correct the names in a browser"),
    "stats": ("RUN", "print each character's screen time, speaking time and lines"),
    "find": ("RUN NAME... [says=WORDS]", "list when people are on screen together, or search the lines"),
    "export": ("RUN [format=FORMAT]", "write the run in another tool's format, or renew stale exports"),
    "evaluate": ("run=RUN truth=FILE", "score a run, or rank a sweep"),
    "fit": ("SHOW_OR_RUN... [key=value ...]", "fit the default method's weights to your labelled shows"),
    "table": ("experiment=NAME data=A,B", "run a paper's table over shows, as CSV, Markdown and LaTeX"),
    "cast": ("PATH [key=value ...]", "print the characters found, as a cast.txt to edit"),
    "extract": ("PATH... [key=value ...]", "fill the cache and write the tracks unnamed"),
    "relink": ("RUN FOLDER", "find a run's videos again after they have moved"),
    "cache": ("[clear] [cache=DIR]", "show or clear the cached extractions"),
    "demo": ("[key=value ...]", "name a short conversation made from two portraits"),
    "keys": ("", "list every key with its choices and default"),
}
INTERRUPTED = 130


def usage() -> str:
    rows = [f"  {f'{name} {arguments}':<34}{purpose}" for name, (arguments, purpose) in COMMANDS.items()]
    return "\n".join(["usage: facenamer COMMAND ...", "", "Name every face of a show from its subtitles.", "", *rows])


def main(arguments: list[str] | None = None) -> NoReturn:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # or its idle threads spin for a tenth of a second
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # or torch's threads spin on cores that other jobs need
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not end the job, and a file or pipe gets every letter.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that scratch files are removed
    with seldom_collecting():
        status = run(sys.argv[1:] if arguments is None else arguments)
        gc.freeze()  # or every object is walked once more at exit
    sys.exit(status)


def run(arguments: list[str]) -> int:
    command, *rest = arguments or ["--help"]
    if command in ("-h", "--help", "help", "--version"):
        print(f"facenamer {__version__}" if command == "--version" else usage())
        return 0
    try:
        if command not in COMMANDS:
            raise InputError(f"unknown command {command}; choose from {', '.join(COMMANDS)}")
        module = importlib.import_module(f"facenamer.cli.{command}")
        if {"-h", "--help"} & set(rest):
            print(f"usage: facenamer {command} {COMMANDS[command][0]}\n\n{module.__doc__}".strip())
            return 0
        with showing_work():
            return module.run(rest)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f"facenamer: {describe_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())
