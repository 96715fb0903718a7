"""Saying why few faces were named, and what to do next."""

import logging

from facenamer.episode import Episode
from facenamer.run import Run
from facenamer.script import UNKNOWN, Reference
from facenamer.support.wording import first_few

log = logging.getLogger(__name__)

_FEW = 0.25  # of an episode's screen time
_ENOUGH_ADDRESSES = 10
_MOST_LISTED = 5  # episodes or names
_PROMINENT = 0.03  # of the tracks


def explain_few_names(run: Run) -> None:
    """Episodes with no text are passed over: their cause was given when the show was read."""
    shares = run.naming.outsiders
    if missing := sorted((name for name in shares if shares[name] > _PROMINENT), key=lambda name: -shares[name]):
        log.warning(
            "%s: often seen, but not in cast.txt and so unknown; give each a line, or add it to its character's",
            first_few(missing, _MOST_LISTED),
        )
    seconds = (run.show.column("end_s") - run.show.column("start_s")) * run.is_face
    is_named = ~run.has_name(UNKNOWN)
    by_cause: dict[str, list[str]] = {}
    for index, episode in enumerate(run.show.episodes):
        rows = run.show.rows(index)
        if episode.script.lines and seconds[rows][is_named[rows]].sum() < _FEW * seconds[rows].sum():
            by_cause.setdefault(_cause(run, episode), []).append(episode.id)
    for cause, ids in by_cause.items():
        log.warning("%s: few faces are named, since %s", first_few(ids, _MOST_LISTED), cause)


def _cause(run: Run, episode: Episode) -> str:
    script = episode.script
    addresses = sum(mention.reference != Reference.THIRD_PERSON for mention in script.mentions)
    speakers = sum(bool(line.speaker) for line in script.lines)
    if not script.mentions and not speakers:
        remedy = "check that cast.txt spells the names as they do" if run.show.cast else "write a cast.txt"
        return f"the subtitles name no character; {remedy}, or add a transcript or cast photos"
    if addresses + speakers < _ENOUGH_ADDRESSES:
        return "the subtitles seldom address anybody by name; add more episodes, a transcript or cast photos"
    return (
        "the names in the subtitles do not point clearly at faces; check that the subtitles are this video's, "
        "and name a few groups with `facenamer review`"
    )
