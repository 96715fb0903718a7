"""The results of a search, as the text of a file."""

import io
import json

from facenamer.appearances.search import Query, SpokenLine, Stretch, find_moments
from facenamer.export import Options
from facenamer.export.contract import Columns
from facenamer.export.cuts import cuts_of
from facenamer.export.summaries import BETWEEN_NAMES
from facenamer.export.view import views
from facenamer.run import Run
from facenamer.support.tables import write_csv

FOUND_FORMATS = ("csv", "json", "edl", "otio")


def format_found(run: Run, query: Query, format: str, fps: float | None = None) -> str:
    moments = find_moments(run, query)
    if format in ("edl", "otio"):
        from facenamer.export.timelines import edl_text, otio_timeline

        cuts = cuts_of(moments, views(run, Options(fps)))
        return edl_text(query.title, cuts) if format == "edl" else otio_timeline(query.title, cuts).to_json_string()
    rows = [each._asdict() | {"start_s": round(each.start_s, 3), "end_s": round(each.end_s, 3)} for each in moments]
    if format == "json":
        return json.dumps(rows, ensure_ascii=False, indent=1) + "\n"
    header = SpokenLine._fields if query.is_for_lines else Stretch._fields
    columns: Columns = {name: [row[name] for row in rows] for name in header}
    if query.is_for_lines:
        columns["on_screen"] = [BETWEEN_NAMES.join(names) for names in columns["on_screen"]]
    file = io.BytesIO()
    write_csv(file, columns)
    return file.getvalue().decode()
