"""Subtitles made from the sound, for videos that have none."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from facenamer.episode import Episode, EpisodeFiles
from facenamer.errors import InputError
from facenamer.script import Character
from facenamer.settings.text import TextSettings
from facenamer.sound.packing import speech_stretches
from facenamer.support.heard import Arrays, cached
from facenamer.text.cast.listing import read_cast
from facenamer.text.cast.pasted import SaidNames
from facenamer.text.drafts import Drafts, draft_of, wanted_language
from facenamer.text.listening import Sound, hear
from facenamer.text.subtitles.cues import Cue, as_arrays, from_arrays
from facenamer.text.subtitles.lines import clean_cues
from facenamer.text.subtitles.sources import Subtitles
from facenamer.text.words import WORD, fold, undoubled

if TYPE_CHECKING:
    from facenamer.sound.whisper import Whisper

log = logging.getLogger(__name__)

_RECIPE = 3  # raised whenever the same model would give other cues
_LEAST_SPEECH_S = 2.0
_PROMPTED_NAMES = 30
_SPELLINGS = {
    r"ph": "f",
    r"c(?=[eiy])|z": "s",
    r"ck|c(?!h)|q": "k",
    r"(?<=[^cs])h|(?<=[^aeiouy])e$": "",
    r"(?<=[aeiouy])tt?(?=[aeiouy])": "d",
    r"[eiy]+": "i",
    r"[ou]+": "o",
}


def with_transcriptions(
    drafts: Drafts, episodes: Sequence[Episode], files: Sequence[EpisodeFiles], settings: TextSettings
) -> Drafts:
    """With drafts for these episodes, as far as their videos hold speech and the model can be had."""
    transcriber = _Transcriber(drafts.cast, settings)
    heard: dict[str, Subtitles] = {}
    for episode in episodes:
        try:
            cues = transcriber.cues(episode)
        except _NoModel as error:
            log.warning("%s: has no subtitles, and was not transcribed: %s", episode.video, error)
            continue
        if cues:
            log.info("%s: has no subtitles, so its speech was transcribed by %s", episode.video, settings.speech_model)
            heard[episode.id] = Subtitles(str(episode.video), cues)
    if heard and drafts.cast_file and not any(draft.label for draft in drafts.by_episode.values()):
        said = SaidNames(cue.text for subtitles in heard.values() for cue in subtitles.cues)
        drafts = replace(drafts, listed=read_cast(drafts.cast_file, said))
    by_episode = dict(drafts.by_episode)
    for each in files:
        if subtitles := heard.get(each.id):
            cues = spelt_as_cast(clean_cues(subtitles), drafts.cast)
            by_episode[each.id] = draft_of(cues, subtitles.label, each, drafts.cast, settings)
    return replace(drafts, by_episode=by_episode)


class _NoModel(Exception):
    pass


class _Transcriber:
    """The model is loaded once, and only for speech that is not in the cache."""

    def __init__(self, cast: Sequence[Character], settings: TextSettings) -> None:
        self._prompt = ", ".join(character.name for character in cast[:_PROMPTED_NAMES]) + "." * bool(cast)
        self._language = wanted_language(settings)
        self._settings = settings
        self._cache = settings.cache

    @cached_property
    def _model(self) -> "Whisper | InputError":
        from facenamer.sound.whisper import Whisper

        try:
            return Whisper(self._settings.speech_model, self._settings.device)
        except InputError as error:
            return error

    def cues(self, episode: Episode) -> list[Cue]:
        sound = hear(episode, self._language, self._cache)
        if sound is None:
            return []
        stretches_s = speech_stretches(sound.speech)
        if (stretches_s[:, 1] - stretches_s[:, 0]).sum() < _LEAST_SPEECH_S:
            return []
        recipe = (_RECIPE, self._settings.speech_model, sound.track, self._prompt)
        checksum = episode.footage.source.checksum
        return from_arrays(cached(self._cache, "words", checksum, recipe, lambda: self._transcribe(episode.id, sound)))

    def _transcribe(self, name: str, sound: Sound) -> Arrays:
        if isinstance(self._model, InputError):
            raise _NoModel(self._model)
        from facenamer.sound.recognition import transcribe

        sentences = transcribe(self._model, sound.samples, sound.speech, self._prompt, name)
        return as_arrays([Cue(each.start_s, each.end_s, each.text) for each in sentences])


def spelt_as_cast(cues: Sequence[Cue], cast: Sequence[Character]) -> list[Cue]:
    """A name that sounds like just one word of the cast becomes that word: Tom for Thom."""
    words = {word for each in cast for form in (each.name, *each.aliases) for word in WORD.findall(form)}
    by_sound: dict[str, set[str]] = defaultdict(set)
    for word in filter(str.istitle, words):
        by_sound[_sound(word)].add(word)
    common = {word for cue in cues for word in WORD.findall(cue.text) if word.islower()}

    def respelt(match: re.Match[str]) -> str:
        word = match[0]
        opens_clause = not match.string[: match.start()].strip() and match.string[match.end() :].startswith(" ")
        if not word.istitle() or word in words or word.lower() in common or opens_clause:
            return word
        alike = by_sound.get(_sound(word), set())
        return next(iter(alike)) if len(alike) == 1 else word

    return [cue._replace(text=re.sub(r"[^\W\d_]{3,}", respelt, cue.text)) for cue in cues]


def _sound(word: str) -> str:
    """One spelling for those that English says alike."""
    word = fold(word)
    for spelling, sound in _SPELLINGS.items():
        word = re.sub(spelling, sound, word)
    return undoubled(word)
