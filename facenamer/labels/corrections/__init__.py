"""The user's corrections: a CSV file that only ever gains rows. It holds no track number, so it outlives a rerun."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from facenamer.errors import InputError
from facenamer.labels.corrections.sheet import read_sheet
from facenamer.support.files import atomic, read_bytes

log = logging.getLogger(__name__)

CORRECTIONS = "corrections.csv"


@dataclass(frozen=True)
class LabelFiles:
    """Where a run's plain labels and corrections are. `labels=` may name either, or a file that is still to come."""

    run_folder: Path
    given: Path | None  # labels=

    @property
    def has_moved(self) -> bool:
        """The given file is gone, and the run's copy stands in for it."""
        return self.given is not None and not self.given.exists() and self.copy.exists()

    @property
    def is_missing(self) -> bool:
        """Neither the given file nor a copy is there."""
        return self.given is not None and not self.given.exists() and not self.copy.exists()

    @property
    def copy(self) -> Path:
        # Named after the given path, so that the copy of one file never stands in for another.
        digest = hashlib.sha256(os.fsencode(self.given or "")).hexdigest()
        return self.run_folder / "state" / f"labels-{digest[:12]}.csv"

    @property
    def plain(self) -> Path | None:
        path = self.copy if self.has_moved else self.given
        return path if path and path.exists() and not is_corrections_file(path) else None

    @property
    def corrections(self) -> Path:
        own = self.run_folder / CORRECTIONS
        if self.given is None or self.plain:
            return own
        if own.exists() and own.resolve() != self.given.resolve():
            log.warning("%s is kept but not used, because labels= puts the corrections in %s", own, self.given)
        return self.copy if self.has_moved else self.given

    def keep_copy(self) -> None:
        if self.given and self.given.is_file():
            with atomic(self.copy) as scratch:
                scratch.write_bytes(read_bytes(self.given))


def is_corrections_file(path: Path) -> bool:
    """True also for an empty file, which can become one."""
    try:
        read_sheet(path)
    except InputError:
        return False
    return path.is_file()
