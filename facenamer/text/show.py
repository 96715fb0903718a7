"""All the text of one show: its cast, and a script for each episode."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facenamer.episode import EpisodeFiles
from facenamer.script import Character, Line, Script
from facenamer.settings.text import TextSettings
from facenamer.text.cast.discovery import discover_cast
from facenamer.text.cast.listing import merge_casts
from facenamer.text.cast.outsiders import find_outsiders, with_outsiders_apart
from facenamer.text.cast.pasted import SaidNames
from facenamer.text.cast.speakers import join_speakers
from facenamer.text.cast.spelling import is_role
from facenamer.text.drafts import Drafts, read_drafts
from facenamer.text.lexicon import ROLES
from facenamer.text.mentions.annotation import annotate
from facenamer.text.unspaced import Spacer
from facenamer.text.words import fold

log = logging.getLogger(__name__)

_ENOUGH_LINES = 50  # to expect a name among them
_RARELY_SAID = 0.02  # names for each line; shows have 0.1 to 0.2


@dataclass(frozen=True)
class ShowText:
    cast: tuple[Character, ...]
    scripts: dict[str, Script]  # for every episode; empty where it has no text
    problems: dict[str, str]  # by episode: the file that could not be read, and why


def read_show_text(
    files: Sequence[EpisodeFiles], cast_file: Path | None, settings: TextSettings, known: Sequence[Character] = ()
) -> ShowText:
    """At the files' own times. `known` is a cast from elsewhere, whose first forms outrank those of `cast_file`."""
    return join_drafts(read_drafts(files, cast_file, settings, known), settings)


def join_drafts(drafts: Drafts, settings: TextSettings) -> ShowText:
    scripts = {episode: draft.script for episode, draft in drafts.by_episode.items()}
    labels = [Counter(line.speaker for line in script.lines if line.speaker) for script in scripts.values()]
    given = _listed_or_found(drafts)
    cast, names = join_speakers(given, labels)
    cast = tuple(_with_role_marked(character, speakers=names.values()) for character in cast)
    # "Hey, man" does not name the speaker that a transcript calls Man.
    named = cast[: len(given)] + tuple(character for character in cast[len(given) :] if not is_role(character.name))
    untranscribed = [draft.script.lines for draft in drafts.by_episode.values() if not draft.has_transcript]
    is_found = not cast or not all(character.listed for character in given)
    others = () if is_found else find_outsiders(cast, untranscribed)
    scripts = {episode: _with_speakers(script, names) for episode, script in scripts.items()}
    everybody, scripts = annotate(scripts, cast + others, named + others, settings)
    if not drafts.listed:  # a saved model or a transcript knows only the people of its own episodes
        return ShowText(everybody, scripts, drafts.problems)
    scripts = {episode: with_outsiders_apart(script, everybody[len(cast) :]) for episode, script in scripts.items()}
    return ShowText(everybody[: len(cast)], scripts, drafts.problems)


def _listed_or_found(drafts: Drafts) -> tuple[Character, ...]:
    """Where there are transcripts, their speakers take the place of a found cast."""
    episodes = [draft.script.lines for draft in drafts.by_episode.values()]
    is_unsaid = _is_unsaid(drafts.listed, episodes)
    if drafts.cast and not is_unsaid:
        return drafts.cast
    has_transcript = any(draft.has_transcript for draft in drafts.by_episode.values())
    found = () if has_transcript else discover_cast(episodes)
    return _instead_of_listed(drafts, found) if is_unsaid else found


def _with_role_marked(character: Character, speakers: Collection[str]) -> Character:
    """A listed Mom or Doctor is whoever is called so, who may be in the list by name too."""
    is_only_called = fold(character.name) in ROLES and not character.aliases and character.name not in speakers
    return replace(character, is_only_titled=True) if is_only_called else character


def _is_unsaid(listed: Sequence[Character], episodes: Sequence[Sequence[Line]]) -> bool:
    """Whether almost no listed name is said or speaks. Of a long show, evenly spread lines tell as well as all."""
    lines = [line for lines in episodes for line in lines]
    lines = lines[:: len(lines) // 3000 + 1]
    if not listed or len(lines) < _ENOUGH_LINES:
        return False
    said = SaidNames(f"{line.speaker}: {line.text}" for line in Spacer(listed).lines(lines))
    times = [max(map(said.times, (character.name, *character.aliases))) for character in listed]
    return sum(times) < _RARELY_SAID * len(lines) and sum(map(bool, times)) < len(listed) / 2


def _instead_of_listed(drafts: Drafts, found: tuple[Character, ...]) -> tuple[Character, ...]:
    log.warning(
        "%s: almost none of its names is said in the subtitles%s. If it is this show's, add each name as the "
        "subtitles spell it, after a comma; `facenamer cast` prints those",
        drafts.cast_file,
        ", so the cast was found from the dialogue" if found else "",
    )
    return merge_casts(drafts.known, found) if found else drafts.cast


def _with_speakers(script: Script, names: dict[str, str]) -> Script:
    """`names` gives the character of each speaker's label."""
    lines = []
    for line in script.lines:
        if line.speaker or "\n" in line.text:
            speaker = names.get(line.speaker, "")
            confidence = line.speaker_confidence if speaker else 0.0
            line = replace(line, text=line.text.replace("\n", " "), speaker=speaker, speaker_confidence=confidence)
        lines.append(line)
    return replace(script, lines=tuple(lines))
