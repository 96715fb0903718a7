"""Word error and speed of transcribing the reel, beside transformers' pipeline and faster-whisper with the same model.

usage: python benchmarks/speech.py [--model NAME] [--seconds N] [--faster-whisper MODEL_FOLDER]

faster-whisper needs the model converted: ct2-transformers-converter --model NAME --output_dir MODEL_FOLDER
--copy_files tokenizer.json preprocessor_config.json. Loading a model is not timed.
"""

import argparse
import csv
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from facenamer.footage import Floats
from facenamer.sound.audio import RATE_HZ, dialogue_track, read_samples
from facenamer.sound.recognition import transcribe
from facenamer.sound.silero import speech_probability
from facenamer.sound.whisper import Whisper
from facenamer.text import read_cast
from facenamer.video.probe import open_container, probe

REEL = Path(__file__).resolve().parents[2] / "shared/data/reel"
Transcriber = Callable[[Floats], str]


def ours(model: str) -> Transcriber:
    whisper = Whisper(model, "cpu")
    prompt = ", ".join(each.name for each in read_cast(REEL / "house/cast.txt")) + "."

    def text(samples: Floats) -> str:
        chunks = np.array_split(samples, len(samples) // RATE_HZ)
        sentences = transcribe(whisper, lambda: iter(chunks), speech_probability(chunks), prompt)
        return " ".join(each.text for each in sentences)

    return text


def stock(model: str) -> Transcriber:
    from transformers import pipeline

    recogniser = pipeline("automatic-speech-recognition", model, device="cpu")
    return lambda samples: recogniser(samples, return_timestamps=True)["text"]


def faster_whisper(folder: str) -> Transcriber:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    recogniser = BatchedInferencePipeline(WhisperModel(folder, device="cpu"))
    return lambda samples: " ".join(segment.text for segment in recogniser.transcribe(samples)[0])


def words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--seconds", type=float, default=np.inf, help="of the reel's start")
    parser.add_argument("--faster-whisper")
    arguments = parser.parse_args()
    with (REEL / "truth/house.words.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if float(row["end_s"]) <= arguments.seconds]
    said = words(" ".join(row["text"] for row in rows))
    video = REEL / "house/house.mp4"
    end_s = float(rows[-1]["end_s"])
    with open_container(video) as container:
        sound = np.concatenate(list(read_samples(dialogue_track(container), probe(video), end_s)))
    sound = sound[: round(end_s * RATE_HZ)]
    tools = {"transformers' pipeline": stock(arguments.model), "facenamer": ours(arguments.model)}
    if arguments.faster_whisper:
        tools["faster-whisper"] = faster_whisper(arguments.faster_whisper)
    baseline_s = None
    for name, text_of in tools.items():
        started = time.perf_counter()
        error = Levenshtein.distance(words(text_of(sound)), said) / len(said)
        took_s = time.perf_counter() - started
        baseline_s = baseline_s or took_s
        print(f"{name}: word error {error:.3f}, {took_s:.1f} s, {baseline_s / took_s:.1f} times as fast as the first")
