"""See a run with its video in a browser, and correct it. Each correction is saved at once.

Keys: port=N (0 takes any free one)  open=false (start no browser)  labels=FILE (keep the corrections there)
      device=auto|cpu|cuda|mps
From another machine, use a tunnel: ssh -L 8731:127.0.0.1:8731 HOST
"""

import logging
import os
import sys
import threading
import webbrowser
from pathlib import Path

from facenamer.cli.arguments import one_word, settings_from, split_arguments
from facenamer.cli.console import printable
from facenamer.errors import InputError

SETTINGS = ("labels", "device")


def run(arguments: list[str]) -> int:
    words, keys = split_arguments(arguments, ("port", "open", *SETTINGS))
    folder = Path(one_word(words, "a run's folder"))
    port, should_open = keys.pop("port", None), keys.pop("open", "true").lower()
    if port is not None and not (port.isdecimal() and int(port) < 2**16):
        raise InputError(f"port={port}: should be a number from 0 to 65535")
    if should_open not in ("true", "false"):
        raise InputError(f"open={should_open}: should be true or false")
    overrides = settings_from(keys).model_dump(include=set(keys))

    from facenamer.review.live import LiveRun
    from facenamer.review.server import HOST, ReviewServer, listen

    _say_each_notice_once()
    with listen(None if port is None else int(port)) as socket, LiveRun(folder, overrides) as live:
        address = f"http://{HOST}:{socket.getsockname()[1]}/"
        print(
            f"Review at {address}\nCorrections go to {printable(str(live.files.corrections))}\nCtrl+C stops.",
            flush=True,
        )
        if should_open == "true" and _has_screen():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        ReviewServer(live).run([socket])
    return 0


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.stdout.isatty() and (sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)))


def _say_each_notice_once() -> None:
    """The namer and the readers run again after every answer."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_said = record.getMessage() in said
        said.add(record.getMessage())
        return not was_said

    for handler in logging.getLogger("facenamer").handlers:
        handler.addFilter(is_new)
