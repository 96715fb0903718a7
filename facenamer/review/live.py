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
from facenamer.inputs.hints import is_only_record, read_user_files, with_user_labels
from facenamer.labels.corrections import LabelFiles
from facenamer.labels.corrections.ledger import Ledger, save_change, undo_change
from facenamer.labels.corrections.sheet import editing
from facenamer.pipeline.reopening import name_again, preview
from facenamer.pipeline.writing import write_lock, write_run
from facenamer.review.edits import Edit, records_for
from facenamer.review.outcome import describe_change
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, find_run

log = logging.getLogger(__name__)

WATCH_EVERY_S = 0.5
WRITE_AFTER_S = 1.0  # of quiet, so that a burst of answers is written once
RETRY_AFTER_S = 5.0  # a write that failed

Stamp = tuple[int, int, int] | None


class StaleError(InputError):
    """The page's row numbers are those of an earlier extraction."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    layout: str  # equal while rows mean the same tracks and lines
    revision: int = 0
    changes: tuple[str, ...] = ()
    busy: bool = False  # the latest change has not spread yet
    outcome: str = ""  # what the latest change has changed so far
    problem: str = ""  # with reading the files or naming the show
    write_problem: str = ""


class LiveRun:
    """Use it as a context: on leaving, the run's files are brought up to date."""

    def __init__(self, folder: Path, overrides: Mapping[str, Any] | None = None) -> None:
        self._overrides = overrides or {}
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self.folder = find_run(folder)
        self._run_stamp = _stamp(self.folder / NAMING)
        self._base = self._load()
        self._before_change = self._base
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
    def files(self) -> LabelFiles:
        return LabelFiles(self.folder, self._base.settings.labels)

    def close(self) -> None:
        """Stop the threads, and release whoever waits."""
        with self._changed:
            self._closing.set()
            self._changed.notify_all()

    def apply(self, edit: Edit, layout: str) -> Snapshot:
        with self._changed:
            if layout != self.snapshot.layout:
                raise StaleError("The run has been extracted again; reload the page.")
            records = records_for(edit, self.snapshot.run, self._ledger().verdicts)
            save_change(self._writable_corrections(), edit.action, records)
            self._take_corrections()
            return self.snapshot

    def undo(self, change: str) -> Snapshot:
        with self._changed:
            if change not in self.snapshot.changes:
                raise InputError("That change has been undone already.")
            undo_change(self._writable_corrections(), change)
            self._take_corrections()
            return self.snapshot

    def after(self, revision: int, timeout_s: float) -> Snapshot:
        """The snapshot, as soon as it is later than `revision` or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: self.snapshot.revision > revision or self._closing.is_set(), timeout_s)
            return self.snapshot

    def _load(self) -> Run:
        run = load_run(self.folder)
        settings = run.settings.changed(**self._overrides)
        if settings.labels and settings.labels != run.settings.labels and not settings.labels.exists():
            with editing(settings.labels):  # a new place for corrections, which must not pass for a file that is gone
                pass
        return replace(run, settings=settings)

    def _ledger(self) -> Ledger:
        return read_user_files(self.files, self._base.show, self._base.settings)

    def _current_hints(self) -> Hints:
        return with_user_labels(self._base.hints, self._base.show, self._base.settings, self.folder)

    def _writable_corrections(self) -> Path:
        files = self.files
        if files.corrections == files.copy or is_only_record(self._base.hints, files):
            raise InputError(f"{files.given} is gone; start the review again with labels= its new place.")
        return files.corrections

    def _publish(self, snapshot: Snapshot) -> None:
        with self._changed:
            self.snapshot = replace(snapshot, revision=self.snapshot.revision + 1)
            self._changed.notify_all()

    def _complain(self, **problems: Any) -> None:
        """Set `problem` or `write_problem`; an empty text clears it."""
        with self._changed:
            for kind, text in problems.items():
                if text != getattr(self.snapshot, kind):
                    if text:
                        log.warning("%s", text)
                    self._publish(replace(self.snapshot, **problems))

    def _take_corrections(self) -> None:
        with self._changed:
            self._corrections_stamp = _stamp(self.files.corrections)
            hints = self._current_hints()
            snapshot = replace(self.snapshot, changes=tuple(self._ledger().changes), problem="")
            if hints.same_corrections(snapshot.run.hints):
                is_new = snapshot.changes != self.snapshot.changes
                self._publish(replace(snapshot, outcome="Nothing changed") if is_new else snapshot)
                return
            self._before_change = snapshot.run
            run = preview(snapshot.run, hints)
            self._publish(replace(snapshot, run=run, busy=True, outcome=describe_change(self._before_change, run)))

    def _follow_files(self) -> None:
        # While the run is being written, a new stamp is our own.
        if self._writing.acquire(blocking=False):
            try:
                if (stamp := _stamp(self.folder / NAMING)) != self._run_stamp:
                    base = self._load()
                    with self._changed:
                        self._base = base
                        self._run_stamp = stamp
                        self._unwritten = None
                        self._publish(Snapshot(base, _layout(base.show)))
                        self._take_corrections()
            finally:
                self._writing.release()
        if _stamp(self.files.corrections) != self._corrections_stamp:
            self._take_corrections()

    def _spread(self) -> None:
        if not self.snapshot.busy:
            return
        try:
            run = name_again(self._base)
            with self._changed:
                self._unwritten = run
                # A later change may have come meanwhile. Then what has spread so far shows, and the rest follows.
                hints = self._current_hints()
                is_behind = not hints.same_corrections(run.hints)
                run = preview(run, hints) if is_behind else run
                outcome = describe_change(self._before_change, run)
                self._publish(replace(self.snapshot, run=run, busy=is_behind, outcome=outcome))
        except Exception:
            self._publish(replace(self.snapshot, busy=False))
            raise

    def _write(self) -> None:
        with self._writing:
            if (run := self._unwritten) is None:
                return
            with write_lock(self.folder):
                # A rerun's files are newer than ours, and are never written over.
                if _stamp(self.folder / NAMING) == self._run_stamp:
                    try:
                        self.files.keep_copy()
                        write_run(run)
                    finally:
                        self._run_stamp = _stamp(self.folder / NAMING)
            with self._changed:
                if self._unwritten is run:
                    self._unwritten = None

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
                self._complain(problem=_reason(error))
            with self._changed:
                self._changed.wait_for(lambda: self.snapshot.busy or self._closing.is_set(), WATCH_EVERY_S)

    def _keep_writing(self) -> None:
        while not self._closing.is_set():
            seen = self.snapshot
            if self.after(seen.revision, WRITE_AFTER_S) is seen and not seen.busy:
                try:
                    self._write()
                    self._complain(write_problem="")
                except Exception as error:
                    self._complain(write_problem=f"Changes are saved, but not yet the run's tables: {_reason(error)}")
                    self._closing.wait(RETRY_AFTER_S)


def _reason(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if isinstance(error, InputError) else repr(error)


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
        digest.update(ascii([line.start_s for line in episode.script.lines]).encode())
    return digest.hexdigest()[:16]
