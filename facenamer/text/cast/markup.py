"""The rows of a cast list without the markup of the page, wiki or export that they were copied from."""

import html
import re
from collections.abc import Sequence

_KEYED_CHARACTER = re.compile(
    r"""(?i)(?:"(?:character|role)(?:_?name)?": ?"|<(?:character|role)>|^character: )([^"<]+)"""
)
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\]\(\S*\)|\[\"([^\[\]\"]*)\"\]")
_UNSEEN = re.compile(r"<ref\b.*|{{[^{}]*}}|^(?:{\||\|}|==|```).*")
_EMPHASIS = re.compile(r"(?<!\w)(\*\*|''+|[*_])(\w[^*_]*)\1(?!\w)")
_BETWEEN_CELLS = re.compile(r"</t[dh]>|\|\||!!")
_TAG = re.compile(r"</?\w[^<>]*>")
_BETWEEN_PAIRS = re.compile(r"(?<=\))[,;] |[,;] (?=[^,;]+ as )")
_LEAST_ENTRIES = 3


def plain_rows(rows: Sequence[str]) -> list[str]:
    """Of JSON, YAML and the XML of media libraries, only the characters are left. A quoted row stays as it is."""
    keyed = [html.unescape(name) for row in rows for name in _KEYED_CHARACTER.findall(row)]
    if len(keyed) >= _LEAST_ENTRIES:
        return keyed
    if len(rows) == 1 and len(pairs := _BETWEEN_PAIRS.split(re.sub(r"^\w+: ", "", rows[0]))) >= _LEAST_ENTRIES:
        rows = pairs if not rows[0].startswith('"') else rows
    is_html = any("</" in row for row in rows if not row.startswith('"'))
    return [row if row.startswith('"') else _plain(row, is_html) for row in rows]


def _plain(row: str, is_html: bool) -> str:
    row = _LINK.sub(lambda link: link[link.lastindex or 0], _UNSEEN.sub("", row))
    row = _BETWEEN_CELLS.sub("\t", _EMPHASIS.sub(r"\2", row)).removeprefix("! ")
    return (html.unescape(_TAG.sub("", row)) if is_html else row).strip()
