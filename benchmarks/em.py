"""The batched E-step against a plain loop over frames and schemes, on the same frames and to the same result.

usage: python benchmarks/em.py [SHOW] [--frames N] [--device auto|cpu|cuda|mps]

SHOW is a folder with transcripts. Without it, the frames are made up, with the sizes of a sitcom's.
"""

import argparse
import itertools
import math
import platform
import sys
import timeit
from pathlib import Path

import numpy as np
import torch

from facenamer.naming.em.links import Links, Members, expect, stack_links
from facenamer.support.device import pick_device

TARGET = 50
SHARE_BY_FACES = (0.5, 0.27, 0.13, 0.06, 0.03, 0.01)  # of frames with 1, 2, ... faces
SHARE_BY_NAMES = (0.45, 0.35, 0.14, 0.06)


def made_up_links(frames: int, face_count: int, name_count: int) -> Links:
    random = np.random.default_rng(0)
    sides = []
    for shares, pool in ((SHARE_BY_FACES, face_count), (SHARE_BY_NAMES, name_count)):
        counts = 1 + random.choice(len(shares), frames, p=shares)
        members = np.concatenate([random.choice(pool, count, replace=False) for count in counts])
        sides.append(Members(np.repeat(np.arange(frames), counts), members, np.zeros(len(members))))
    return stack_links(*sides, torch.device("cpu"))


def show_links(path: Path) -> tuple[Links, tuple[int, ...]]:
    from facenamer.naming.em.aligner import Aligner
    from facenamer.pipeline import load_show
    from facenamer.settings import Settings

    settings = Settings(device="cpu")
    problem = Aligner(load_show(path, settings), settings).pose({})
    return problem.links, tuple(problem.seeds.shape)


def as_lists(links: Links) -> list[tuple[list[int], list[int]]]:
    """The faces and the names of each frame."""
    sizes = [math.prod(block) for block in links.blocks]
    frames = []
    for block, face, name in zip(links.blocks, links.face.split(sizes), links.name.split(sizes), strict=True):
        frames += zip(face.view(block)[:, :, 0].tolist(), name.view(block)[:, 0].tolist(), strict=True)
    return frames


def plain_e_step(frames: list[tuple[list[int], list[int]]], log_odds: list[list[float]]) -> list[list[float]]:
    """On Python's own floats and lists, which are faster for this than NumPy's or torch's scalars."""
    counts = [[0.0] * len(row) for row in log_odds]
    for faces, names in frames:
        schemes = [
            list(zip(linked_faces, linked_names, strict=True))
            for links in range(min(len(faces), len(names)) + 1)
            for linked_faces in itertools.combinations(faces, links)
            for linked_names in itertools.permutations(names, links)
        ]
        scores = [sum(log_odds[face][name] for face, name in scheme) for scheme in schemes]
        best = max(scores)
        weights = [math.exp(score - best) for score in scores]
        total = sum(weights)
        for scheme, weight in zip(schemes, weights, strict=True):
            for face, name in scheme:
                counts[face][name] += weight / total
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("show", nargs="?", type=Path)
    parser.add_argument("--frames", type=int, default=12_000)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    if arguments.show:
        links, shape = show_links(arguments.show)
    else:
        shape = (max(arguments.frames // 3, len(SHARE_BY_FACES)), 20)
        links = made_up_links(arguments.frames, *shape)
    log_odds = 3 * torch.randn(shape, generator=torch.Generator().manual_seed(0))
    frames, odds_as_lists = as_lists(links), log_odds.tolist()
    device = pick_device(arguments.device)
    links = Links(links.face.to(device), links.name.to(device), links.bias.to(device), links.blocks)
    log_odds = log_odds.to(device)

    def batched() -> torch.Tensor:
        return expect(links, log_odds)[0].cpu()

    difference = float((batched() - torch.tensor(plain_e_step(frames, odds_as_lists))).abs().max())
    plain_s = min(timeit.repeat(lambda: plain_e_step(frames, odds_as_lists), number=1, repeat=3))
    batched_s = min(timeit.repeat(batched, number=1, repeat=30))
    print(f"{platform.platform()}, torch {torch.__version__} on {device}, {torch.get_num_threads()} threads")
    print(f"{len(frames)} frames of {len(links.blocks)} sizes; soft counts differ by at most {difference:.1e}")
    print(f"plain loop {plain_s * 1e3:.1f} ms, batched {batched_s * 1e3:.2f} ms")
    print(f"E-step: {plain_s / batched_s:.0f} times as fast (target {TARGET})")
    return int(plain_s / batched_s < TARGET or difference > 1e-3)


if __name__ == "__main__":
    sys.exit(main())
