"""Speech, cut into pieces so short that each is most likely one person's."""

from collections.abc import Iterable, Iterator

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.sound.activity import WINDOW_S
from facenamer.sound.audio import RATE_HZ

PIECE_S = 1.6
PIECE_SAMPLES = round(PIECE_S * RATE_HZ)
SHORTEST_S = 0.16  # less than a syllable


def cut_speech(speech: Floats) -> Ints:
    """[piece, (first, stop)] in samples, for the probability of speech [window]. Every pause is a cut."""
    is_speech = np.pad(speech > 0.5, 1)
    stretches = np.flatnonzero(np.diff(is_speech)).reshape(-1, 2) * round(WINDOW_S * RATE_HZ)
    pieces = [np.zeros((0, 2), int)]
    for first, stop in stretches:
        if stop - first >= SHORTEST_S * RATE_HZ:
            count = -((first - stop) // PIECE_SAMPLES)
            edges = first + np.arange(count + 1) * (stop - first) // count
            pieces.append(np.stack([edges[:-1], edges[1:]], axis=1))
    return np.concatenate(pieces)


def piece_samples(chunks: Iterable[Floats], pieces: Ints) -> Iterator[Floats]:
    """[PIECE_SAMPLES] for each piece that the sound reaches. A short piece is repeated, since silence has no voice."""
    bounds = iter(pieces.tolist())
    piece = next(bounds, None)
    held = np.zeros(0, np.float32)
    held_from = 0
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        while piece and piece[1] <= held_from + len(held):
            samples = held[piece[0] - held_from : piece[1] - held_from]
            yield np.resize(samples[::-1], PIECE_SAMPLES)[::-1]  # so that it ends where the piece does
            piece = next(bounds, None)
        if piece is None:
            return
        done = min(piece[0] - held_from, len(held))
        held = held[done:]
        held_from += done
