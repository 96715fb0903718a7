"""What a correction has changed, in words."""

from collections import Counter
from collections.abc import Iterable

from facenamer.episode import Hints
from facenamer.run import Run
from facenamer.script import UNKNOWN

MOST_LISTED = 3  # destinations in one part of a message


def describe_change(before: Run, after: Run) -> str:
    """As in "1 track → Thom; 13 others followed"."""
    renamed = after.hints.renamed_since(before.hints)
    was = [renamed.get(name, name) for name in _shown_names(before)]
    now = _shown_names(after)
    corrected = sorted({*before.hints.labels, *before.hints.alone, *after.hints.labels, *after.hints.alone})
    touched = [row for row in corrected if _said(before.hints, row, renamed) != _said(after.hints, row, {})]
    others = {row for row in range(len(now)) if was[row] != now[row]} - set(touched)
    destinations = {now[row] for row in touched}
    followed = {row for row in others if now[row] in destinations}
    lines = [
        (episode, line)
        for episode, line in before.hints.speakers.keys() | after.hints.speakers.keys()
        if _speaker(before.hints, (episode, line), renamed) != _speaker(after.hints, (episode, line), {})
    ]
    parts = [
        *(f"{old} is now {new}" for old, new in renamed.items()),
        _listed((after.speakers(episode)[line] or UNKNOWN for episode, line in sorted(lines)), "line"),
        _listed((f"Group {after.naming.group[row]}" if now[row] == UNKNOWN else now[row] for row in touched), "track"),
        f"{_count(len(followed), 'other')} followed" if followed else "",
        _listed((now[row] for row in sorted(others - followed)), "other track"),
    ]
    return "; ".join(filter(None, parts)) or "Nothing changed"


def _shown_names(run: Run) -> list[str]:
    return [name if is_face else "not a face" for name, is_face in zip(run.name, run.is_face.tolist(), strict=True)]


def _said(hints: Hints, row: int, renamed: dict[str, str]) -> tuple[str, bool, int | None]:
    label = hints.labels.get(row, "")
    is_alone = row in hints.alone
    return renamed.get(label, label), is_alone, hints.groups.get(row) if is_alone else None


def _speaker(hints: Hints, line: tuple[int, int], renamed: dict[str, str]) -> str:
    name = hints.speakers.get(line, "")
    return renamed.get(name, name)


def _listed(destinations: Iterable[str], noun: str) -> str:
    counts = Counter(destinations).most_common()
    parts = [f"{_count(count, noun)} → {name}" for name, count in counts[:MOST_LISTED]]
    if rest := sum(count for _, count in counts[MOST_LISTED:]):
        parts.append(f"{rest} more")
    return ", ".join(parts)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
