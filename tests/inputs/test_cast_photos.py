import shutil

from PIL import Image

import facenamer
from facenamer.cli.demo_clip import SHOT_S, compose_demo
from facenamer.video import frames_at


def test_a_corrupt_photo_is_skipped_and_each_other_is_matched_with_its_face(tmp_path):
    demo = compose_demo(tmp_path / "demo") / "conversation.mp4"
    (show := tmp_path / "show").mkdir()
    shutil.copy(demo, show)
    for name, still in zip(("First", "Second"), frames_at(demo, [0, SHOT_S]), strict=True):
        (show / "cast" / name).mkdir(parents=True)
        Image.fromarray(still[:, ::-1]).save(show / "cast" / name / "a.jpg")
    (show / "cast/First/torn.jpg").write_bytes((show / "cast/First/a.jpg").read_bytes()[:900])
    run = facenamer.name(show, embedder="dlib", preset="fast", output=tmp_path / "run")
    assert any("torn.jpg" in notice and "not used" in notice for notice in run.notices)
    assert [photo.file for photo in run.hints.photos] == ["cast/First/a.jpg", "cast/Second/a.jpg"]
    shots = run.show.episodes[0].footage.track_shot
    assert [shots[photo.row] % 2 for photo in run.hints.photos] == [0, 1]
    assert facenamer.open_run(run.folder).hints.photos == run.hints.photos
    assert any(notice.startswith("cast/Second/a.jpg is most like track") for notice in run.notices)
