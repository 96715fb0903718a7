"""Columns of numbers as bytes, which a browser reads far faster than a season's JSON."""

import base64
from typing import Any

import numpy as np

WHOLE_TYPES = ("Uint8", "Int8", "Uint16", "Int16", "Int32")  # as JavaScript names its arrays


def packed(values: np.ndarray, decimals: int = 0) -> dict[str, Any]:
    """Values [row] as whole numbers of the narrowest type that holds them. `unpacked` in base.js undoes it."""
    scale = 10**decimals
    whole = np.round(np.nan_to_num(values.astype(float)) * scale)
    limits = {name: np.iinfo(name.lower()) for name in WHOLE_TYPES}
    fitting = (name for name, limit in limits.items() if ((limit.min <= whole) & (whole <= limit.max)).all())
    kind = next(fitting, "Float64")
    return {"type": kind, "scale": scale, "base64": base64.b64encode(whole.astype(kind.lower())).decode()}
