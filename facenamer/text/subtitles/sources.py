"""Choosing an episode's full dialogue among the files and streams at hand."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.text.languages import guess_language, language_code
from facenamer.text.subtitles.cues import Cue, one_after_another
from facenamer.text.subtitles.files import read_cues

log = logging.getLogger(__name__)

_FLAGS = {"sdh", "cc", "default", "full"}
_PARTIAL = {"forced", "foreign", "signs", "sign", "songs", "lyrics", "karaoke"}
_COMMENTARY = re.compile(r"comment(?:ary|aries|aires?|arios?|o)?|\w*kommentar|trivia|descriptions|chapters")
_PART = re.compile(r"(?i)(?:s\d+[ ._-]?e|(?<!\d)\d\d?x|(?<![a-z])(?:cd|dis[ck]|part|pt)[ ._-]?)(\d{1,3})(?!\d)")
_FEW_CUES = 150  # a track this short may be partial, so the others are looked at too
_PARTIAL_SHARE = 0.4  # of the cues of the fullest track


@dataclass(frozen=True)
class Subtitles:
    label: str  # the file, or the video and the stream
    cues: list[Cue]
    remark: str = ""  # for the user, if there was a choice of languages


@dataclass
class _Source:
    label: str
    read: Callable[[], list[Cue]]
    tagged_language: str | None = None
    words: set[str] = field(default_factory=set)  # of its name or title, in lower case
    is_slow: bool = False  # to read: by OCR, or by decoding the whole video
    error: InputError | None = None

    @cached_property
    def cues(self) -> list[Cue]:
        try:
            return self.read()
        except InputError as error:
            self.error = error
            return []

    @cached_property
    def language(self) -> str | None:
        if self.tagged_language or self.is_slow:
            return self.tagged_language
        return guess_language(cue.text for cue in self.cues)

    @cached_property
    def size(self) -> int:
        """Its distinct cues."""
        return len({cue.text for cue in self.cues} - {""})

    @property
    def is_partial(self) -> bool:
        return bool(self.words & _PARTIAL) and not self.words & {"full", "dialogue", "non"}

    @property
    def is_commentary(self) -> bool:
        return any(map(_COMMENTARY.fullmatch, self.words))


def ranked_subtitles(files: EpisodeFiles, language: str | None, cache: Path | None = None) -> Iterator[Subtitles]:
    """The likeliest to be the full dialogue first, in `language` (a two-letter code). Each is read when it is needed.

    Raises InputError if there are subtitles and none can be used.
    """
    beside = _file_sources(files, cache)
    inside: list[_Source] = []
    if files.video and not _is_enough(beside, language):
        inside = _stream_sources(files.video, cache, has_files=bool(beside))
    is_first = True
    for source in _ranked(beside + inside, language):
        if is_first:
            _say_choice(source, beside + inside)
        yield Subtitles(source.label, source.cues, _remark(source, beside + inside))
        is_first = False
    if is_first:
        _refuse(beside + inside, language)
    elif files.video and not inside:
        for source in _ranked(_stream_sources(files.video, cache, has_files=True), language):
            yield Subtitles(source.label, source.cues)


def _is_enough(sources: list[_Source], language: str | None) -> bool:
    """Whether the video need not be looked into."""
    best = next(_ranked([source for source in sources if not source.is_slow], language), None)
    return best is not None and language in (None, best.language) and not best.is_partial and best.size >= _FEW_CUES


def _ranked(sources: list[_Source], language: str | None) -> Iterator[_Source]:
    def preference(source: _Source) -> tuple[bool, ...]:
        is_other_language = len(waiting) > 1 and source.language != (language or "en")
        return source.is_partial, is_other_language, is_other_language and source.language is not None, source.is_slow

    waiting = [s for s in sources if not s.is_commentary and (language is None or s.language in (language, None))]
    while waiting:
        ranks = [preference(source) for source in waiting]
        equals = [source for source, rank in zip(waiting, ranks, strict=True) if rank == min(ranks)]
        best = equals[0]
        rivals = [each for each in equals if each.language == best.language] if len(equals) > 1 else equals
        if best.size < _FEW_CUES:
            rivals = [each for each in waiting if not each.is_slow or each in rivals]
        elif best.is_slow:
            rivals = [best]
        if best.size > _PARTIAL_SHARE * max(rival.size for rival in rivals):
            yield best
        waiting.remove(best)


def _say_choice(taken: _Source, sources: list[_Source]) -> None:
    for source in sources:
        if source.error:
            log.warning("%s; %s is used instead", source.error, taken.label)
    if taken.is_partial:
        log.warning(
            "%s: these subtitles are marked as forced, or as signs and songs, so few faces will be named; "
            "add the full subtitles",
            taken.label,
        )


def _remark(taken: _Source, sources: list[_Source]) -> str:
    at_hand = _languages(sources) if len(sources) > 1 else ""
    if "," not in at_hand:
        return ""
    return f"Subtitles: took {taken.language or 'unmarked'} of {at_hand}; language= picks another"


def _languages(sources: list[_Source]) -> str:
    return ", ".join(sorted({s.language or "unmarked" for s in sources if not s.error and not s.is_commentary}))


def _refuse(sources: list[_Source], language: str | None) -> None:
    if error := next((source.error for source in sources if source.error), None):
        raise error
    if language and (at_hand := _languages(sources)):
        raise InputError(f"{sources[0].label}: no subtitles for language={language}; at hand: {at_hand}")
    for source in sources:
        log.warning("%s: not used, since these subtitles are a commentary; add those of the dialogue", source.label)


def _file_sources(files: EpisodeFiles, cache: Path | None) -> list[_Source]:
    stem = PurePosixPath(files.id).name
    by_part: dict[int | None, list[_Source]] = {}
    for path in sorted(files.subtitles):
        own = path.stem[len(stem) :] if path.stem.casefold().startswith(stem.casefold()) else f".{path.stem}"
        numbers = _PART.findall(own)
        by_part.setdefault(int(numbers[-1]) if numbers else None, []).extend(_sources_of(path, own, files, cache))
    if None in by_part or len(by_part) < 2:
        return [source for sources in by_part.values() for source in sources]
    parts = [by_part[number] for number in sorted(filter(None, by_part))]
    languages = dict.fromkeys(source.language for sources in parts for source in sources)
    return [_joined(parts, language) for language in languages]


def _joined(parts: Sequence[list[_Source]], language: str | None) -> _Source:
    """The files of a double episode, or of two discs, one after another."""
    chosen = [next(_ranked(sources, language), sources[0]) for sources in parts]

    def read() -> list[Cue]:
        for source in chosen:
            if not source.cues and source.error:
                raise source.error
        return one_after_another(source.cues for source in chosen)

    return _Source(" and ".join(source.label for source in chosen), read, language, chosen[0].words)


def _sources_of(path: Path, own_name: str, files: EpisodeFiles, cache: Path | None) -> list[_Source]:
    """`own_name` is what the file's name adds to the video's: .en.forced, .en.hi, .2_English."""
    words = _words(own_name) - _words(files.id)
    tags = [tag for tag in re.split(r"[._ ()\[\]]+", own_name.lower()) if tag and tag not in _FLAGS | _PARTIAL]
    tags = tags[-2:] if tags[-1:] == ["hi"] else tags[-1:]  # hearing impaired, or Hindi
    is_tagged = own_name != f".{path.stem}" or re.search(r"[._]", path.stem) is not None
    language = partial(_tagged_language, tags if is_tagged else [])
    if path.suffix.lower() == ".sub" and path.with_suffix(".idx") in files.subtitles:
        return []  # the pictures of that index
    if not _is_container(path):
        is_alone = len(files.subtitles) == 1 and not tags
        return [_Source(str(path), partial(read_cues, path, files.video), None if is_alone else language(), words)]
    try:
        return _container_sources(path, cache, language(), words)
    except InputError:
        message = f"{path}: these subtitles are damaged; a DVD's need both their .idx and their .sub file"
        return [_Source(str(path), list, error=InputError(message))]


def _tagged_language(tags: list[str]) -> str | None:
    return next(filter(None, map(language_code, tags)), None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def _is_container(path: Path) -> bool:
    """A .sub is MicroDVD or SubViewer text, or a DVD's pictures."""
    if path.suffix.lower() == ".sub" and path.is_file():
        with suppress(OSError), path.open("rb") as file:  # reading its cues will say what is wrong
            return file.read(4) == b"\x00\x00\x01\xba"
    return path.suffix.lower() in (".sup", ".idx", ".mks")


def _container_sources(path: Path, cache: Path | None, language: str | None, words: set[str]) -> list[_Source]:
    from facenamer.text.subtitles.streams import list_streams, read_stream

    sources = []
    for stream in list_streams(path):
        code = language_code(stream.language) or language
        read = partial(read_stream, path, stream.index, code, cache)
        label = f"{path}, stream {stream.index}"
        sources.append(_Source(label, read, code, words | _words(stream.description), stream.is_bitmap))
    return sources


def _stream_sources(video: Path, cache: Path | None, has_files: bool) -> list[_Source]:
    from facenamer.text.subtitles.streams import has_closed_captions, read_closed_captions

    try:
        sources = _container_sources(video, cache, None, set())
        if not sources and not has_files and has_closed_captions(video):
            sources = [_Source(f"{video}, closed captions", partial(read_closed_captions, video, cache), is_slow=True)]
    except InputError:
        if has_files:
            return []
        raise
    return sources
