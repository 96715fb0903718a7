"""From a path to a Show: the quick checks first, then text, then the long work."""

import logging
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from facenamer.episode import Episode, EpisodeFiles, Show
from facenamer.errors import InputError
from facenamer.extraction import check_video, pin_embedder
from facenamer.extraction.cluster import extract_all
from facenamer.extraction.embedder_choice import keeping_cached_facenet
from facenamer.footage import Footage, comparable
from facenamer.inputs.episodes import find_beside, find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.inputs.mixed_shows import refuse_mixed_shows
from facenamer.inputs.voices import with_sound
from facenamer.progress import progress
from facenamer.run.videos import source_checksum
from facenamer.script import Character
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.stages import LoadingSettings

if TYPE_CHECKING:
    from facenamer.text.drafts import Drafts

AnyLoading = TypeVar("AnyLoading", bound=LoadingSettings)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded(Generic[AnyLoading]):
    show: Show
    settings: AnyLoading  # with the embedder that was used
    problems: dict[str, str] = field(default_factory=dict)  # by episode


def load(
    path: Path,
    settings: AnyLoading,
    *,
    text: bool = True,
    cast_list: bool = True,
    embedder: str | None = None,
    known: Sequence[Character] = (),
    extracted: Mapping[str, Footage] | None = None,
) -> Loaded[AnyLoading]:
    """Read a show. `embedder` and `known` are a saved model's. A bad file costs its own episode and no other.

    Videos whose checksums are in `extracted` are not extracted again. Without `cast_list`, cast.txt is passed over.
    """
    problems: dict[str, str] = {}
    try:
        files = find_episodes(path)
    except InputError:
        from facenamer.inputs.captions import is_photo_folder, load_captioned_photos

        if not is_photo_folder(path):
            raise
        settings = pin_embedder([], settings, embedder)
        if text and settings.method == "dialogue":
            log.info("%s: captioned photos have no dialogue, so they are named by method=em", path.name)
            settings = settings.model_copy(update={"method": "em"})
        return Loaded(load_captioned_photos(path, settings, problems), settings, problems)
    if text and not settings.one_show:
        refuse_mixed_shows(path, files)
    footage = _check_or_import(files, settings, problems, extracted or {})
    files = _usable(files, problems)
    cast_file = find_beside(path, "cast.txt") if text and cast_list else None
    drafts = _read_text(cast_file, files, settings, known) if text else None
    if videos := {each.id: each.video for each in files if each.video and each.id not in footage}:
        if not (embedder or footage):
            settings = keeping_cached_facenet(list(videos.values()), settings)
        settings = pin_embedder(list(videos.values()), settings, embedder)
        spoken = [video for id, video in videos.items() if drafts and _will_have_lines(id, drafts, settings)]
        outcomes = extract_all(list(videos.values()), settings, partial(_hearing, spoken, settings))
        for id, video in videos.items():
            if isinstance(outcome := outcomes[video], str):
                problems[id] = outcome
            else:
                footage[id] = outcome
    files = _usable(files, problems)
    episodes = [Episode(each.id, footage[each.id], video=each.video) for each in files]
    _check_comparable(episodes, embedder)
    show, text_problems = _with_text(path, episodes, files, drafts, settings) if drafts else (Show(tuple(episodes)), {})
    for episode in episodes:
        damage = episode.footage.source.damage and f"{episode.video}: {episode.footage.source.damage}"
        if faults := "; ".join(filter(None, [damage, text_problems.get(episode.id)])):
            problems[episode.id] = faults
    return Loaded(with_sound(show, settings), settings, problems)


def _will_have_lines(id: str, drafts: "Drafts", settings: LoadingSettings) -> bool:
    return id not in drafts.without_subtitles or settings.speech == "auto"


def _hearing(videos: list[Path], settings: LoadingSettings) -> AbstractContextManager[None]:
    if not videos or settings.voice_model == "none":
        return nullcontext()
    from facenamer.inputs.hearing_ahead import hearing_ahead

    return hearing_ahead(videos, settings)


def _check_or_import(
    files: list[EpisodeFiles], settings: ExtractionSettings, problems: dict[str, str], extracted: Mapping[str, Footage]
) -> dict[str, Footage]:
    def read(each: EpisodeFiles) -> Footage | None:
        if each.video and not each.faces:
            if extracted and (footage := extracted.get(source_checksum(each.video, settings.cache))):
                return footage
            check_video(each.video, settings)
            return None
        return load_imported(each)

    imported = {}
    # Unpacking and parsing release the interpreter's lock.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool, progress("Reading", len(files), "episode") as advance:
        for each, reading in [(each, pool.submit(read, each)) for each in files]:
            try:
                if footage := reading.result():
                    imported[each.id] = footage
            except InputError as error:
                problems[each.id] = str(error)
            advance(1)
    return imported


def _usable(files: list[EpisodeFiles], problems: dict[str, str]) -> list[EpisodeFiles]:
    if usable := [each for each in files if each.id not in problems]:
        return usable
    others = f" (and {len(problems) - 1} more episodes could not be read)" if len(problems) > 1 else ""
    raise InputError(problems[files[0].id] + others)


def _read_text(
    cast_file: Path | None, files: list[EpisodeFiles], settings: LoadingSettings, known: Sequence[Character]
) -> "Drafts":
    from facenamer.text.drafts import read_drafts

    drafts = read_drafts(files, cast_file, settings, known)
    _usable(files, drafts.problems)
    return drafts


def _with_text(
    path: Path, episodes: list[Episode], files: list[EpisodeFiles], drafts: "Drafts", settings: LoadingSettings
) -> tuple[Show, dict[str, str]]:
    """The show, and the problems of its text by episode."""
    from facenamer.text.show import join_drafts
    from facenamer.text.sync import lay_on_videos

    drafts = lay_on_videos(drafts, episodes, files, settings)
    untitled = [each for each in episodes if each.video and each.id in drafts.without_subtitles]
    if untitled and settings.speech == "auto":
        from facenamer.text.transcription import with_transcriptions

        drafts = with_transcriptions(drafts, untitled, files, settings)
    _say_missing_subtitles(path, files, drafts, settings)
    text = join_drafts(drafts, settings)
    return Show(tuple(replace(each, script=text.scripts[each.id]) for each in episodes), text.cast), text.problems


def _say_missing_subtitles(path: Path, files: list[EpisodeFiles], drafts: "Drafts", settings: LoadingSettings) -> None:
    missing = drafts.without_subtitles
    if len(missing) == len(files) and not (drafts.known or settings.labels or find_beside(path, "cast")):
        log.warning("%s: has no subtitles, so its faces are tracked and grouped, but all unknown; add some", path.name)
    elif missing:
        log.warning("No subtitles for %s: only faces can give names there", ", ".join(missing))
    for each in files:
        if each.transcript and each.id in missing and settings.transcripts == "use":
            log.warning("%s: not used, since there are no subtitles to give it times", each.transcript)


def _check_comparable(episodes: list[Episode], required: str | None) -> None:
    holder, wanted = (
        ("the saved model", required) if required else (episodes[0].id, episodes[0].footage.source.embedder)
    )
    for episode in episodes:
        if not comparable(found := episode.footage.source.embedder, wanted):
            raise InputError(
                f"{episode.id} has descriptors from the embedder {found} and {holder} from {wanted}; "
                "descriptors of different embedders cannot be compared"
            )
