"""Which exports no longer agree with their run.

They are listed in exports/STALE.txt, and not rewritten unasked: a video takes minutes, and an ELAN file may hold the
user's own work.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from facenamer.errors import InputError
from facenamer.export import EXPORTS, Options
from facenamer.run import Run
from facenamer.run.folders import STATE
from facenamer.support.files import write_text

RECORD = f"{STATE}/exports.json"
STALE_NOTE = f"{EXPORTS}/STALE.txt"
EXPLANATION = "The run has changed since these were exported. `facenamer export RUN` writes them again.\n\n"
NOT_RECORDED = "  (made by release 0.1: export it again with its format=)"


class Export(BaseModel):
    format: str = ""  # empty for a file that was there before the record
    options: Options = Options()
    digest: str = ""  # of the run that it was made from


class Record(BaseModel):
    version: Literal[1] = 1
    digest: str = ""  # of the run as it is now
    files: dict[str, Export] = {}  # by path below exports/

    def stale(self) -> dict[str, Export]:
        return {file: export for file, export in sorted(self.files.items()) if export.digest != self.digest}


def mark_stale(run: Run) -> dict[str, Export]:
    """List the exports that disagree with `run` in the note, and return them."""
    if not (run.folder / EXPORTS).is_dir():
        return {}
    with _updating(run.folder) as record:
        record.digest = _digest(run)
    return record.stale()


@contextmanager
def recording(run: Run, format: str, options: Options) -> Iterator[list[Path]]:
    """Gives a list for the files that the block writes. A correction made meanwhile leaves them stale."""
    export = Export(format=format, options=options, digest=_digest(run))
    with _updating(run.folder) as record:
        record.digest = export.digest
    written: list[Path] = []
    try:
        yield written
    finally:
        with _updating(run.folder) as record:
            record.files |= {path.relative_to(run.folder / EXPORTS).as_posix(): export for path in written}


def _digest(run: Run) -> str:
    """Of all that exports show: the footage, the names and their probabilities, the lines and their speakers."""
    digest = hashlib.sha256(json.dumps([run.naming.names, run.name]).encode())
    for column in (run.naming.probability, run.confidence, run.naming.group, run.by_person, run.is_face):
        digest.update(column.astype(float).round(4).tobytes())
    for index, episode in enumerate(run.show.episodes):
        digest.update(episode.footage.tracks.start_s.tobytes())
        lines = [(line.start_s, line.end_s, line.text) for line in episode.script.lines]
        digest.update(json.dumps([episode.id, episode.footage.source.checksum, lines, run.speakers(index)]).encode())
    return digest.hexdigest()


@contextmanager
def _updating(folder: Path) -> Iterator[Record]:
    exports = folder / EXPORTS
    with FileLock(folder / f"{RECORD}.lock"):
        try:
            record = Record.model_validate_json((folder / RECORD).read_bytes())
        except (FileNotFoundError, ValidationError, InputError):
            record = Record(files=dict.fromkeys(_files_in(exports), Export()))
        yield record
        record.files = {file: export for file, export in record.files.items() if (exports / file).exists()}
        write_text(folder / RECORD, record.model_dump_json())
        rows = [f"{file}{'' if export.format else NOT_RECORDED}\n" for file, export in record.stale().items()]
        if rows:
            write_text(folder / STALE_NOTE, EXPLANATION + "".join(rows))
        else:
            (folder / STALE_NOTE).unlink(missing_ok=True)


def _files_in(exports: Path) -> list[str]:
    """The folder of faces is one export."""
    note = exports.parent / STALE_NOTE
    files = [path.relative_to(exports) for path in exports.rglob("[!.]*") if path.is_file() and path != note]
    return ["faces" if file.parts[0] == "faces" else file.as_posix() for file in files]
