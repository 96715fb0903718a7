"""Adding the voices of its videos to a show."""

import logging
from dataclasses import replace

from facenamer.episode import Episode, Show, Voices
from facenamer.faces.weights import MissingWeightsError
from facenamer.settings.stages import LoadingSettings

log = logging.getLogger(__name__)

WITHOUT_VOICES = "so speakers are told from the picture and the text alone"


def with_sound(show: Show, settings: LoadingSettings) -> Show:
    """Without sound or weights, the episodes stay as they are."""
    spoken = [episode for episode in show.episodes if episode.video and episode.script.lines]
    if settings.voice_model == "none" or not spoken:
        return show
    try:
        heard = _hear_all(spoken, settings)
    except MissingWeightsError as error:
        log.warning("Voices are not used, %s: %s", WITHOUT_VOICES, error)
        return show
    if silent := [episode.id for episode in spoken if not heard.get(episode.id)]:
        log.info("No speech is heard in %s, %s", ", ".join(silent), WITHOUT_VOICES)
    return replace(show, episodes=tuple(replace(each, voices=heard.get(each.id) or None) for each in show.episodes))


def _hear_all(episodes: list[Episode], settings: LoadingSettings) -> dict[str, Voices]:
    from facenamer.sound.voices import VoiceDescriber
    from facenamer.text.drafts import wanted_language
    from facenamer.text.listening import hear

    describer = VoiceDescriber(settings)
    return {
        episode.id: describer.describe(sound.samples, sound.speech, episode.footage.source.checksum, sound.track)
        for episode in episodes
        if (sound := hear(episode, wanted_language(settings), settings.cache))
    }
