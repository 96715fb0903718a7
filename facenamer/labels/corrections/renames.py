"""A character whom the user calls by a new name.

The text still says the old one. If that were left free, its lines would put it on somebody else's face, so namers
work with the old name, and their answer is given the new one. `renames` maps old names to new.
"""

from collections.abc import Mapping
from dataclasses import replace

from facenamer.episode import Naming


def with_old_names(labels: Mapping[int, str], renames: Mapping[str, str], names: tuple[str, ...]) -> dict[int, str]:
    old_name = {new: old for old, new in _usable(renames, names).items()}
    return {row: old_name.get(name, name) for row, name in labels.items()}


def with_new_names(naming: Naming, renames: Mapping[str, str]) -> Naming:
    if not (renames := _usable(renames, naming.names)):
        return naming
    probability = naming.probability.copy()
    for old, new in renames.items():
        probability[:, naming.names.index(new)] += probability[:, naming.names.index(old)]
        probability[:, naming.names.index(old)] = 0
    reasons = {renames.get(name, name): lines for name, lines in naming.reasons.items() if lines}
    speakers = tuple(tuple(renames.get(name, name) for name in episode) for episode in naming.speakers)
    return replace(naming, probability=probability, reasons=reasons, speakers=speakers)


def _usable(renames: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    """An edited cast may have dropped the old name, or made the two one."""
    return {old: new for old, new in renames.items() if old != new and {old, new} <= set(names[:-1])}
