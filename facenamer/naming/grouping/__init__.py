"""Which tracks show the same person, over all episodes of a show."""

from facenamer.episode import Hints, Show
from facenamer.footage import Ints
from facenamer.naming.grouping.constraints import constrain
from facenamer.naming.grouping.looks import Grouping, group_by_looks
from facenamer.settings.dialogue import DialogueSettings


def find_grouping(show: Show, settings: DialogueSettings, hints: Hints) -> Grouping:
    """For a show with at least one track. Asking again with other hints repeats only the hints' part of the work."""
    threshold = settings.group_threshold
    footage = [episode.footage for episode in show.episodes]
    by_looks = show.memo.recall("grouping", (footage, threshold), lambda: group_by_looks(show, threshold))
    return constrain(by_looks, hints)


def group_tracks(show: Show, settings: DialogueSettings, hints: Hints) -> Ints:
    """[track]: the person of each track, numbered from 0 in order of first track."""
    return find_grouping(show, settings, hints).group.copy()
