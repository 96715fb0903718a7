"""Accuracy and speed of the text stage on the KIT shows.

usage: python benchmarks/text.py [accuracy] [timing] [cast] [speed]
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

from facenamer.episode import Episode
from facenamer.inputs.episodes import find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.script import Script
from facenamer.settings import Settings
from facenamer.text import ShowText, bring_in_step, find_mentions, read_show_text, resolve_name
from facenamer.text.words import WORD

SHARED = Path(__file__).resolve().parents[2] / "shared"
SHOWS = ("bbt", "buffy")
PAL_SPEEDUP = 25 / 23.976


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


def retimed(episode: Episode, scale: float, shift_s: float) -> Episode:
    def moved(spans: tuple) -> tuple:
        return tuple(replace(s, start_s=scale * s.start_s + shift_s, end_s=scale * s.end_s + shift_s) for s in spans)

    script = episode.script
    return replace(episode, script=replace(script, lines=moved(script.lines), directions=moved(script.directions)))


def worst_error_s(script: Script, truth: Script) -> float:
    return max(abs(line.start_s - true.start_s) for line, true in zip(script.lines, truth.lines, strict=True))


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


def timing() -> None:
    for show in SHOWS:
        scripts = kit_text(SHARED, show, Settings()).scripts
        episodes = [Episode(f.id, load_imported(f), scripts[f.id]) for f in find_episodes(SHARED / "data/kit" / show)]
        print(show, "left alone when in step:", all(bring_in_step(each) is each.script for each in episodes))
        for scale, shift_s in ((1, 4), (PAL_SPEEDUP, 0), (PAL_SPEEDUP, 4)):
            worst_s = max(worst_error_s(bring_in_step(retimed(each, scale, shift_s)), each.script) for each in episodes)
            print(f"{show} times {scale:.4f} plus {shift_s} s: worst error {worst_s:.2f} s")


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
    parts = {part.__name__: part for part in (accuracy, timing, cast, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
