"""What a person wears: an HSV histogram of the box under the face, as in the EM paper's section on similarity."""

import torch
from torch import Tensor

from facenamer.faces.crops import crop

HUES = 8
SATURATIONS = 4
VALUES = 4
BINS = HUES * SATURATIONS * VALUES
SAMPLES = 24  # along each side of the box
LEAST_SEEN = 0.15  # of the box


def clothing_counts(pictures: Tensor, frame: Tensor, face: Tensor) -> Tensor:
    """Histograms [face, bin] that sum to the share of the clothing box inside the picture, or to 0 if that is slight.

    The box is two faces wide and one high, and its top lies one face below the face's centre.
    """
    centre = (face[:, :2] + face[:, 2:]) / 2
    size = (face[:, 2:] - face[:, :2]).mean(1, keepdim=True)
    box = centre.repeat(1, 2) + size * face.new_tensor([-1, 1, 1, 2])
    along = (torch.arange(SAMPLES, device=face.device) + 0.5) / SAMPLES
    x, y = torch.lerp(box[:, :2, None], box[:, 2:, None], along).unbind(1)
    inside = ((y >= 0) & (y < pictures.shape[1]))[:, :, None] & ((x >= 0) & (x < pictures.shape[2]))[:, None]
    bins = hsv_bins(crop(pictures, frame, box, SAMPLES, taps=1))
    counts = face.new_zeros(len(face), BINS).scatter_add_(1, bins.flatten(1), inside.flatten(1) / SAMPLES**2)
    return counts * (counts.sum(1, keepdim=True) >= LEAST_SEEN)


def hsv_bins(pixels: Tensor) -> Tensor:
    """The bin of each pixel of [n, rgb, h, w] in 0..255, counted through value, then saturation, then hue."""
    value, strongest = pixels.max(1, keepdim=True)
    chroma = value - pixels.amin(1, keepdim=True)
    lean = (pixels.roll(-1, 1) - pixels.roll(1, 1)).gather(1, strongest) / chroma.clamp(min=1e-6)
    hue = (2 * strongest + lean) / 6 % 1
    shares = ((hue, HUES), (chroma / value.clamp(min=1), SATURATIONS), (value / 255, VALUES))
    hues, saturations, values = ((share * count).long().clamp(max=count - 1) for share, count in shares)
    return ((hues * SATURATIONS + saturations) * VALUES + values)[:, 0]
