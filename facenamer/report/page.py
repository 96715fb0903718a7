"""The page: styles, scripts and data joined in one file. The report and the review both come from here."""

import base64
import hashlib
import json
from collections.abc import Sequence
from html import escape
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any

from facenamer.report.summary import summarize
from facenamer.run import Run
from facenamer.support.files import write_text

STATIC = Path(__file__).parent / "static"
VIEW = [
    STATIC / name for name in ("view.css", "base.js", "cards.js", "timeline.js", "charts.js", "person.js", "view.js")
]
THUMBNAIL_BUDGET_BYTES = 4_000_000


def write_report(run: Run) -> Path:
    """Write `report.html` in the run's folder."""
    data = summarize(run)
    data["thumbnails"] = _thumbnails_within_budget(run, data)
    path = run.folder / "report.html"
    write_text(path, render_page(data, [*VIEW, STATIC / "report.js"], reach="data:"))
    return path


def render_page(data: dict[str, Any], files: Sequence[Path], reach: str) -> str:
    """The page, which runs no script but `files`, and loads from nowhere but the policy sources in `reach`."""

    def joined(suffix: str) -> str:
        return "\n".join(file.read_text("utf-8") for file in files if file.suffix == suffix)

    script = '"use strict";\n' + joined(".js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; base-uri 'none'; "
        f"form-action 'none'; img-src {reach}; media-src {reach}; connect-src {reach}"
    )
    return Template((STATIC / "page.html").read_text("utf-8")).substitute(
        title=escape(data["title"].encode(errors="replace").decode()),
        policy=policy,
        style=joined(".css"),
        data=as_json(data),
        script=script,
    )


def as_json(data: dict[str, Any]) -> str:
    """Compact, and without any `<`, so that no text can close the element that holds it."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _thumbnails_within_budget(run: Run, data: dict[str, Any]) -> dict[int, str]:
    """The faces on the cards first, then the least sure tracks, which are the ones worth a look."""
    if not any(episode["thumbnails"] for episode in data["episodes"]):
        return {}
    people = data["people"]
    characters = [row for person in people if person["kind"] == "character" for row in person["faces"]]
    unnamed = (person for person in people if person["kind"] == "unnamed")
    on_cards = [photo["row"] for photo in data["photos"]] + characters
    on_cards += [row for person in islice(unnamed, 100) for row in person["faces"][:3]]
    doubtful = run.confidence.argsort(kind="stable").tolist()
    chosen = {}
    spent = 0
    for row in dict.fromkeys(on_cards + doubtful):
        picture = run.show.thumbnail(row)
        if (spent := spent + len(picture)) > THUMBNAIL_BUDGET_BYTES:
            break
        if picture:
            chosen[row] = base64.b64encode(picture).decode()
    return chosen
