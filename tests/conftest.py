from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that ask for it skip without it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test reads or fills the user's own cache and runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACENAMER_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("FACENAMER_RUNS", str(tmp_path_factory.mktemp("runs")))
        yield
