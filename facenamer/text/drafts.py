"""Each episode's text by itself, before it is laid on the video and before the show's speakers are joined."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.script import Character, Line, Script
from facenamer.settings.text import TextSettings
from facenamer.text.cast.listing import merge_casts, read_cast
from facenamer.text.cast.names import NameIndex, index_of
from facenamer.text.cast.pasted import SaidNames
from facenamer.text.languages import language_code
from facenamer.text.speaker_labels import anonymous_labels
from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.lines import clean_cues, cue_lines
from facenamer.text.subtitles.sources import Subtitles, ranked_subtitles
from facenamer.text.transcripts.attribution import MIN_AGREEMENT, attribute
from facenamer.text.transcripts.reading import read_transcript

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    """Speakers are as their files spell them."""

    script: Script = field(default_factory=Script)
    label: str = ""  # of its subtitles; empty if there are none
    has_transcript: bool = False
    problem: str = ""  # a file that could not be read, and why


@dataclass(frozen=True)
class Drafts:
    by_episode: dict[str, Draft]
    other_subtitles: dict[str, Iterator[Subtitles]]  # by episode, to be tried in order if the first do not fit
    known: tuple[Character, ...]  # from elsewhere, such as a saved model
    listed: tuple[Character, ...]  # in the cast file
    cast_file: Path | None

    @property
    def cast(self) -> tuple[Character, ...]:
        return merge_casts(self.known, self.listed)

    @property
    def without_subtitles(self) -> list[str]:
        """The episodes that have none at all, readable and fitting or not."""
        return [episode for episode, draft in self.by_episode.items() if not draft.label and not draft.problem]

    @property
    def problems(self) -> dict[str, str]:
        return {episode: draft.problem for episode, draft in self.by_episode.items() if draft.problem}


def read_drafts(
    files: Sequence[EpisodeFiles], cast_file: Path | None, settings: TextSettings, known: Sequence[Character] = ()
) -> Drafts:
    """A file that cannot be read is a problem of its episode, and the others go on."""
    language = wanted_language(settings)
    ranked = {each.id: ranked_subtitles(each, language, settings.cache) for each in files}
    by_episode = {each.id: Draft() for each in files}
    chosen: dict[str, Subtitles] = {}
    for episode, candidates in ranked.items():
        try:
            if subtitles := next(candidates, None):
                chosen[episode] = subtitles
        except InputError as error:
            by_episode[episode] = Draft(problem=str(error))
    for remark in sorted({subtitles.remark for subtitles in chosen.values()} - {""}):
        log.info(remark)
    cues = {episode: clean_cues(subtitles) for episode, subtitles in chosen.items()}
    said = SaidNames(cue.text for of_episode in cues.values() for cue in of_episode)
    drafts = Drafts(by_episode, ranked, tuple(known), read_cast(cast_file, said) if cast_file else (), cast_file)
    cast = drafts.cast
    for each in files:
        if each.id in chosen:
            by_episode[each.id] = draft_of(cues[each.id], chosen[each.id].label, each, cast, settings)
    return drafts


def wanted_language(settings: TextSettings) -> str | None:
    language = language_code(settings.language) if settings.language else None
    if settings.language and not language:
        raise InputError(
            f"language={settings.language}: not a language; give a code or name, such as de, ger or German"
        )
    return language


def draft_of(
    cues: Sequence[Cue], label: str, files: EpisodeFiles, cast: tuple[Character, ...], settings: TextSettings
) -> Draft:
    """Of clean cues, with the episode's transcript if it has one."""
    names = index_of(cast)
    draft = Draft(Script(_with_voices(cue_lines(cues, names), names)), label)
    if not draft.script.lines:
        log.warning("%s: these subtitles hold only sounds, songs or credits; add those of the dialogue", label)
    if not files.transcript or settings.transcripts != "use" or not draft.script.lines:
        return draft
    try:
        attribution = attribute(draft.script.lines, read_transcript(files.transcript, names))
    except InputError as error:
        return replace(draft, problem=str(error))
    if attribution.agreement < MIN_AGREEMENT:
        log.warning(
            "%s: not used, since only %.0f%% of it matches the subtitles; is it of another episode or language?",
            files.transcript,
            100 * attribution.agreement,
        )
        return draft
    script = Script(_with_voices(attribution.lines, names), directions=tuple(attribution.directions))
    return Draft(script, label, has_transcript=True)


def _with_voices(lines: Sequence[Line], cast: NameIndex) -> tuple[Line, ...]:
    """A numbered speaker is a voice and no name, unless the cast lists it."""
    labels = anonymous_labels(Counter(line.speaker for line in lines if line.speaker), len(lines))
    voices = {label: label if label[-1].isdigit() or label[-2:-1] in " _" else "" for label in labels}
    voices = {label: voice for label, voice in voices.items() if not cast.listed(label)}
    return tuple(
        replace(line, speaker="", speaker_confidence=0.0, voice=voices[line.speaker])
        if line.speaker in voices
        else line
        for line in lines
    )
