"""What the review's questions teach, and what an answer and a report cost beside naming the show.

usage: python benchmarks/review.py questions SHOW TRUTH [--seeds N] [--weights FILE] [--min-confidence X]
       python benchmarks/review.py speed SHOW [--episodes N]
       python benchmarks/review.py pages SHOW [--episodes N]

`speed` and `pages` repeat the show's episodes until there are that many. `pages` needs Chromium.
"""

import argparse
import itertools
import platform
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

import facenamer
from facenamer.episode import Show
from facenamer.labels import read_labels
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.active import pick_questions
from facenamer.pipeline import write_run
from facenamer.report import write_report
from facenamer.review.app import Review
from facenamer.review.edits import Edit
from facenamer.review.live import LiveRun
from facenamer.review.questions import next_questions
from facenamer.review.server import ReviewServer, listen
from facenamer.run import Run
from facenamer.script import UNKNOWN

SHOWN = [0, 1, 5, 10, 20]
MEASURES = ("named_precision", "named_recall", "accuracy")

Asker = Callable[[Run], int]


def ask_as_the_review(run: Run) -> int:
    return next_questions(run, 1)[0].row


def ask_by_equation_5(run: Run) -> int:
    return int(pick_questions(run.naming.probability, run.show.column("descriptor"), 1, run.hints.labels)[0])


def ask_at_random(seed: int) -> Asker:
    random = np.random.default_rng(seed)
    return lambda run: int(random.choice(np.flatnonzero(~run.by_person)))


def measure(run: Run, truth: Mapping[int, str]) -> dict[str, float]:
    """Over all tracks of the truth, the answered ones included."""
    given = np.array([run.name[row] for row in truth])
    true = np.array(list(truth.values()))
    named_right = ((given == true) & (true != UNKNOWN)).sum()
    return {
        "named_precision": named_right / max((given != UNKNOWN).sum(), 1),
        "named_recall": named_right / max((true != UNKNOWN).sum(), 1),
        "accuracy": (given == true).mean(),
    }


def measures_by_answer(run: Run, truth: Mapping[int, str], ask: Asker, answers: int) -> list[dict[str, float]]:
    """Before any answer, and after each. An answer gives the one track shown its true name."""
    measures = [measure(run, truth)]
    for _ in range(answers):
        row = ask(run)
        hints = replace(run.hints, labels={**run.hints.labels, row: truth.get(row, UNKNOWN)})
        show = with_hinted_names(run.show, hints)
        run = replace(run, show=show, hints=hints, naming=name_show(show, run.settings, hints))
        measures.append(measure(run, truth))
    return measures


def questions(run: Run, truth_file: Path, seeds: int) -> None:
    truth = read_labels(truth_file, run.show)
    ways = {"the review's questions": [ask_as_the_review]}
    if seeds:
        ways["equation 5 of the EM paper"] = [ask_by_equation_5]
        ways[f"random, mean of {seeds}"] = [ask_at_random(seed) for seed in range(seeds)]
    print(f"{'answers':<45}", *(f"{answers:>5}" for answers in SHOWN))
    for title, askers in ways.items():
        curves = [measures_by_answer(run, truth, ask, SHOWN[-1]) for ask in askers]
        for name in MEASURES:
            means = [np.mean([curve[answers][name] for curve in curves]) for answers in SHOWN]
            print(f"{title:<28} {name:<16}", *(f"{value:.3f}" for value in means))


def repeated(show: Show, count: int) -> Show:
    """The show's episodes over and over, each time with other noise on the faces."""
    random = np.random.default_rng(0)
    episodes = []
    for number, episode in zip(range(1, count + 1), itertools.cycle(show.episodes)):
        own = episode.footage.tracks
        noise = 0.3 * own.descriptor.std(axis=0) * random.normal(size=own.descriptor.shape).astype(np.float32)
        footage = replace(episode.footage, tracks=replace(own, descriptor=own.descriptor + noise))
        episodes.append(replace(episode, id=f"e{number:03}", footage=footage))
    return replace(show, episodes=tuple(episodes))


@contextmanager
def served(run: Run, episodes: int) -> Iterator[dict[str, str]]:
    """The addresses of the report and the review of that many episodes."""
    show = repeated(run.show, episodes)
    folder = run.folder / str(episodes)
    write_run(replace(run, folder=folder, show=show, naming=name_show(show, run.settings), first_group=None))
    server = ReviewServer(LiveRun(folder))  # not entered, so that no naming in the background is timed
    with listen(0) as socket:
        thread = threading.Thread(target=server.run, args=[[socket]])
        thread.start()
        try:
            yield {"report": (folder / "report.html").as_uri(), "review": server.address(socket)}
        finally:
            server.stop()
            thread.join()


def pages(run: Run, episodes: int) -> None:
    """The time from asking for each page until it is drawn, for a tenth of the episodes and for all, in turns."""
    from playwright.sync_api import sync_playwright

    def opening_s(address: str) -> float:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        start = time.perf_counter()
        page.goto(address)
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        seconds = time.perf_counter() - start
        page.close()
        return seconds

    print(platform.platform())
    tenth = max(episodes // 10, 1)
    with sync_playwright() as playwright, served(run, tenth) as few, served(run, episodes) as many:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in few:
            few_s, many_s = np.median([(opening_s(few[name]), opening_s(many[name])) for _ in range(9)], axis=0)
            print(f"{name}: {tenth} episodes {few_s:.2f} s, {episodes} episodes {many_s:.2f} s, {many_s / few_s:.2f} x")


def speed(run: Run, episodes: int) -> None:
    show = repeated(run.show, episodes)
    start = time.perf_counter()
    run = replace(run, show=show, naming=name_show(show, run.settings), first_group=None)
    naming_s = time.perf_counter() - start

    def report(what: str, seconds: float) -> None:
        print(f"{what:<44}{seconds:6.2f} s  {seconds / naming_s:5.2f} x naming")

    print(f"{show.track_count} tracks, {platform.platform()}")
    report("naming the show", naming_s)
    write_run(run)
    start = time.perf_counter()
    size = write_report(run).stat().st_size
    report(f"writing the report ({size / 1e6:.1f} MB)", time.perf_counter() - start)
    with LiveRun(run.folder) as live:
        review = Review(live)
        times = []
        for _ in range(5):
            edit = Edit(action="answer", rows=[review.describe(live.snapshot)["questions"][0]["row"]], name="Someone")
            start = time.perf_counter()
            review.describe(snapshot := live.apply(edit, live.snapshot.layout))
            saved_s = time.perf_counter() - start
            while snapshot.busy:
                snapshot = live.after(snapshot.revision, 60)
            review.describe(snapshot)
            times.append((saved_s, time.perf_counter() - start))
    for what, seconds in zip(("saved and shown", "spread and shown"), np.median(times, axis=0), strict=True):
        report(f"an answer {what} (median of 5)", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["questions", "speed", "pages"])
    parser.add_argument("show", type=Path)
    parser.add_argument("truth", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=10, help="random askers to compare with; 0 compares with none")
    parser.add_argument("--min-confidence", type=float, help="instead of the default")
    parser.add_argument("--episodes", type=int, default=60)
    parser.add_argument("--weights", type=Path, help="evidence weights that were fitted on another show")
    arguments = parser.parse_args()
    if arguments.what == "questions" and not arguments.truth:
        parser.error("questions needs a truth file")
    keys = {"dialogue_weights": arguments.weights, "min_confidence": arguments.min_confidence}
    keys = {key: value for key, value in keys.items() if value is not None}
    with tempfile.TemporaryDirectory() as folder:
        run = facenamer.name(arguments.show, output=folder, transcripts="ignore", **keys)
        if arguments.what == "questions":
            questions(run, arguments.truth, arguments.seeds)
        else:
            {"speed": speed, "pages": pages}[arguments.what](run, arguments.episodes)


if __name__ == "__main__":
    main()
