"""Accuracy and speed of the text stage on the KIT shows.

usage: python benchmarks/text.py [accuracy] [cast] [speed]
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pysubs2

from facenamer.inputs.episodes import find_episodes
from facenamer.script import Script
from facenamer.settings import Settings
from facenamer.text import ShowText, find_mentions, read_show_text, resolve_name
from facenamer.text.words import WORD

SHARED = Path(__file__).resolve().parents[2] / "shared"
SHOWS = ("bbt", "buffy")


def kit_text(shared: Path, show: str, settings: Settings) -> ShowText:
    folder = shared / "data/kit" / show
    return read_show_text(find_episodes(folder), folder / "cast.txt", settings)


def figures(shared: Path, show: str, text: ShowText) -> dict[str, float]:
    """What score.py says of the speakers and mentions."""
    lines: list[tuple] = [("episode", "start_s", "end_s", "text", "speaker")]
    mentions: list[tuple] = [("episode", "start_s", "name", "reference")]
    for episode, script in text.scripts.items():
        lines += [(episode, line.start_s, line.end_s, line.text, line.speaker) for line in script.lines]
        mentions += [(episode, script.lines[m.line].start_s, m.name, m.reference.value) for m in script.mentions]
    measured = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, rows, truth in (("lines", lines, "speakers"), ("mentions", mentions, "mentions")):
            with Path(folder, f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
            command = [sys.executable, shared / "score.py", folder, shared / f"data/kit/truth/{show}.{truth}.csv"]
            measured |= json.loads(subprocess.check_output(command))
    return measured


def accuracy() -> None:
    for show in SHOWS:
        for keys in ({}, {"transcripts": "ignore"}, {"transcripts": "ignore", "mention_rules": "published"}):
            print(show, keys, figures(SHARED, show, kit_text(SHARED, show, Settings(**keys))))
        print(show, "in lower case, unpunctuated", figures(SHARED, show, unpunctuated(show)))


def unpunctuated(show: str) -> ShowText:
    """The show as automatic captions would give it."""
    text = kit_text(SHARED, show, Settings(transcripts="ignore"))
    scripts = {}
    for episode, script in text.scripts.items():
        lines = tuple(replace(line, text=" ".join(WORD.findall(line.text.lower()))) for line in script.lines)
        scripts[episode] = Script(lines, find_mentions(lines, text.cast, Settings()))
    return replace(text, scripts=scripts)


def cast() -> None:
    settings = Settings(transcripts="ignore")
    for show in SHOWS:
        given = kit_text(SHARED, show, settings)
        counts = Counter(mention.name for script in given.scripts.values() for mention in script.mentions)
        found = read_show_text(find_episodes(SHARED / "data/kit" / show), None, settings).cast
        matches = Counter(resolve_name(character.name, given.cast) for character in found)
        often = [name for name, count in counts.items() if count >= 10]
        print(
            f"{show}: {sum(matches[name] == 1 for name in often)} of {len(often)} often named are found once;", end=" "
        )
        print(f"{len(found)} found; not in cast.txt:", [c.name for c in found if not resolve_name(c.name, given.cast)])


def speed() -> None:
    folder = SHARED / "data/kit/bbt"
    files = [replace(each, id=f"{copy}/{each.id}") for copy in range(10) for each in find_episodes(folder)]
    started = time.process_time()
    for each in files:
        pysubs2.load(str(each.subtitles[0]))
    baseline_s = time.process_time() - started
    print(f"pysubs2 alone, {len(files)} episodes: {baseline_s:.2f} CPU s")
    for transcripts in ("ignore", "use"):
        started = time.process_time()
        read_show_text(files, folder / "cast.txt", Settings(transcripts=transcripts))
        took_s = time.process_time() - started
        print(f"transcripts={transcripts}: {took_s:.2f} CPU s, {took_s / baseline_s:.1f} times that")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, cast, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
