"""Filling the cache with speech and voices on a thread of its own, while the pictures are extracted.

The stages that want the sound then find it there. Whatever is missing, they hear themselves, and say what is wrong.
"""

import logging
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from facenamer.footage import Floats
from facenamer.run.videos import source_checksum
from facenamer.settings.stages import LoadingSettings
from facenamer.sound.activity import speech_activity
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.decoding import start_decoding
from facenamer.sound.voices import VoiceDescriber
from facenamer.text.drafts import wanted_language
from facenamer.text.listening import OUTLASTS_S, find_track
from facenamer.video import probe

BYTES_A_SECOND = 4 * RATE_HZ
CHUNK_S = 10
POLL_S = 0.05
log = logging.getLogger(__name__)


@contextmanager
def hearing_ahead(videos: Sequence[Path], settings: LoadingSettings) -> Iterator[None]:
    """When the block ends, the video at hand is heard to its end. After an error in the block, it is dropped."""
    listener = _Listener(settings)
    pool = ThreadPoolExecutor(1, "hearing")
    with ExitStack() as undo:
        try:
            for video in videos:
                pool.submit(listener.try_to_hear, video)
            import torch  # which takes as long as decoding a quarter of an hour

            from facenamer.support.device import pick_device

            undo.callback(torch.set_num_threads, torch.get_num_threads())  # or later threads would start with one
            if pick_device(settings.device).type == "mps":  # which only one thread may use at a time
                listener.stop.set()
            listener.may_use_torch.set()
            yield
            pool.shutdown(cancel_futures=True)
        finally:
            listener.stop.set()
            pool.shutdown(cancel_futures=True)


class _Listener:
    def __init__(self, settings: LoadingSettings) -> None:
        self.settings = settings
        self.describer = VoiceDescriber(settings)
        self.may_use_torch = threading.Event()
        self.stop = threading.Event()

    def try_to_hear(self, video: Path) -> None:
        try:
            self._check_stop()
            if (track := find_track(video, wanted_language(self.settings))) is not None:
                with tempfile.TemporaryFile() as file:
                    self._hear(video, track, file)
        except Exception:
            log.debug("%s: its sound is left for later", video, exc_info=True)

    def _hear(self, video: Path, track: int, file: BinaryIO) -> None:
        decode_once = cache(partial(self._decode, video, track, file))

        def samples() -> Iterator[Floats]:
            decode_once()
            self._enter_torch()
            file.seek(0)
            while chunk := file.read(CHUNK_S * BYTES_A_SECOND):
                self._check_stop()
                yield np.frombuffer(chunk, np.float32)

        checksum = source_checksum(video, self.settings.cache)
        speech = speech_activity(samples, checksum, track, self.settings.cache)
        self.describer.describe(samples, speech, checksum, track)

    def _decode(self, video: Path, track: int, file: BinaryIO) -> None:
        longest_s = probe(video).duration_s + OUTLASTS_S
        with start_decoding(video, track, longest_s, file) as process:
            try:
                self._wait_until(lambda: process.poll() is not None)
            finally:
                process.kill()
        if process.returncode:
            raise CancelledError(f"decoding ended with status {process.returncode}")
        if file.seek(0, os.SEEK_END) >= longest_s * BYTES_A_SECOND:
            raise CancelledError("the file states a wrong length, and only its footage will tell the right one")

    def _enter_torch(self) -> None:
        """With one thread, since extraction has the cores."""
        self._wait_until(self.may_use_torch.is_set)
        import torch

        torch.set_num_threads(1)

    def _wait_until(self, is_done: Callable[[], bool]) -> None:
        while not (is_done() or self.stop.wait(POLL_S)):
            pass
        self._check_stop()

    def _check_stop(self) -> None:
        if self.stop.is_set():
            raise CancelledError
