from dataclasses import dataclass, replace

import numpy as np
import pytest

from facenamer.episode import Episode, Hints, Show
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.labels import read_labels
from facenamer.naming import name_show
from facenamer.pipeline import load_show
from facenamer.script import Character, Script
from facenamer.settings import Settings
from tests.synthetic import write_show


@dataclass(frozen=True)
class Made:
    """A show with its truth, and ways to change it."""

    show: Show
    name: np.ndarray
    person: np.ndarray

    def naming(self, settings=None, **hints):
        return name_show(self.show, settings or Settings(), Hints(**hints))

    def given(self, **hints):
        naming = self.naming(**hints)
        return np.array(naming.names)[naming.decide(Settings().min_confidence)[0]]

    def accuracy(self, **hints):
        return np.mean(self.given(**hints) == self.name)

    def each(self, change):
        return replace(self, show=replace(self.show, episodes=tuple(map(change, self.show.episodes))))

    def silent(self):
        return self.each(lambda episode: replace(episode, script=Script()))

    def described(self, descriptor):
        rows = {episode.id: self.show.rows(index) for index, episode in enumerate(self.show.episodes)}
        return self.with_table("tracks", lambda episode: {"descriptor": descriptor[rows[episode.id]]})

    def with_table(self, table, columns):
        def change(episode):
            changed = replace(getattr(episode.footage, table), **columns(episode))
            return replace(episode, footage=replace(episode.footage, **{table: changed}))

        return self.each(change)

    def episodes(self, *indices):
        rows = np.r_[tuple(map(self.show.rows, indices))]
        show = replace(self.show, episodes=tuple(self.show.episodes[index] for index in indices))
        return Made(show, self.name[rows], self.person[rows])


def load(folder, truth, transcripts):
    show = load_show(folder, Settings(transcripts=transcripts))
    columns = [read_labels(truth, show, column) for column in ("name", "person")]
    return Made(show, *(np.array([column[row] for row in range(show.track_count)]) for column in columns))


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    return write_show(tmp_path_factory.mktemp("dialogue"))


@pytest.fixture(scope="session")
def made(written):
    return load(*written, "ignore")


@pytest.fixture(scope="session")
def transcribed(written):
    return load(*written, "use")


@pytest.fixture(scope="session")
def kit(shared):
    folder = shared / "data/kit"
    return {
        (name, transcripts): load(folder / name, folder / f"truth/{name}.names.csv", transcripts)
        for name in ("bbt", "buffy", "got")
        for transcripts in ("ignore", "use")
    }


@pytest.fixture(scope="session")
def clip():
    """Build a one-episode show from tracks (start_s, end_s, descriptor), each a large face in the middle."""

    def build(tracks, script=None, cast=(), setup=False, **columns):
        start_s, end_s, descriptor = (np.array(column, dtype=float) for column in zip(*tracks, strict=True))
        time_s = np.linspace(start_s, end_s, 12).T.ravel()
        blank = np.full(len(time_s), np.nan)
        box = np.tile([220.0, 80, 200, 200], (len(time_s), 1))
        cuts = np.unique(start_s)
        footage = Footage(
            Faces(np.repeat(np.arange(len(tracks)), 12), time_s, box, blank, blank),
            Tracks(np.arange(len(tracks)), start_s, end_s, descriptor, **columns),
            Shots(cuts, np.append(cuts[1:], end_s.max()), np.zeros(len(cuts), int), np.array(setup) if setup else None),
            Source("", "made up", "made up", end_s.max(), 640, 360),
        )
        return Show((Episode("clip", footage, script or Script()),), tuple(map(Character, cast)))

    return build
