"""A run as the Python API returns it: its tables as pandas frames, and its people's faces in a notebook."""

import base64
from dataclasses import fields
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from facenamer.appearances.search import cast_names
from facenamer.appearances.stats import cast_stats
from facenamer.errors import InputError
from facenamer.export.contract import TABLES
from facenamer.export.summaries import network_columns, scene_columns, stats_columns
from facenamer.run import Run
from facenamer.support.rows import evenly

if TYPE_CHECKING:
    import pandas as pd

ALL_TABLES = {**TABLES, "stats": stats_columns, "scenes": scene_columns, "network": network_columns}


class Html(str):
    """Text that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"<HTML with {self.count('<img')} faces; a notebook shows it>"


class Results(Run):
    @classmethod
    def of(cls, run: Run) -> "Results":
        return cls(**{field.name: getattr(run, field.name) for field in fields(run)})

    def table(self, name: str) -> "pd.DataFrame":
        """tracks, faces, lines, mentions, stats, scenes or network, with the columns of its CSV file."""
        if name not in ALL_TABLES:
            raise InputError(f"{name}: no such table; choose from {', '.join(ALL_TABLES)}")
        if not find_spec("pandas"):  # not required, since pyarrow would then import it in every command
            raise InputError("table() needs pandas: pip install pandas")
        return pa.table(ALL_TABLES[name](self)).to_pandas()

    def faces(self, *names: str, count: int = 8) -> Html:
        """For each name, or for everybody, `count` tracks spread evenly from the surest to the least sure."""
        wanted = cast_names(self, names)
        stats = cast_stats(self)
        rows = []
        for name, seconds in zip(stats.names, stats.screen_s.sum(axis=0), strict=True):
            tracks = np.flatnonzero(self.has_name(name))
            if len(tracks) and (name in wanted or not wanted):
                surest_first = tracks[np.argsort(-self.confidence[tracks], kind="stable")]
                pictures = "".join(map(self._picture, surest_first[evenly(len(tracks), count)]))
                facts = f"{seconds:.0f} s, {len(tracks)} tracks"
                rows.append(f'<tr><th>{escape(name)}<td>{facts}<td style="text-align:left">{pictures}')
        return Html(f"<table>{''.join(rows)}</table>")

    def _repr_html_(self) -> str:
        return self.faces()

    def _picture(self, row: int) -> str:
        """Empty for imported tracks, which have no pictures."""
        if not (jpeg := base64.b64encode(self.show.thumbnail(row)).decode()):
            return ""
        episode, track = self.show.locate(row)
        number = episode.footage.tracks.number[track]
        title = escape(f"{episode.id}, track {number}, confidence {self.confidence[row]:.2f}")
        return f'<img src="data:image/jpeg;base64,{jpeg}" title="{title}" width="64" style="display:inline">'
