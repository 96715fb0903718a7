"""The user's corrections: a CSV file that only ever gains rows, each tied to a time and a place."""

import logging
from pathlib import Path

from facenamer.episode import Hints, Show
from facenamer.errors import InputError
from facenamer.labels import first_forms
from facenamer.labels.corrections.ledger import read_ledger
from facenamer.labels.corrections.sheet import read_sheet
from facenamer.settings import Settings

log = logging.getLogger(__name__)

CORRECTIONS = "corrections.csv"


def corrections_file(run_folder: Path, settings: Settings) -> Path:
    """Where a run's corrections live: at `labels=`, unless that is a plain file of labels."""
    if settings.labels and (not settings.labels.exists() or is_corrections_file(settings.labels)):
        if (own := run_folder / CORRECTIONS).exists() and own.resolve() != settings.labels.resolve():
            log.warning("%s is kept but not used, because labels= puts the corrections in %s", own, settings.labels)
        return settings.labels
    return run_folder / CORRECTIONS


def is_corrections_file(path: Path) -> bool:
    """True also for an empty file, which can become one."""
    try:
        read_sheet(path)
    except InputError:
        return False
    return path.is_file()


def read_corrections(path: Path, show: Show) -> Hints:
    """The labels and groups that the file gives to rows of the show; none when there is no file."""
    ledger = read_ledger(path, show)
    if ledger.unreadable:
        lines = ", ".join(map(str, ledger.unreadable[:5])) + ", ..." * (len(ledger.unreadable) > 5)
        log.warning("%s: skipped line %s, where time_s, x, y, w and h are not a place in the picture", path, lines)
    if ledger.unmatched:
        log.info("%s: %d corrections point at no track now; they stay in the file", path.name, ledger.unmatched)
    verdicts, numbers = ledger.verdicts, dict[str, int]()
    spelling = first_forms([*(verdict.name for verdict in verdicts.values()), *ledger.renames], show)
    return Hints(
        labels={row: spelling[verdict.name] for row, verdict in verdicts.items() if verdict.name},
        groups={row: numbers.setdefault(v.group, len(numbers)) for row, v in verdicts.items() if v.group},
        renames={spelling[old]: spelling[new] for old, new in ledger.renames.items()},
    )
