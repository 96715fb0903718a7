"""All the text of one show."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.script import Character, Direction, Line, Script
from facenamer.settings.text import TextSettings
from facenamer.text.cast.listing import merge_casts, read_cast
from facenamer.text.cast.names import index_of, is_role
from facenamer.text.cast.speakers import join_speakers
from facenamer.text.languages import language_code
from facenamer.text.mentions.annotation import annotate
from facenamer.text.subtitles.lines import cue_lines
from facenamer.text.subtitles.sources import choose_cues
from facenamer.text.transcripts.attribution import MIN_AGREEMENT, attribute
from facenamer.text.transcripts.reading import read_transcript

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ShowText:
    cast: tuple[Character, ...]
    scripts: dict[str, Script]  # for every episode; empty where it has no text
    problems: dict[str, str]  # by episode: the file that could not be read, and why


@dataclass
class _Draft:
    """An episode's text before the cast is known: speakers are as their files spell them."""

    lines: list[Line] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    has_transcript: bool = False
    remark: str = ""
    problem: str = ""


def read_show_text(
    files: Sequence[EpisodeFiles], cast_file: Path | None, settings: TextSettings, known: Sequence[Character] = ()
) -> ShowText:
    """`known` is a cast from elsewhere, such as a saved model's. Its first forms outrank those of `cast_file`."""
    language = language_code(settings.language) if settings.language else None
    if settings.language and not language:
        raise InputError(
            f"language={settings.language}: not a language; give a code or name, such as de, ger or German"
        )
    given = merge_casts(known, read_cast(cast_file) if cast_file else ())
    drafts = {episode.id: _read_episode(episode, given, language, settings) for episode in files}
    for remark in sorted({draft.remark for draft in drafts.values()} - {""}):
        log.info(remark)

    labels = [Counter(line.speaker for line in draft.lines if line.speaker) for draft in drafts.values()]
    if not given and not any(draft.has_transcript for draft in drafts.values()):
        given = _cast_from_dialogue([draft.lines for draft in drafts.values()], labels, settings)
    cast, names = join_speakers(given, labels)
    # "Hey, man" does not name the speaker that a transcript calls Man.
    named = cast[: len(given)] + tuple(character for character in cast[len(given) :] if not is_role(character.name))
    scripts = {episode: _script(draft, names) for episode, draft in drafts.items()}
    cast, scripts = annotate(scripts, cast, named, settings)
    return ShowText(cast, scripts, {episode: draft.problem for episode, draft in drafts.items() if draft.problem})


def _read_episode(
    files: EpisodeFiles, cast: tuple[Character, ...], language: str | None, settings: TextSettings
) -> _Draft:
    draft = _Draft()
    try:
        cues, draft.remark = choose_cues(files, language)
        draft.lines = cue_lines(cues, index_of(cast))
        if files.transcript and settings.transcripts == "use":
            _add_transcript(draft, files.transcript, cast)
    except InputError as error:
        draft.problem = str(error)
    return draft


def _add_transcript(draft: _Draft, path: Path, cast: tuple[Character, ...]) -> None:
    if not draft.lines:
        log.warning("%s: not used, since there are no subtitles to give it times", path)
        return
    attribution = attribute(draft.lines, read_transcript(path, index_of(cast)))
    if attribution.agreement < MIN_AGREEMENT:
        log.warning(
            "%s: not used, since only %.0f%% of it matches the subtitles; is it of another episode or language?",
            path,
            100 * attribution.agreement,
        )
        return
    draft.lines, draft.directions, draft.has_transcript = attribution.lines, attribution.directions, True


def _cast_from_dialogue(
    episodes: list[list[Line]], labels: list[Counter[str]], settings: TextSettings
) -> tuple[Character, ...]:
    from facenamer.text.cast.discovery import discover_cast

    try:
        return discover_cast(episodes, settings)
    except InputError as error:
        if all(is_role(label) for counts in labels for label in counts):
            raise
        log.warning("The cast is only the speakers that the subtitles tag. %s", error)
        return ()


def _script(draft: _Draft, names: dict[str, str]) -> Script:
    """`names` gives the character of each speaker's label."""
    lines = []
    for line in draft.lines:
        speaker = names.get(line.speaker, "")
        confidence = line.speaker_confidence if speaker else 0.0
        lines.append(replace(line, text=line.text.replace("\n", " "), speaker=speaker, speaker_confidence=confidence))
    return Script(lines=tuple(lines), directions=tuple(draft.directions))
