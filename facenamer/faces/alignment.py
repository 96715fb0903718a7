"""From a box and five landmarks to an upright face of a standard size, and to the head's turn."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from facenamer.footage import Floats

NOSE_DEPTH = 0.5  # of the distance from eyes to mouth


class ChipForm(Protocol):
    """As in `EmbeddingNetwork`."""

    @property
    def size(self) -> int: ...

    @property
    def landmarks(self) -> Sequence[tuple[float, float]]: ...

    @property
    def box_scale(self) -> float | None: ...


def chip_placement(form: ChipForm, box: Floats, landmarks: Floats) -> Floats:
    """The maps [face, 2, 3] from chips to the picture, for faces' corners [face, 4] and landmarks [face, 5, 2]."""
    by_landmarks = placement(landmarks, template(form.landmarks, form.size))
    if form.box_scale is None:
        return by_landmarks
    # The landmarks only level the box. A profile's lie close together, and would zoom in on its nose.
    axes = by_landmarks[:, :, :2]
    turn = axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-6)
    half_size = form.box_scale * (box[:, 2:] - box[:, :2]) / 2
    centre = (box[:, :2] + box[:, 2:]) / 2
    return np.concatenate([turn * half_size[:, None], centre[:, :, None]], axis=2, dtype=np.float32)


def placement(landmarks: Floats, template: Floats) -> Floats:
    """The turn, scale and shift [face, 2, 3] that best take template points [5, 2] to landmarks [face, 5, 2].

    With points as complex numbers this is a straight-line fit, landmark = gain * template + shift.
    """
    seen = landmarks @ (1, 1j)
    ideal = template @ (1, 1j)
    centred = ideal - ideal.mean()
    gain = seen @ centred.conj() / np.vdot(centred, centred).real
    shift = seen.mean(1) - gain * ideal.mean()
    columns = np.stack([gain, 1j * gain, shift], 1)
    return np.stack([columns.real, columns.imag], 1).astype(np.float32)


def template(points: Sequence[tuple[float, float]], size: int) -> Floats:
    """Landmarks given as pixel numbers of a chip, in a square that runs from -1 to 1."""
    return (np.array(points) + 0.5) * (2 / size) - 1


def yaw_deg(landmarks: Floats) -> Floats:
    """How far each head [face, 5, 2] is turned; positive towards the picture's right.

    The nose stands out from the plane of eyes and mouth, so turning moves it off the line between their middles.
    """
    points = landmarks @ (1, 1j)
    eyes = points[:, :2].mean(1)
    nose = points[:, 2]
    mouth = points[:, 3:].mean(1)
    down = mouth - eyes + 1e-6
    aside = -((nose - eyes) / down).imag  # in lengths of that line, which turning does not change
    return np.degrees(np.arcsin(np.clip(aside / NOSE_DEPTH, -1, 1))).astype(np.float32)
