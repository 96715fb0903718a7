"""What extraction knows of one video. Times are a player's seconds; boxes are in displayed pixels."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

IMPORTED = "imported"  # the detector of tracks that came from a table


def describe_columns(table: Any) -> str:
    """A dataclass of columns in one line: each column's shape, and none of its values."""
    columns = {f.name: column for f in fields(table) if (column := getattr(table, f.name)) is not None}
    shapes = (f"{name}={list(getattr(column, 'shape', [len(column)]))}" for name, column in columns.items())
    return f"{type(table).__name__}({', '.join(shapes)})"


def check_rows(table: Any) -> None:
    """Raise unless every column of a dataclass has the same number of rows."""
    rows = {f.name: len(column) for f in fields(table) if (column := getattr(table, f.name)) is not None}
    if len(set(rows.values())) > 1:
        raise ValueError(f"{type(table).__name__} has columns of unequal length: {rows}")


@dataclass(frozen=True, eq=False)
class Faces:
    """A row for each sighting of a face, ordered by track and then by time."""

    track: Ints  # [face], a row of Tracks
    time_s: Floats  # [face]
    box: Floats  # [face, (x, y, w, h)]
    yaw_deg: Floats  # [face], NaN where not known
    lip_motion: Floats  # [face], in the source's own scale, maybe signed; NaN where not known
    landmarks: Floats | None = None  # [face, (eyes, nose, mouth corners), (x, y)]
    score: Floats | None = None  # [face], the detector's confidence

    def __post_init__(self) -> None:
        check_rows(self)
        if self.box.shape[1:] != (4,):
            raise ValueError(f"boxes must be [face, 4], not {self.box.shape}")

    __repr__ = describe_columns

    def __len__(self) -> int:
        return len(self.track)


@dataclass(frozen=True, eq=False)
class Tracks:
    """A row for each run of one face through one shot. Every track has at least one face."""

    number: Ints  # [track], ascending; what users see, and kept for imported tracks
    start_s: Floats  # [track]
    end_s: Floats  # [track]
    descriptor: Floats  # [track, dim], the mean over aligned faces, in the embedder's own scale
    samples: Floats | None = None  # [track, sample, dim], single faces, the best first; NaN past a track's last
    clothing: Floats | None = None  # [track, bin], an HSV histogram that sums to 1; NaN when out of the picture
    thumbnail: tuple[bytes, ...] | None = None  # [track], JPEG

    def __post_init__(self) -> None:
        check_rows(self)
        if self.descriptor.ndim != 2:
            raise ValueError(f"descriptors must be [track, dim], not {self.descriptor.shape}")

    __repr__ = describe_columns

    def __len__(self) -> int:
        return len(self.number)


@dataclass(frozen=True, eq=False)
class Shots:
    """A row for each shot, in order. There is at least one."""

    start_s: Floats  # [shot]
    end_s: Floats  # [shot]
    scene: Ints  # [shot], never falling
    setup: Ints | None = None  # [shot], equal for shots that return to one camera position

    def __post_init__(self) -> None:
        check_rows(self)

    __repr__ = describe_columns

    def __len__(self) -> int:
        return len(self.start_s)

    def at(self, time_s: Floats) -> Ints:
        """The shot that shows at each time."""
        return np.maximum(np.searchsorted(self.start_s, time_s, side="right") - 1, 0)


@dataclass(frozen=True)
class Source:
    """Where footage came from. For imported tracks, the picture's size is the extent of their boxes."""

    checksum: str
    embedder: str  # the network and its weights; see `comparable`
    detector: str
    duration_s: float
    width: int
    height: int
    frame_rate: float | None = None  # the mean; for timecodes, never for times
    damage: str = ""  # how much of a damaged video could be read; empty for a whole one
    details: dict[str, Any] = field(default_factory=dict, repr=False)  # JSON: the other settings that shaped it


def comparable(embedder: str, other: str) -> bool:
    """Whether the descriptors of two sources, or of a source and a saved model, lie in one space."""
    first, second = sorted([embedder, other])
    # Release 0.1 recorded just `facenet`, and read no file but the one named for VGGFace2.
    return first == second or (first == "facenet" and second.startswith("facenet:vggface2"))


@dataclass(frozen=True, eq=False)
class Footage:
    faces: Faces
    tracks: Tracks
    shots: Shots
    source: Source

    def __repr__(self) -> str:
        counts = f"{len(self.tracks)} tracks, {len(self.faces)} faces, {len(self.shots)} shots"
        return f"Footage({counts}, {self.source.duration_s:.1f} s, embedder={self.source.embedder!r})"

    @cached_property
    def track_shot(self) -> Ints:
        """[track], the shot at each track's middle."""
        return self.shots.at((self.tracks.start_s + self.tracks.end_s) / 2)

    @cached_property
    def first_face(self) -> Ints:
        """[track + 1]: the faces of track t are rows first_face[t] to first_face[t + 1]."""
        return np.searchsorted(self.faces.track, np.arange(len(self.tracks) + 1))

    @cached_property
    def middle_face(self) -> Ints:
        """[track], the row of each track's middle face; of two in the middle, the later."""
        return (self.first_face[:-1] + self.first_face[1:]) // 2
