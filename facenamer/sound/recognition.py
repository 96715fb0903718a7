"""From a video's speech to timed sentences."""

from itertools import islice

from facenamer.footage import Floats
from facenamer.progress import progress
from facenamer.sound.activity import Samples
from facenamer.sound.packing import Phrase, pack, passed_over, speech_stretches, unpack, window_samples
from facenamer.sound.whisper import Whisper

_BATCH = 16  # windows
_PASSES = 3  # Whisper often stops short in a window, so what it passed over is packed anew


def transcribe(model: Whisper, samples: Samples, speech: Floats, prompt: str = "", name: str = "") -> list[Phrase]:
    """In order of time, in the language that is heard. `speech` is [window of the detector], its probability."""
    sentences: list[Phrase] = []
    language = None
    windows = pack(speech_stretches(speech))
    for _ in range(_PASSES):
        sounds = window_samples(samples(), windows)
        with progress(f"Transcribing {name}", len(windows), "window") as advance:
            for first in range(0, len(windows), _BATCH):
                words, language = model.transcribe(list(islice(sounds, _BATCH)), prompt, language)
                for of_window, stretches_s in zip(words, windows[first:], strict=False):
                    sentences += unpack(of_window, stretches_s)
                advance(len(words))
        windows = pack(passed_over(speech, sentences))
        if not windows:
            break
    return sorted(sentences, key=lambda sentence: sentence.start_s)
