"""Reading a still picture."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facenamer.errors import InputError


def read_photo(path: Path) -> Image.Image:
    """Upright, as a viewer shows it."""
    try:
        with Image.open(path) as stored:
            upright = ImageOps.exif_transpose(stored)
            if upright.mode.startswith("I"):  # 16 bits, which Pillow would clip to white
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return upright.convert("RGBA")
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: the image is too large; scale it down") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or 'not an image, or damaged'}") from error
