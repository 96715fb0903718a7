"""See a run with its video in a browser, and correct it. Each correction is saved at once.

Keys: port=N (0 takes any free one)  open=false (start no browser)  labels=FILE (keep the corrections there)
      device=auto|cpu|cuda|mps  method= likelihood= bagging= loss= (again, if the run used a part of your own)
Open the printed address whole: its token keeps other accounts out.
From another machine, use a tunnel: ssh -L 8731:127.0.0.1:8731 HOST
"""

import logging
import os
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from pydantic import Field

from facenamer.cli.arguments import one_word, settings_from, split_arguments, typed_key
from facenamer.support.logs import saying_once
from facenamer.support.wording import printable

SETTINGS = ("labels", "device", "method", "likelihood", "bagging", "loss")


def run(arguments: list[str]) -> int:
    words, keys = split_arguments(arguments, ("port", "open", *SETTINGS))
    folder = Path(one_word(words, "a run's folder"))
    port = typed_key(keys, "port", Annotated[int, Field(ge=0, lt=2**16)], "a number from 0 to 65535")
    should_open = typed_key(keys, "open", bool, "true or false") is not False
    given = {key: value for key, value in keys.items() if key in SETTINGS}
    overrides = {key: value for key, value in settings_from(given) if key in given}

    from facenamer.review.live import LiveRun
    from facenamer.review.server import ReviewServer, listen

    with (
        saying_once(*logging.getLogger("facenamer").handlers),  # the namer and the readers run after every answer
        listen(port) as socket,
        LiveRun(folder, overrides) as live,
        tempfile.TemporaryDirectory() as private,
    ):
        server = ReviewServer(live)
        print(f"Review at {server.address(socket)}")
        print(f"Corrections go to {printable(str(live.files.corrections))}\nCtrl+C stops.", flush=True)
        if should_open and _has_screen():
            _open_browser(server.address(socket), Path(private))
        server.run([socket])
    return 0


def _open_browser(address: str, private_folder: Path) -> None:
    """By way of a file, since every account can read a browser's command line."""
    link = private_folder / "review.html"
    link.write_text(f'<meta http-equiv="refresh" content="0;url={address}"><a href="{address}">Open the review</a>')
    threading.Thread(target=webbrowser.open, args=[link.as_uri()], daemon=True).start()


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.stdout.isatty() and (sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)))
