"""Compose a short conversation from two public-domain portraits, and name its faces with the real pipeline."""

from facenamer.cli import name
from facenamer.run.folders import runs_home


def run(arguments: list[str]) -> int:
    from facenamer.cli.demo_clip import compose_demo

    folder = compose_demo(runs_home() / "demo-input")
    print(f"Made {folder / 'conversation.mp4'}: Grace speaks first, on the left, and Eileen answers.", flush=True)
    return name.run([str(folder), *arguments])
