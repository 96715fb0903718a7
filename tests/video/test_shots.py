import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from facenamer.video.decoding import Frame
from facenamer.video.dissolves import with_dissolves
from facenamer.video.scenes import find_scenes
from facenamer.video.shots import with_cuts
from tests.extraction.videos import backdrop, grainy, scene


def cuts_of(pictures):
    """They must not depend on how many frames are drawn at a time."""
    frames = [Frame(n / 8, (n + 1) / 8, np.array(picture.convert("RGBA"))) for n, picture in enumerate(pictures)]
    singly, in_bursts = (
        [n for n, (_, _, cut) in enumerate(with_dissolves(with_cuts(iter(frames), burst))) if cut] for burst in (1, 7)
    )
    assert singly == in_bursts
    return singly


@pytest.mark.parametrize(
    "shown",
    [
        lambda picture: picture,
        lambda picture: picture.convert("L"),
        lambda picture: picture.point(lambda value: value // 5),
        lambda picture: ImageOps.expand(picture, (0, 40)),
        lambda picture: ImageOps.expand(picture, (60, 0)),
    ],
    ids=["plain", "grey", "dark", "letterbox", "pillarbox"],
)
def test_cuts_are_found_and_a_short_shot_too(shown):
    assert cuts_of([shown(backdrop(seed)) for seed in [0] * 6 + [1] * 2 + [2] * 6]) == [6, 8]


def test_a_flash_a_caption_and_a_pan_are_no_cuts():
    still, wide = scene(0, ("grace", 100, 100)), backdrop(4, (1200, 192))
    captioned = still.copy()
    captioned.paste("white", (90, 172, 230, 190))
    assert cuts_of([still] * 5 + [Image.new("RGB", still.size, "white")] + [still] * 5) == []
    assert cuts_of([still] * 5 + [captioned] * 5) == []
    assert cuts_of([wide.crop((x, 0, x + 320, 192)) for x in range(0, 880, 40)]) == []


@pytest.mark.parametrize("length", [4, 8, 16])
def test_a_dissolve_is_one_cut_near_its_middle(length):
    shares = np.clip((np.arange(40) - 20) / length + 0.5, 0, 1)
    (cut,) = cuts_of([Image.blend(grainy(0), grainy(1), share) for share in shares])
    assert abs(cut - 20) <= length / 4


@pytest.mark.parametrize("step", [4, 12, 30])
def test_a_pan_a_change_of_focus_and_dimming_are_no_dissolves(step):
    wide, still = grainy(4, (1200, 192)), grainy(0)
    assert cuts_of([wide.crop((x, 0, x + 320, 192)) for x in range(0, 880, step)]) == []
    swell = np.sin(np.linspace(0, np.pi, 8 + step))
    assert cuts_of([still.filter(ImageFilter.GaussianBlur(5 * float(amount))) for amount in swell]) == []
    assert cuts_of([ImageEnhance.Brightness(still).enhance(1 - 0.4 * amount) for amount in swell]) == []


def test_scenes_end_where_colours_change_and_no_setup_returns():
    place = np.repeat([0, 1, 2], [10, 16, 10])
    colours = np.eye(3)[place] + 0.1 * np.random.default_rng(0).random((36, 3))
    start_s = 5.0 * np.arange(36)
    assert find_scenes(start_s, start_s + 5, colours, np.arange(36)).tolist() == place.tolist()
    assert find_scenes(start_s, start_s + 5, np.ones((36, 3)), 2 * place + np.arange(36) % 2).tolist() == place.tolist()


def test_no_scene_runs_on_for_minutes_because_the_changes_of_colour_are_elsewhere():
    place = np.r_[np.arange(60) // 4, np.full(80, 15)]
    colours = np.eye(16)[place] + 0.1 * np.random.default_rng(0).random((140, 16))
    start_s = 5.0 * np.arange(140)
    scene_s = 5 * np.bincount(find_scenes(start_s, start_s + 5, colours, np.arange(140)))
    assert scene_s.min() >= 15 and scene_s.max() <= 150
