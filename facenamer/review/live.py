"""A run that follows its corrections.

A change is on the disk, and shows on its own tracks, before `apply` returns. One thread then names the show again,
and another writes the run's files, so neither holds up the next change. Both the corrections and the run are
watched, because a second server, an editor or a rerun may change them too.
"""

import hashlib
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from facenamer.episode import Hints, Show
from facenamer.errors import InputError
from facenamer.inputs.hints import with_user_labels
from facenamer.labels.corrections import corrections_file
from facenamer.labels.corrections.ledger import read_ledger, save_change, undo_change
from facenamer.pipeline import name_again
from facenamer.pipeline.writing import write_lock, write_run
from facenamer.review.edits import Edit, preview, verdicts_for
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, find_run

log = logging.getLogger(__name__)

WATCH_EVERY_S = 0.5
WRITE_AFTER_S = 1.0  # of quiet, so that a burst of answers is written once

Stamp = tuple[int, int, int] | None


class StaleError(InputError):
    """The page's row numbers are those of an earlier extraction."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    layout: str  # equal while rows mean the same tracks
    revision: int = 0
    changes: tuple[str, ...] = ()
    busy: bool = False  # the latest change has not spread yet
    problem: str = ""


class LiveRun:
    """Use it as a context: on leaving, the run's files are brought up to date."""

    def __init__(self, folder: Path, overrides: Mapping[str, Any] | None = None) -> None:
        self._overrides = overrides
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self.folder = find_run(folder)
        self._run_stamp = _stamp(self.folder / NAMING)
        self._base = self._load()  # naming starts from it each time, so an undone name leaves the cast
        self._corrections_stamp: Stamp = None
        self._unwritten: Run | None = None
        self._writing = threading.Lock()
        self.snapshot = Snapshot(self._base, _layout(self._base.show))
        self._take_corrections()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._keep_naming, self._keep_writing)]

    def __enter__(self) -> "LiveRun":
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        for thread in self._threads:
            thread.join()
        self._follow_files()
        self._spread()
        self._write()

    @property
    def corrections(self) -> Path:
        return corrections_file(self.folder, self._base.settings)

    def close(self) -> None:
        """Stop the threads, and release whoever waits."""
        with self._changed:
            self._closing.set()
            self._changed.notify_all()

    def apply(self, edit: Edit, layout: str) -> Snapshot:
        with self._changed:
            if layout != self.snapshot.layout:
                raise StaleError("The run has been extracted again; reload the page.")
            run, path = self.snapshot.run, self.corrections
            verdicts = verdicts_for(edit, run, read_ledger(path, run.show).verdicts)
            was = run.name[edit.rows[0]] if edit.action == "rename" else ""
            save_change(path, run.show, edit.action, verdicts, was)
            self._take_corrections()
            return self.snapshot

    def undo(self, change: str) -> Snapshot:
        with self._changed:
            if change not in self.snapshot.changes:
                raise InputError("That change has been undone already.")
            undo_change(self.corrections, change)
            self._take_corrections()
            return self.snapshot

    def after(self, revision: int, timeout_s: float) -> Snapshot:
        """The snapshot, as soon as it is later than `revision` or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: self.snapshot.revision > revision or self._closing.is_set(), timeout_s)
            return self.snapshot

    def _load(self) -> Run:
        run = load_run(self.folder)
        return replace(run, settings=run.settings.model_copy(update=self._overrides))

    def _publish(self, snapshot: Snapshot) -> None:
        with self._changed:
            self.snapshot = replace(snapshot, revision=self.snapshot.revision + 1)
            self._changed.notify_all()

    def _complain(self, error: Exception) -> None:
        problem = str(error) if isinstance(error, InputError | OSError) else repr(error)
        with self._changed:
            if problem != self.snapshot.problem:
                log.warning("%s", problem)
                self._publish(replace(self.snapshot, problem=problem))

    def _take_corrections(self) -> None:
        with self._changed:
            path, run = self.corrections, self.snapshot.run
            self._corrections_stamp = _stamp(path)
            hints = with_user_labels(run.hints, run.show, run.settings, self.folder)
            changes = tuple(read_ledger(path, run.show).changes)
            if _says(hints) != _says(run.hints):
                self._publish(replace(self.snapshot, run=preview(run, hints), changes=changes, busy=True, problem=""))
            else:
                self._publish(replace(self.snapshot, changes=changes, problem=""))

    def _follow_files(self) -> None:
        # While the run is being written, a new stamp is our own.
        if self._writing.acquire(blocking=False):
            try:
                if (stamp := _stamp(self.folder / NAMING)) != self._run_stamp:
                    base = self._load()
                    with self._changed:
                        self._base, self._run_stamp, self._unwritten = base, stamp, None
                        self._publish(Snapshot(base, _layout(base.show)))
                        self._take_corrections()
            finally:
                self._writing.release()
        if _stamp(self.corrections) != self._corrections_stamp:
            self._take_corrections()

    def _spread(self) -> None:
        if not self.snapshot.busy:
            return
        try:
            named = name_again(self._base)
        except Exception:
            self._publish(replace(self.snapshot, busy=False))
            raise
        with self._changed:
            # A later change may have come meanwhile. Then what has spread so far shows, and the rest follows.
            hints = self.snapshot.run.hints
            is_latest = _says(named.hints) == _says(hints)
            self._unwritten = named
            self._publish(replace(self.snapshot, run=named if is_latest else preview(named, hints), busy=not is_latest))

    def _write(self) -> None:
        with self._writing:
            with self._changed:
                run, self._unwritten = self._unwritten, None
            if run is None:
                return
            with write_lock(self.folder):
                # A rerun's files are newer than ours, and are never written over.
                if _stamp(self.folder / NAMING) == self._run_stamp:
                    try:
                        write_run(run)
                    finally:
                        self._run_stamp = _stamp(self.folder / NAMING)

    def _keep_naming(self) -> None:
        warm = None
        while not self._closing.is_set():
            try:
                self._follow_files()
                # The default namer keeps its grouping, so do that work while the user reads the first question.
                if warm is not self._base and not self.snapshot.busy and self._base.settings.method == "dialogue":
                    name_again(warm := self._base)
                self._spread()
            except Exception as error:  # corrections must still be saved when a namer or a file fails
                self._complain(error)
            with self._changed:
                self._changed.wait_for(lambda: self.snapshot.busy or self._closing.is_set(), WATCH_EVERY_S)

    def _keep_writing(self) -> None:
        while not self._closing.is_set():
            seen = self.snapshot
            if self.after(seen.revision, WRITE_AFTER_S) is seen and not seen.busy:
                try:
                    self._write()
                except Exception as error:
                    self._complain(error)


def _says(hints: Hints) -> tuple[object, ...]:
    return hints.labels, hints.groups, hints.renames


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _layout(show: Show) -> str:
    digest = hashlib.sha256()
    for episode in show.episodes:
        for part in (ascii(episode.id).encode(), episode.footage.tracks.start_s.tobytes()):
            digest.update(part)
        digest.update(episode.footage.faces.box[episode.footage.first_face[:-1]].tobytes())
    return digest.hexdigest()[:16]
