"""Every command and the Python API, on small and large inputs, as multiples of a floor timed in the same run.

usage: python benchmarks/commands.py [INPUT ...] [--shared DIR] [--scratch DIR]

The inputs are clip, film, 1080p, 4k, crowd and season; by default all. The floor is a Python that imports torch and
decodes every frame with PyAV; for imported tracks, one that imports torch and unpacks the files. Needs ffmpeg.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from processes import run_python

CHECKOUT = Path(__file__).parents[1]
INPUTS = ("clip", "film", "1080p", "4k", "crowd", "season")
# Seconds of the film, and the width that they are scaled to.
EXCERPTS = {"clip": (10, 1280), "1080p": (120, 1920), "4k": (30, 3840)}
EXCERPT_START_S = 20
SEASON_COPIES = 10
FLOOR = """
import gzip, pathlib, sys, av, torch
for path in pathlib.Path(sys.argv[1]).iterdir():
    if path.suffix == ".gz":
        gzip.decompress(path.read_bytes())
    elif path.suffix == ".mp4":
        container = av.open(str(path))
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            pass
"""


def make_input(name: str, data: Path, folder: Path) -> Path:
    film = data / "film/tears_of_steel"
    if name == "film":
        return film
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    if name == "crowd":
        (folder / "crowd.mp4").symlink_to(data / "clips/crowd_facenet.mp4")
    elif name == "season":
        shutil.copy(data / "kit/bbt/cast.txt", folder)
        for season in range(SEASON_COPIES):
            for file in (data / "kit/bbt").glob("s01*"):
                (folder / file.name.replace("s01", f"s{season + 1:02}")).symlink_to(file)
    else:
        length_s, width = EXCERPTS[name]
        cut = ["ffmpeg", "-v", "error", "-ss", str(EXCERPT_START_S), "-t", str(length_s), "-i"]
        scale = ["-vf", f"scale={width}:-2,pad={width}:{width * 9 // 16}:0:-1", "-preset", "veryfast"]
        subprocess.run([*cut, film / "tears_of_steel.mp4", *scale, folder / "ep.mp4"], check=True)
        subprocess.run([*cut, film / "tears_of_steel.srt", folder / "ep.srt"], check=True)
        shutil.copy(film / "cast.txt", folder)
    return folder


def steps(name: str, show: Path, scratch: Path) -> dict[str, list[object]]:
    keys = {"cache": str(scratch / "cache"), "output": str(scratch / "run"), "embedder": "dlib"}
    typed, command = [f"{key}={value}" for key, value in keys.items()], ["-m", "facenamer"]
    formats = ["json", "parquet", "eaf", "otio", "cvat", "mot", "tracks"] + ["faces"] * (name != "season")
    return {
        "floor": ["-c", FLOOR, show],
        "name, empty cache": [*command, "name", show, *typed],
        "name, cached": [*command, "name", show, *typed],
        "train.py, cached": [CHECKOUT / "train.py", f"input={show}", *typed],
        "Python API, cached": ["-c", f"import facenamer; facenamer.name({str(show)!r}, **{keys})"],
        "extract, cached": [*command, "extract", show, *typed, f"output={scratch / 'tracks'}"],
        **({} if name == "crowd" else {"cast": [*command, "cast", show]}),
        "find": [*command, "find", keys["output"], "unknown"],
        **{f"export {each}": [*command, "export", keys["output"], f"format={each}", "fps=25"] for each in formats},
        "cache": [*command, "cache", typed[0]],
        "--help": [*command, "--help"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="*", default=INPUTS)
    parser.add_argument("--shared", type=Path, default=CHECKOUT.parent / "shared")
    parser.add_argument("--scratch", type=Path, help="keeps the made inputs from one run to the next")
    args = parser.parse_args()
    table: dict[str, dict[str, str]] = {}
    for name in args.inputs:
        with tempfile.TemporaryDirectory() as scratch:
            show = make_input(name, args.shared.absolute() / "data", (args.scratch or Path(scratch)) / name)
            timed = {step: run_python(*arguments)[1:] for step, arguments in steps(name, show, Path(scratch)).items()}
        for step, (seconds, _) in timed.items():
            table.setdefault(step, {})[name] = (
                f"{seconds:.1f} s" if step == "floor" else f"{seconds / timed['floor'][0]:.2f}"
            )
        table.setdefault("peak memory of name", {})[name] = f"{timed['name, empty cache'][1]:.1f} GB"
    print("| | " + " | ".join(args.inputs) + " |\n|---|" + "---:|" * len(args.inputs))
    for step, cells in table.items():
        print(f"| {step} | " + " | ".join(cells.get(name, "") for name in args.inputs) + " |")


if __name__ == "__main__":
    main()
