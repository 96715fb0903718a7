"""The tables of a run against its JSON export, and a supercut against FFmpeg making the same cuts.

usage: python benchmarks/results.py RUN [RUN ...] [--name NAME] [--rounds N]

Each figure is a whole command's best time over the rounds. A supercut is timed for runs that have video, of NAME or
else of the character seen most. FFmpeg seeks to each cut and has the same encoder settings. Needs ffmpeg.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from processes import run_python

import facenamer
from facenamer.appearances import find_together
from facenamer.appearances.stats import cast_stats
from facenamer.export import Options
from facenamer.export.cuts import Cut, cuts_of
from facenamer.export.encoding import AAC_OPTIONS, H264_OPTIONS
from facenamer.export.supercut import JOINED_GAP_S, SOUND_RATE
from facenamer.export.view import views

Timer = Callable[[], float]


def command_s(*arguments: object) -> float:
    return run_python("-m", "facenamer", *arguments)[1]


def ffmpeg_s(cuts: list[Cut], output: Path) -> float:
    command = ["ffmpeg", "-v", "error", "-y"]
    for cut in cuts:
        command += ["-ss", str(cut.start_s), "-to", str(cut.end_s), "-i", str(cut.view.episode.video)]
    inputs = "".join(f"[{index}:v][{index}:a]" for index in range(len(cuts)))
    command += ["-filter_complex", f"{inputs}concat=n={len(cuts)}:v=1:a=1", "-c:v", "libx264", "-pix_fmt", "yuv420p"]
    for kind, options in {"v": H264_OPTIONS, "a": AAC_OPTIONS}.items():
        for key, value in options.items():
            command += [f"-{key}:{kind}", value]
    started = time.perf_counter()
    subprocess.run([*command, "-ar", str(SOUND_RATE), "-ac", "2", output], check=True)
    return time.perf_counter() - started


def compare(timers: dict[str, Timer], rounds: int) -> None:
    """The first is the baseline. They take turns, so that a busy moment falls on all alike."""
    timed = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    best_s = {name: min(each[name] for each in timed) for name in timers}
    baseline_s = next(iter(best_s.values()))
    for name, seconds in best_s.items():
        print(f"  {name:<36}{seconds:7.2f} s{seconds / baseline_s:7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--name")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for original in args.runs:
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(original, Path(scratch) / "run", ignore=shutil.ignore_patterns("exports"))
            run = facenamer.open_run(folder)
            print(f"{original}: {len(run.show.episodes)} episodes, {run.show.track_count} tracks")
            export = partial(command_s, "export", folder)
            formats = ("json", "stats", "network", "scenes")
            tables: dict[str, Timer] = {f"export {each}": partial(export, f"format={each}") for each in formats}
            compare(tables | {"stats": partial(command_s, "stats", folder)}, args.rounds)
            if all(episode.video for episode in run.show.episodes):
                name = args.name or cast_stats(run).names[0]
                cuts = cuts_of(find_together(run, [name]), views(run, Options()), JOINED_GAP_S)
                length_s = sum(cut.end_s - cut.start_s for cut in cuts)
                videos: dict[str, Timer] = {
                    f"FFmpeg, {len(cuts)} cuts, {length_s:.0f} s": partial(ffmpeg_s, cuts, Path(scratch) / "cut.mp4"),
                    f"export supercut of {name}": partial(export, "format=supercut", f"name={name}"),
                }
                compare(videos, args.rounds)


if __name__ == "__main__":
    main()
