import av
import numpy as np

from facenamer.video.probe import open_container
from tests.pipeline.clips import write_clip


def test_ffmpegs_threads_never_wait_for_python_to_log(tmp_path):
    write_clip(tmp_path / "clip.mp4", [np.zeros((32, 32, 3), np.uint8)])
    av.logging.set_level(av.logging.ERROR)  # as importing torchvision 0.21 does
    with open_container(tmp_path / "clip.mp4"):
        assert av.logging.get_level() is None
