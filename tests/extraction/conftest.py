import pytest

from facenamer.settings.extraction import ExtractionSettings
from tests.extraction.videos import conversation, write_video


@pytest.fixture
def settings(tmp_path):
    return ExtractionSettings(embedder="dlib", device="cpu", cache=tmp_path / "cache")


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """Twelve seconds: six shots, and three segments."""
    return write_video(tmp_path_factory.mktemp("talk") / "talk.mp4", conversation, 12)


@pytest.fixture(scope="session")
def talk_footage(talk, tmp_path_factory):
    from facenamer.extraction import extract

    return extract(talk, ExtractionSettings(embedder="dlib", device="cpu", cache=tmp_path_factory.mktemp("cache")))
