"""How many cues come back to their place after seeded shifts and breaks, and which subtitles are refused.

usage: python benchmarks/sync.py [shifts] [foreign] [--seeds N] [--ffsubsync PROGRAM]
"""

import argparse
import subprocess
import tempfile
import time
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pysubs2

from facenamer.footage import Floats
from facenamer.pipeline import load_show
from facenamer.settings import Settings
from facenamer.text.sync import Video, cue_spans

DATA = Path(__file__).resolve().parents[2] / "shared/data"
VIDEOS = ("film/tears_of_steel", "reel/house")
KIT = ("kit/bbt", "kit/buffy", "kit/got")
CHANGES = ("shift", "rate", "break", "three breaks", "three scenes less", "all")
TOLERANCE_S = 0.25


def changed(spans_s: Floats, change: str, seed: int) -> tuple[Floats, Floats]:
    """[cue, (start, end)] each: the times as another release would have them, and the true ones of the same cues."""
    random = np.random.default_rng(seed)
    given_s = spans_s.copy()
    is_kept = np.ones(len(spans_s), bool)
    thirds = (len(spans_s) * (np.array([0.12, 0.42, 0.72]) + random.uniform(0, 0.17, 3))).astype(int)
    if change == "break":
        given_s[random.choice(thirds) :] += 30
    for cue in thirds:
        if change in ("three breaks", "all"):
            given_s[cue:] += random.uniform(5, 120)
        elif change == "three scenes less":
            length_s = random.uniform(10, 25)
            is_kept &= (spans_s[:, 1] <= spans_s[cue, 0]) | (spans_s[:, 0] >= spans_s[cue, 0] + length_s)
            given_s[cue:] -= length_s
    if change in ("shift", "all"):
        given_s += random.uniform(2, 400)
    if change in ("rate", "all"):
        given_s *= random.choice([25 / 23.976, 23.976 / 25, 25 / 24, 1.25, 0.8])
    return given_s[is_kept], spans_s[is_kept]


def our_starts_s(video: Video, given_s: Floats) -> Floats:
    fit = video.fit(given_s)
    shift_s = np.nan if fit.is_refuted else 0 if fit.shift_s is None else fit.shift_s
    return fit.scale * given_s[:, 0] + shift_s


def ffsubsync_starts_s(command: list, folder: Path, given_s: Floats, true_s: Floats) -> Floats:
    """It is told how far to search, since it goes astray when it searches as far as we do."""
    subtitles = pysubs2.SSAFile()
    subtitles.extend(
        pysubs2.SSAEvent(round(1000 * start), round(1000 * end), text=f"cue {number}")
        for number, (start, end) in enumerate(given_s)
    )
    subtitles.save(str(folder / "in.srt"))
    reach_s = max(60, int(abs(given_s - true_s).max()) + 10)
    files = ["-i", "in.srt", "-o", "out.srt"]
    subprocess.run([*command, *files, f"--max-offset-seconds={reach_s}"], cwd=folder, capture_output=True, check=True)
    starts_s = np.full(len(given_s), np.nan)
    for event in pysubs2.load(str(folder / "out.srt")):
        starts_s[int(event.text.split()[1])] = event.start / 1000
    return starts_s


def ffsubsync_commands(program: str, video: Path, folder: Path) -> dict[str, list]:
    """Its speech activity is found once, as ours is cached."""
    (link := folder / video.name).symlink_to(video)
    subprocess.run([program, link, "--serialize-speech"], capture_output=True, check=True)
    command = [program, link.with_suffix(".npz")]
    return {"ffsubsync": command, "ffsubsync in pieces": [*command, "--split-penalty=5"]}


def videos_of(show: str) -> list[Video]:
    settings = Settings(sync="off", transcripts="ignore")
    return [Video(episode) for episode in load_show(DATA / show, settings).episodes]


def shifts(seeds: int, ffsubsync: str | None, folder: Path) -> None:
    for show in (*VIDEOS, *KIT):
        videos = videos_of(show)
        moved = sum(each.fit(cue_spans(each.episode.script)).shift_s is not None for each in videos)
        print(f"{show}: {moved} of {len(videos)} moved though in step")
        commands = {"facenamer": []}
        if ffsubsync and show in VIDEOS:
            commands |= ffsubsync_commands(ffsubsync, videos[0].episode.video, folder)
        for change, (name, command) in product(CHANGES, commands.items()):
            started = time.perf_counter()
            is_right = []
            for seed in range(seeds):
                video = videos[seed % len(videos)]
                given_s, true_s = changed(cue_spans(video.episode.script), change, seed)
                starts_s = (
                    ffsubsync_starts_s(command, folder, given_s, true_s) if command else our_starts_s(video, given_s)
                )
                is_right += list(abs(starts_s - true_s[:, 0]) <= TOLERANCE_S)
            took_s = (time.perf_counter() - started) / seeds
            print(f"  {change}, {name}: {np.mean(is_right):.3f} within {TOLERANCE_S} s, in {took_s:.2f} s")


def foreign() -> None:
    groups = {show: videos_of(show) for show in KIT}
    groups["film and reel"] = [video for show in VIDEOS for video in videos_of(show)]
    for name, videos in groups.items():
        pairs = list(permutations(videos, 2))
        refused = sum(video.fit(cue_spans(other.episode.script)).is_refuted for video, other in pairs)
        print(f"{name}: another episode's subtitles are refused in {refused} of {len(pairs)} pairs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["shifts", "foreign"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--ffsubsync", help="its program, which may be in another environment")
    arguments = parser.parse_args()
    if "shifts" in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            shifts(arguments.seeds, arguments.ffsubsync, Path(scratch))
    if "foreign" in arguments.parts:
        foreign()
