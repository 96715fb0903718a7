"""The batched pieces against torchvision, scikit-image and brute force."""

import colorsys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from facenamer.faces.alignment import chip_placement, placement, yaw_deg
from facenamer.faces.clothing import clothing_counts, hsv_bins
from facenamer.faces.crops import crop, warp
from facenamer.faces.detections import HostDetections, overlap, suppress
from facenamer.faces.detectors.pyramid import Pyramid
from facenamer.faces.embedders.dlib import LANDMARKS
from facenamer.faces.following import is_known
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.faces.runtime import Batcher

seeds = st.integers(0, 10_000)


def random_boxes(seed):
    torch.manual_seed(seed)
    corner = torch.rand(seed % 60, 2) * 60
    return torch.randint(3, (len(corner),)), torch.cat([corner, corner + 5 + 30 * torch.rand_like(corner)], 1)


@given(seeds)
def test_suppression_equals_torchvisions(seed):
    from torchvision.ops import batched_nms

    frame, box = random_boxes(seed)
    score = torch.rand(len(box))
    assert sorted(suppress(frame, box, score, 0.3).tolist()) == sorted(batched_nms(box, score, frame, 0.3).tolist())


@given(seeds)
def test_known_faces_equal_brute_force(seed):
    (frame, box), (other_frame, other) = random_boxes(seed), random_boxes(seed * 7)
    expected = ((overlap(box[:, None], other, of_smaller=True) > 0.5) & (frame[:, None] == other_frame)).any(1)
    known = HostDetections(other_frame.numpy(), other.numpy(), None, None)
    assert is_known(frame.numpy(), box.numpy(), known).tolist() == expected.tolist()


def test_crops_equal_roi_align_where_taps_fall_on_pixels():
    from torchvision.ops import roi_align

    torch.manual_seed(0)
    pictures, frame = torch.randint(256, (3, 60, 80, 4), dtype=torch.uint8), torch.tensor([2, 0, 1])
    box = torch.tensor([[3.0, 5, 27, 29], [56, 36, 80, 60], [-6, 50, 18, 74]])
    padded = functional.pad(pictures[..., :3].permute(0, 3, 1, 2).float(), (20,) * 4, "replicate")
    expected = roi_align(padded, torch.cat([frame[:, None], box + 20], 1), 12, sampling_ratio=2, aligned=True)
    assert torch.allclose(crop(pictures, frame, box, 12), expected, atol=1e-3)


@pytest.mark.parametrize("half", [5, 13, 60])
def test_a_warp_reads_the_right_places(half):
    y, x = torch.meshgrid(torch.arange(250), torch.arange(250), indexing="ij")
    pictures = torch.stack([x, y, x, x], -1).byte()[None]  # a pixel's colour says where it is
    cos, sin = half * np.cos(0.4), half * np.sin(0.4)
    to_picture = torch.tensor([[[cos, -sin, 120.3], [sin, cos, 110.8]]], dtype=torch.float32)
    expected = functional.affine_grid(to_picture, [1, 3, 32, 32], align_corners=False) - 0.5
    error = warp(pictures, torch.zeros(1).long(), to_picture, 32)[:, :2].permute(0, 2, 3, 1) - expected
    assert error.abs().max() < (0.01 if half < 15 else 0.5)


@given(seeds)
def test_placement_equals_scikit_images(seed):
    from skimage.transform import estimate_transform

    ideal = np.array(LANDMARKS)
    seen = 2 * ideal + np.random.default_rng(seed).normal(0, 10, (5, 2))
    expected = estimate_transform("similarity", ideal, seen).params[:2]
    assert placement(seen[None], ideal)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("roll", [0, 0.5])
def test_yaw_of_a_turned_model_head(roll):
    x, y, depth = np.array([(-0.45, 0, 0), (0.45, 0, 0), (0, 0.55, 0.5), (-0.4, 1, 0), (0.4, 1, 0)]).T
    yaw = np.radians([-50, 0, 20])[:, None]
    points = 80 * (x * np.cos(yaw) + depth * np.sin(yaw) + 1j * y) * np.exp(1j * roll)
    assert yaw_deg(np.stack([points.real, points.imag], -1)) == pytest.approx([-50, 0, 20], abs=0.1)


def test_colour_bins_equal_colorsys():
    torch.manual_seed(0)
    pixels = torch.rand(1, 3, 1, 500) * 255
    hsv = np.array([colorsys.rgb_to_hsv(*rgb) for rgb in (pixels[0, :, 0].T / 255).tolist()])
    assert hsv_bins(pixels).flatten().tolist() == ((hsv * (8, 4, 4)).astype(int) @ (16, 4, 1)).tolist()


def test_clothing_counts_only_what_is_in_the_picture():
    pictures = torch.zeros(1, 100, 100, 4, dtype=torch.uint8)
    pictures[0, 40:, :, 0] = 255
    faces = torch.tensor([[40.0, 10, 60, 30], [40, 60, 60, 80], [40, 75, 60, 95]])
    counts = clothing_counts(pictures, torch.zeros(3).long(), faces)
    assert counts[:, 15].tolist() == counts.sum(1).tolist() == pytest.approx([1, 0.5, 0], abs=1e-5)


@pytest.mark.parametrize(("height", "width"), [(96, 230), (200, 90), (20, 20)])
def test_each_pyramid_window_shows_its_box(height, width):
    y, x = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    pyramid = Pyramid(height, width, 16, torch.device("cpu"))
    mosaic = pyramid(torch.stack([x, y, x, x], -1).byte()[None], torch.arange(1))
    centre = functional.avg_pool2d(mosaic[0, :2, 5:-5, 5:-5], 2).permute(1, 2, 0) + 0.5
    box = pyramid.box[pyramid.inside]
    assert (centre[pyramid.inside] - (box[:, :2] + box[:, 2:]) / 2).abs().max() < 1
    assert (box[:, 2] - box[:, 0]).max() > 0.8 * min(height, width)


def test_a_batch_shrinks_until_it_fits_and_other_errors_pass():
    def double(rows):
        if len(rows) > 5:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return 2 * rows

    batcher = Batcher(torch.device("cuda"), 1, 64)
    assert torch.cat(batcher(double, torch.arange(50))).tolist() == list(range(0, 100, 2)) and batcher.size == 3
    with pytest.raises(RuntimeError, match="shape"):
        batcher(lambda rows: rows.view(7), torch.arange(3))


@given(seeds)
def test_a_chip_by_the_box_is_the_enlarged_box_turned_with_the_head(seed):
    random = np.random.default_rng(seed)
    roll = random.uniform(-1, 1)
    points = (np.array(LANDMARKS) @ (1, 1j)) * np.exp(1j * roll) * random.uniform(0.1, 3) + random.normal(0, 100)
    landmarks = np.stack([points.real, points.imag], -1)[None]
    form = EmbeddingNetwork(150, LANDMARKS, torch.clone, box_scale=1.5)
    (to_picture,) = chip_placement(form, np.array([[10.0, 20, 50, 80]]), landmarks)
    centre, right, bottom = np.array([(0, 0, 1), (1, 0, 1), (0, 1, 1)]) @ to_picture.T @ (1, 1j)
    assert centre == pytest.approx(30 + 50j)
    assert (right - centre, bottom - centre) == pytest.approx(np.exp(1j * roll) * np.array([30, 45j]), abs=1e-3)
