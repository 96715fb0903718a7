"""Users' text, made fit for a message or a cell."""

import re
from collections.abc import Sequence


def printable(text: str) -> str:
    """Without the control characters, which a terminal would obey and XML cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def one_line(text: str) -> str:
    """Printable, with its words one space apart."""
    return " ".join(printable(text).split())


def first_few(items: Sequence[object], most: int) -> str:
    """As in "a, b and 3 more"."""
    listed = ", ".join(map(str, items[:most]))
    return f"{listed} and {len(items) - most} more" if len(items) > most else listed
