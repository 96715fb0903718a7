"""A seeded, made-up show as imported tracks, with subtitles, transcripts and truth."""

import csv
from pathlib import Path

import numpy as np

CAST = ("Alba", "Boris", "Chandra", "Dmitri")
STRANGERS = 2
ADDRESS = ("{}, {}.", "Listen, {}, {}.", "{1}, {0}.")
WORDS = (  # noqa: SIM905
    "the boat left before we found a lantern under that bridge so nobody could open our garden gate while rain kept "
    "falling on every old roof near this harbour and your letter never came back from town last winter"
).split()


def timestamp(seconds):
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}".replace(".", ",")


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def write_show(folder, episodes=2, scenes=10, cast=CAST, seed=0, transcripts=True, noise=0.35, dim=64):
    """Write `folder`/show, and return it with `folder`/truth.csv (episode,track,name,person).

    Each scene is two people in shot and reverse shot, who now and then address each other or speak of a third.
    Some shots also show the listener, or a stranger whom nobody names.
    """
    random = np.random.default_rng(seed)
    show = Path(folder) / "show"
    show.mkdir(parents=True, exist_ok=True)
    people = [*cast, *(f"stranger{index}" for index in range(STRANGERS))]
    looks = random.normal(size=(len(people), dim))
    (show / "cast.txt").write_text("".join(f"{name}\n" for name in cast), encoding="utf-8")
    truth = []
    for episode in (f"s01e{number + 1:02}" for number in range(episodes)):
        faces, shots, seen, cues, transcript, now = [], [], [], [], [], 1.0
        for scene in range(scenes):
            speaker, listener, *absent = random.permutation(len(cast))
            transcript.append(f"\n[Scene: A room. {cast[speaker]} sits with {cast[listener]}.]")
            for _ in range(8):
                length = random.uniform(2.5, 4.5)
                start, end = now + random.uniform(0.2, 0.6), now + length - random.uniform(0.3, 1.0)
                text = " ".join(random.choice(WORDS, random.integers(4, 9)))
                if (draw := random.random()) < 0.3:
                    text = random.choice(ADDRESS).format(cast[listener], text)
                elif draw < 0.4 and absent:
                    text = f"{text} with {cast[absent[0]]}."
                text = f"{text[0].upper()}{text[1:].rstrip('.')}."
                cues.append(f"{len(cues) + 1}\n{timestamp(start)} --> {timestamp(end)}\n{text}\n\n")
                transcript.append(f"{cast[speaker]}: {text}")
                on_screen = [(speaker, (400, 120, 160, 160))]
                if random.random() < 0.25:
                    on_screen.append((listener, (120, 160, 120, 120)))
                if random.random() < 0.15:
                    on_screen.append((len(cast) + random.integers(STRANGERS), (800, 200, 60, 60)))
                for person, box in on_screen:
                    for time_s in np.arange(now, now + length - 0.05, 0.125):
                        lips = random.normal() * (1.0 if person == speaker and start < time_s < end else 0.15)
                        faces.append([len(seen), f"{time_s:.3f}", *box, random.integers(-30, 30), f"{lips:.3f}"])
                    truth.append(
                        [episode, len(seen), cast[person] if person < len(cast) else "unknown", people[person]]
                    )
                    seen.append(person)
                shots.append([f"{now:.3f}", f"{now + length:.3f}", scene])
                speaker, listener, now = listener, speaker, now + length
        descriptors = looks[seen] + noise * random.normal(size=(len(seen), dim))
        np.save(show / f"{episode}.descriptors.npy", descriptors.astype(np.float32))
        write_csv(show / f"{episode}.faces.csv", "track,time_s,x,y,w,h,yaw_deg,lip_motion", faces)
        write_csv(show / f"{episode}.shots.csv", "start_s,end_s,scene", shots)
        (show / f"{episode}.srt").write_text("".join(cues), encoding="utf-8")
        if transcripts:
            (show / f"{episode}.transcript.txt").write_text("\n".join(transcript) + "\n", encoding="utf-8")
    write_csv(Path(folder) / "truth.csv", "episode,track,name,person", truth)
    return show, Path(folder) / "truth.csv"
