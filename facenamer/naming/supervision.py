"""What the methods that learn from a transcript do without one."""

import logging

from facenamer.episode import Hints, Show
from facenamer.errors import InputError
from facenamer.settings.text import TranscriptSettings

log = logging.getLogger(__name__)


def has_seeds(hints: Hints) -> bool:
    return bool(hints.labels or (hints.exemplars and hints.exemplars.name))


def check_transcript(
    show: Show, settings: TranscriptSettings, hints: Hints, method: str, directions: bool = True
) -> bool:
    """Whether a line has a speaker or, where those count, a stage direction has a name.

    Without either, labelled faces can still be learnt from; without those too, it raises.
    """
    for script in (episode.script for episode in show.episodes):
        if any(line.speaker for line in script.lines):
            return True
        if directions and any(each.names and not each.is_heading for each in script.directions):
            return True
    needs = "speakers or stage directions" if directions else "speakers"
    cause = "transcripts=ignore leaves it none" if settings.transcripts == "ignore" else "found none"
    if not has_seeds(hints):
        raise InputError(f"method={method} needs a transcript's {needs}, and {cause}; method=dialogue does without")
    log.warning("method=%s has no transcript's %s, so a classifier learns from the labelled faces alone", method, needs)
    return False
