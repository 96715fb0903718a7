"""Bitmap subtitles (DVD, Blu-ray, DVB), read by Tesseract."""

import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from iso639 import Lang
from PIL import Image
from scipy import ndimage

from facenamer.errors import InputError
from facenamer.footage import Bools
from facenamer.progress import progress
from facenamer.text.subtitles.cues import Cue, DecodedCue

_BATCH = 50  # cues for each start of Tesseract
_MARGIN = 10  # pixels
_PACKS = {"zh": "chi_sim"}  # Tesseract's other packs go by ISO 639-2/T


def read_pictures(path: Path, shown: Iterable[DecodedCue], language: str | None) -> list[Cue]:
    pack = _PACKS.get(language or "") or Lang(language or "en").pt2t
    tesseract = _tesseract(path, pack)
    with_bitmaps = (each for each in shown if any(bitmap.width and bitmap.height for bitmap in each.parts))
    cues = []
    with tempfile.TemporaryDirectory() as folder, progress(f"OCR of {path.name}", 0, "cue") as advance:
        while batch := list(islice(with_bitmaps, _BATCH)):
            first, *others = (_page(each.parts) for each in batch)
            first.save(pages := Path(folder, "pages.tiff"), save_all=True, append_images=others)
            texts = tesseract.image_to_string(str(pages), lang=pack, config="--psm 6").split("\f")
            for each, text in zip(batch, texts, strict=False):
                cues.append(Cue(each.start_s, each.end_s, text.strip().replace("|", "I")))  # alike without serifs
            advance(len(batch))
    return cues


def _tesseract(path: Path, pack: str) -> Any:
    try:
        import pytesseract

        if pack in pytesseract.get_languages():
            return pytesseract
    except (ImportError, OSError):
        pass
    raise InputError(
        f"{path}: the subtitles are bitmaps (pictures of text); to read them, install the extra `ocr` and Tesseract "
        f"with its language '{pack}', or put an .srt beside the video"
    )


def _page(bitmaps: list[Any]) -> Image.Image:
    """Black letters on white, with the bitmaps one below another."""
    blocks = [
        _letters(np.frombuffer(bitmap.planes[0], np.uint8).reshape(bitmap.height, bitmap.width))
        for bitmap in sorted(bitmaps, key=lambda bitmap: bitmap.y)
        if bitmap.width and bitmap.height
    ]
    width = max(block.shape[1] for block in blocks) + _MARGIN
    ink = np.vstack([np.pad(block, ((_MARGIN, _MARGIN), (_MARGIN, width - block.shape[1]))) for block in blocks])
    return Image.fromarray(~ink)


def _letters(colour: np.ndarray) -> Bools:
    """[y, x], from indices into a palette that PyAV does not give.

    The background is the commonest colour of the border. Of the colours that cover much, the letters' lies deepest
    inside the rest, since any outline or box surrounds it. Colours that lie nearly as deep are its blends.
    """
    border = np.concatenate([colour[0], colour[-1], colour[:, 0], colour[:, -1]])
    is_drawn = colour != np.bincount(border).argmax()
    if not is_drawn.any():
        return is_drawn
    depth = np.zeros(colour.shape)
    inside = np.pad(is_drawn, 1)
    for _ in range(3):  # deeper than an outline, all is alike
        depth += inside[1:-1, 1:-1]
        inside = ndimage.binary_erosion(inside, np.ones((3, 3)))
    area = np.bincount(colour[is_drawn], minlength=256)
    mean_depth = np.bincount(colour[is_drawn], depth[is_drawn], minlength=256) / np.maximum(area, 1)
    deepest = mean_depth[area >= 0.15 * area.max()].max()
    is_ink = mean_depth >= deepest - 0.1
    return is_ink[colour]
