import pytest

from facenamer.labels import read_labels
from facenamer.pipeline import load_show
from tests.synthetic import write_show


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The folder of a made-up show with transcripts, and its truth file."""
    return write_show(tmp_path_factory.mktemp("em"))


@pytest.fixture(scope="session")
def show(files):
    return load_show(files[0])


@pytest.fixture(scope="session")
def truth(files, show):
    return read_labels(files[1], show)
