"""TTML (also DFXP, IMSC and iTT), SCC and EBU STL, which ttconv reads."""

import html
import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ttconv import model

from facenamer.errors import InputError
from facenamer.text.subtitles.cues import OPEN_END_S, Cue

logging.getLogger("ttconv").setLevel(logging.CRITICAL + 1)  # it reports every style that it does not know

_DRAFT_NAMESPACE = re.compile(r"http://www\.w3\.org/2006/\d\d/ttaf1")  # DFXP's
# Players take both, though the standard does not: 12.5 or 0:00:12,50 for a time, and &nbsp;.
_LOOSE_TIME = re.compile(r"""(\b(?:begin|end|dur)=["'])((?:\d{1,9}:){0,2}\d{1,9}(?:[.,]\d+)?)(?=["'])""")
_HTML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)\w+;")


def read_ttml(path: Path, text: str) -> list[Cue]:
    from ttconv.imsc.reader import to_model

    text = _DRAFT_NAMESPACE.sub("http://www.w3.org/ns/ttml", text).lstrip("\ufeff \n\t")
    text = _LOOSE_TIME.sub(_in_seconds, text)
    text = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _read(path, "TTML", lambda: to_model(ElementTree.ElementTree(ElementTree.fromstring(text))))


def _in_seconds(time: re.Match[str]) -> str:
    parts = time[2].replace(",", ".").split(":")
    return f"{time[1]}{sum(float(part) * 60**place for place, part in enumerate(reversed(parts))):.3f}s"


def read_scc(path: Path, text: str) -> list[Cue]:
    from ttconv.scc.reader import to_model

    return _read(path, "SCC", lambda: to_model(re.sub(r"(?m)^(\d\d:\d\d:\d\d[:;.]\d\d) +", "\\1\t", text)))


def read_ebu_stl(path: Path, content: bytes) -> list[Cue]:
    from ttconv.stl.reader import to_model

    return _read(path, "EBU STL", lambda: to_model(io.BytesIO(content)))


def _read(path: Path, format_name: str, parse: Callable[[], Any]) -> list[Cue]:
    try:
        document = parse()
        body = document and document.get_body()
        return list(_cues(body, 0.0, None)) if body is not None else []
    except Exception as error:  # ttconv has no error class of its own
        raise InputError(f"{path}: damaged {format_name} subtitles: {error}") from error


def _cues(element: Any, parent_start_s: float, parent_end_s: float | None) -> Iterator[Cue]:
    """An element's times count from its parent's start."""
    start_s = parent_start_s + float(element.get_begin() or 0)
    end_s = parent_end_s if element.get_end() is None else parent_start_s + float(element.get_end())
    if not isinstance(element, model.P):
        for child in element:
            yield from _cues(child, start_s, end_s)
        return
    spans = [child for child in element if isinstance(child, model.Span) and _text(child).strip()]
    start_s += float(min((span.get_begin() or 0 for span in spans), default=0))
    yield Cue(round(start_s, 3), round(start_s + OPEN_END_S if end_s is None else end_s, 3), _text(element).strip())


def _text(element: Any) -> str:
    if isinstance(element, model.Text):
        is_preserved = element.parent().get_space() is model.WhiteSpaceHandling.PRESERVE
        return str(element.get_text() if is_preserved else re.sub(r"\s+", " ", element.get_text()))
    if isinstance(element, model.Br):
        return "\n"
    return "" if isinstance(element, model.Rt | model.Rp) else "".join(map(_text, element))
