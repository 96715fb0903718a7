"""Cut captioned photos from a video whose faces are known, to measure EM on photos.

usage: python benchmarks/em_photos.py VIDEO SIGHTINGS.csv FOLDER

It writes FOLDER/photos and FOLDER/truth.csv. The captions are made up from the truth, and are as loose as news
captions: they leave out some faces, mostly small ones, and name people who are not there, mostly last. Then:

    facenamer name FOLDER/photos truth=FOLDER/truth.csv experiment=em_table4
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from facenamer.video import frames_at

LEAST_GAP_S = 1.5
NAMES_LARGEST, NAMES_OTHER, NAMES_ABSENT, KEEPS_ORDER = 0.9, 0.7, 0.7, 0.7  # probabilities


def main(video: str, sightings: str, folder: str) -> None:
    faces = defaultdict(list)
    with Path(sightings).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["name"] != "not_a_face":
                faces[float(row["time_s"])].append(row)
    cast = sorted({row["name"] for rows in faces.values() for row in rows} - {"unknown"})
    times_s: list[float] = []
    for time_s in sorted(faces):
        if not times_s or time_s - times_s[-1] >= LEAST_GAP_S:
            times_s.append(time_s)

    photos, random = Path(folder) / "photos", np.random.default_rng(0)
    photos.mkdir(parents=True, exist_ok=True)
    (photos / "cast.txt").write_text("".join(f"{name.title()}\n" for name in cast), encoding="utf-8")
    truth = [["episode", "time_s", "x", "y", "w", "h", "name", "person"]]
    for time_s, picture in zip(times_s, frames_at(Path(video), times_s), strict=True):
        rows, stem = sorted(faces[time_s], key=lambda row: -float(row["w"]) * float(row["h"])), f"{time_s * 1000:07.0f}"
        names = [
            row["name"]
            for rank, row in enumerate(rows)
            if row["name"] != "unknown" and random.random() < (NAMES_OTHER if rank else NAMES_LARGEST)
        ]
        absent = sorted(set(cast) - {row["name"] for row in rows})
        if absent and random.random() < NAMES_ABSENT:
            names.append(random.choice(absent))
        if random.random() >= KEEPS_ORDER:
            random.shuffle(names)
        Image.fromarray(picture).save(photos / f"{stem}.jpg", quality=92)
        people = " and ".join(name.title() for name in names) or "A moment"
        (photos / f"{stem}.txt").write_text(f"{people} in a scene of the film.\n", encoding="utf-8")
        truth += [[stem, "0", *(row[column] for column in truth[0][2:])] for row in rows]
    with (Path(folder) / "truth.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(truth)
    print(f"{len(times_s)} photos with {len(truth) - 1} faces")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
