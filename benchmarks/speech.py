"""Word error and speed of transcribing, beside transformers' pipeline and faster-whisper with the same model.

usage: python benchmarks/speech.py [TOOL ...] [--video reel|film] [--model NAME] [--seconds N] [--device cuda]
                                  [--converted FOLDER]

The tools are pipeline, facenamer and faster-whisper, by default the first two. faster-whisper needs the model
converted: ct2-transformers-converter --model NAME --output_dir FOLDER
--copy_files tokenizer.json preprocessor_config.json. Loading a model is not timed.
"""

import argparse
import csv
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pysubs2
from rapidfuzz.distance import Levenshtein

from facenamer.footage import Floats
from facenamer.sound.audio import RATE_HZ, dialogue_track, read_samples
from facenamer.sound.packing import Phrase
from facenamer.sound.recognition import transcribe
from facenamer.sound.silero import speech_probability
from facenamer.sound.whisper import Whisper
from facenamer.text import read_cast
from facenamer.video.probe import open_container, probe

DATA = Path(__file__).resolve().parents[2] / "shared/data"
VIDEOS = {"reel": DATA / "reel/house/house.mp4", "film": DATA / "film/tears_of_steel/tears_of_steel.mp4"}
Transcriber = Callable[[Floats], str]


def ours(model: str, video: Path, device: str) -> Transcriber:
    whisper = Whisper(model, device)
    prompt = ", ".join(each.name for each in read_cast(video.with_name("cast.txt"))) + "."

    def text(samples: Floats) -> str:
        chunks = np.array_split(samples, len(samples) // RATE_HZ)
        sentences = transcribe(whisper, lambda: iter(chunks), speech_probability(chunks), prompt)
        return " ".join(each.text for each in sentences)

    return text


def stock(model: str, device: str) -> Transcriber:
    from transformers import pipeline

    recogniser = pipeline("automatic-speech-recognition", model, device=device)
    return lambda samples: recogniser(samples, return_timestamps=True)["text"]


def faster_whisper(folder: str, device: str) -> Transcriber:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    recogniser = BatchedInferencePipeline(WhisperModel(folder, device=device))
    return lambda samples: " ".join(segment.text for segment in recogniser.transcribe(samples)[0])


def words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def true_phrases(video: str) -> list[Phrase]:
    """The film's are its subtitles, which leave out some of what is heard, and quote a title."""
    if video == "film":
        events = pysubs2.load(str(VIDEOS[video].with_suffix(".srt")))
        return [Phrase(each.start / 1000, each.end / 1000, re.sub(r'^".*"', "", each.plaintext)) for each in events]
    with (DATA / "reel/truth/house.words.csv").open(encoding="utf-8") as file:
        return [Phrase(float(row["start_s"]), float(row["end_s"]), row["text"]) for row in csv.DictReader(file)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("tools", nargs="*", default=["pipeline", "facenamer"])
    parser.add_argument("--video", choices=VIDEOS, default="reel")
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--seconds", type=float, default=np.inf, help="of the video's start")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--converted", help="the model's folder for faster-whisper")
    arguments = parser.parse_args()
    phrases = [each for each in true_phrases(arguments.video) if each.end_s <= arguments.seconds]
    said = words(" ".join(each.text for each in phrases))
    video = VIDEOS[arguments.video]
    end_s = phrases[-1].end_s + 1
    with open_container(video) as container:
        sound = np.concatenate(list(read_samples(dialogue_track(container), probe(video), end_s)))
    sound = sound[: int(end_s * RATE_HZ)]
    loaders = {
        "pipeline": lambda: stock(arguments.model, arguments.device),
        "facenamer": lambda: ours(arguments.model, video, arguments.device),
        "faster-whisper": lambda: faster_whisper(arguments.converted, arguments.device),
    }
    baseline_s = None
    for name in arguments.tools:
        text_of = loaders[name]()
        started = time.perf_counter()
        error = Levenshtein.distance(words(text_of(sound)), said) / len(said)
        took_s = time.perf_counter() - started
        baseline_s = baseline_s or took_s
        print(f"{name}: word error {error:.3f}, {took_s:.1f} s, {baseline_s / took_s:.1f} times as fast as the first")
