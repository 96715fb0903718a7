"""Why extraction has its own box suppression and crops: torchvision's beside them, on the sizes that it meets.

usage: python benchmarks/torchvision_ops.py [--rounds N]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch

from facenamer.faces.crops import crop
from facenamer.faces.detections import suppress


def best_seconds(job: Callable[[], object], rounds: int) -> float:
    def seconds() -> float:
        started = time.perf_counter()
        job()
        return time.perf_counter() - started

    return min(seconds() for _ in range(rounds))


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    rounds = parser.parse_args().rounds
    import_s = best_seconds(lambda: __import__("torchvision"), 1)
    from torchvision.ops import batched_nms, roi_align

    torch.manual_seed(0)
    pictures = torch.randint(256, (8, 720, 1280, 4), dtype=torch.uint8)
    print("| Job | Ours, ms | torchvision, x ours | Calls that its import costs |\n|---|---|---|---|")
    for count in (3, 200):  # a step of following, and the proposals of a search
        frame = torch.randint(8, (count,))
        corner = torch.rand(count, 2) * 500
        box = torch.cat([corner, corner + 120], 1).round()
        score = torch.rand(count)

        def their_crops(frame: torch.Tensor = frame, box: torch.Tensor = box) -> torch.Tensor:
            used, row = frame.unique(return_inverse=True)
            floats = pictures[used, ..., :3].permute(0, 3, 1, 2).float()
            return roi_align(floats, torch.cat([row[:, None], box], 1), 48, sampling_ratio=2, aligned=True)

        jobs = {
            "Suppress": (partial(suppress, frame, box, score, 0.5), partial(batched_nms, box, score, frame, 0.5)),
            "Crop": (partial(crop, pictures, frame, box, 48), their_crops),
        }
        for name, (ours, theirs) in jobs.items():
            our_s, their_s = best_seconds(ours, rounds), best_seconds(theirs, rounds)
            print(f"| {name} {count} boxes | {1e3 * our_s:.2f} | {their_s / our_s:.2f} | {import_s / our_s:.0f} |")


if __name__ == "__main__":
    main()
