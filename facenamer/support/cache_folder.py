"""Where results that can be made again are kept."""

import os
from pathlib import Path


def cache_folder(chosen: Path | None) -> Path:
    """The folder of `cache=`, else that of FACENAMER_CACHE, else the user's own."""
    from platformdirs import user_cache_path

    return Path(chosen or os.environ.get("FACENAMER_CACHE") or user_cache_path("facenamer")).expanduser()
