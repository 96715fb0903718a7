"""Whole extractions of generated videos, in which every face's place is known."""

import io

import numpy as np
import pytest
import torch
from PIL import Image

from facenamer.errors import InputError
from facenamer.extraction import describe_photos, extract, networks, scanning
from facenamer.extraction.tracking import Tracker
from tests.extraction.videos import conversation, grainy, head, person_at, scene, write_video
from tests.faces.test_networks import write_onnx
from tests.video.test_decoding import needs_decord


def centres(footage):
    return footage.faces.box[:, :2] + footage.faces.box[:, 2:] / 2


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def assert_is_the_conversation(footage, shots, scale=1):
    assert footage.shots.start_s == pytest.approx(2 * np.arange(shots), abs=0.13)
    assert footage.tracks.start_s == pytest.approx(2 * np.arange(shots), abs=0.13)
    assert footage.tracks.end_s == pytest.approx(2 * np.arange(shots) + 2, abs=0.13)
    expected = np.array([person_at(time_s)[1:] for time_s in footage.faces.time_s])
    assert centres(footage) / scale == pytest.approx(expected, abs=8)
    assert np.diff(footage.faces.time_s).max() <= 0.25


def test_a_conversation(talk_footage):
    assert_is_the_conversation(talk_footage, 6)
    faces, tracks = talk_footage.faces, talk_footage.tracks
    assert talk_footage.shots.setup.tolist() == [0, 1, 0, 1, 0, 1]
    assert (np.abs(faces.landmarks - centres(talk_footage)[:, None]) < faces.box[:, None, 2:] / 2).all()
    assert np.abs(faces.yaw_deg).max() < 25
    assert np.isfinite(tracks.samples[:, :3]).all()
    assert all(Image.open(io.BytesIO(thumbnail)).size == (96, 96) for thumbnail in tracks.thumbnail)
    assert tracks.clothing.sum(1) == pytest.approx(1, abs=1e-5)
    same = np.add.outer(range(6), range(6)) % 2 == 0
    for described in (tracks.descriptor, tracks.clothing):
        distance = np.linalg.norm(described[:, None] - described, axis=2)
        assert distance[same].max() < distance[~same].min() / 2


@pytest.mark.parametrize(
    "keys", [{"preset": "fast"}, {"preset": "thorough"}, pytest.param({"decoder": "decord"}, marks=needs_decord)]
)
def test_other_settings_see_the_same_in_a_turned_anamorphic_video(tmp_path, settings, keys):
    video = write_video(tmp_path / "phone.mp4", conversation, 4, rotation=90, pixel_aspect=2, start_s=3)
    assert_is_the_conversation(extract(video, settings.model_copy(update=keys)), 2)


def test_boxes_of_a_picture_that_is_scaled_down_are_in_displayed_pixels(tmp_path, settings):
    video = write_video(tmp_path / "large.mp4", lambda s: conversation(s).resize((2560, 1536)), 2, rate=4)
    assert_is_the_conversation(extract(video, settings), 1, scale=8)


def test_a_slide_show_has_four_rows_a_second(tmp_path, settings):
    video = write_video(tmp_path / "slides.mp4", lambda _: scene(0, ("grace", 100, 100)), 6, rate=1)
    footage = extract(video, settings)
    assert footage.faces.time_s == pytest.approx(np.arange(24) / 4)
    assert footage.tracks.end_s.tolist() == [6]


@pytest.mark.parametrize("meeting_s", [2.0, 4.0])  # the second is the border between two segments
def test_people_who_cross_are_not_swapped(tmp_path, settings, meeting_s):
    def crossing(time_s):
        apart = float(np.clip(70 * (time_s - meeting_s), -100, 100))
        return scene(3, ("grace", 160 + apart, 100), ("eileen", 160 - apart, 104), side=90)

    footage = extract(write_video(tmp_path / "cross.mp4", crossing, meeting_s + 2), settings)
    x, faces = centres(footage)[:, 0], footage.faces
    heading = [np.sign(np.diff(x[faces.track == track][[0, -1]])) for track in range(len(footage.tracks))]
    for track, sign in enumerate(heading):
        assert (sign * np.diff(x[faces.track == track])).min() > -6  # nobody turns back
    (eileen,) = np.flatnonzero(np.concatenate(heading) < 0)
    assert footage.tracks.end_s[eileen] - footage.tracks.start_s[eileen] == pytest.approx(meeting_s + 2)
    assert len(footage.tracks) <= 3


def test_a_track_goes_on_across_segments_and_back_from_where_it_was_found(tmp_path, settings):
    video = write_video(tmp_path / "late.mp4", lambda s: scene(0, *[("grace", 100 + 5 * s, 100)] * int(s > 0.9)), 9)
    tracks = extract(video, settings).tracks
    assert tracks.start_s == pytest.approx([0.92], abs=0.13) and tracks.end_s == pytest.approx([9])


def test_two_people_in_one_place_across_a_dissolve_are_two_tracks(tmp_path, settings):
    early, late = grainy(0).copy(), grainy(1).copy()
    early.paste(head("grace", 100), (110, 50))
    late.paste(head("eileen", 100), (110, 50))
    video = write_video(tmp_path / "dissolve.mp4", lambda s: Image.blend(early, late, np.clip(s - 1.5, 0, 1)), 4)
    footage = extract(video, settings)
    assert footage.shots.start_s == pytest.approx([0, 2], abs=0.25)
    assert footage.track_shot.tolist() == [0, 1]


def test_a_crowd(tmp_path, settings):
    places = [(40 + 80 * column, 60 + 80 * row) for column in range(8) for row in range(4)]
    people = [(("grace", "eileen")[n % 2], x, y) for n, (x, y) in enumerate(places)]
    footage = extract(
        write_video(tmp_path / "crowd.mp4", lambda _: scene(0, *people, size=(640, 384), side=72), 1), settings
    )
    distance = np.linalg.norm(centres(footage)[footage.first_face[:-1], None] - places, axis=2)
    assert sorted(distance.argmin(1)) == list(range(32)) and distance.min(1).max() < 8


def test_lips_move_for_the_speaker_and_not_for_a_listener_who_nods(tmp_path, settings):
    def talking(time_s):
        picture = np.array(scene(0, ("grace", 80, 100), ("eileen", 230, 100 + 5 * np.sin(9 * time_s)), side=140))
        picture[119 : 119 + round(4 + 4 * np.sin(17 * time_s)), 72:92] = (50, 20, 20)
        return picture

    footage = extract(write_video(tmp_path / "lips.mp4", talking, 3), settings)
    speaks, motion = centres(footage)[:, 0] < 160, footage.faces.lip_motion
    assert np.isnan(motion).sum() == 2  # nothing came before each track's first face
    assert np.nanmean(motion[speaks]) > 3 * np.nanmean(motion[~speaks])


def test_the_result_does_not_depend_on_the_workers(talk, talk_footage, settings):
    footage = extract(talk, settings.model_copy(update={"decode_workers": 3}))
    assert footage.faces.box == pytest.approx(talk_footage.faces.box, abs=0.5)
    assert torch.get_num_threads() == THREADS


THREADS = torch.get_num_threads()


def test_other_arithmetic_gives_the_same_tracks(talk, talk_footage, settings, monkeypatch):
    """Torch's plain convolutions round differently from oneDNN's, as another device's would."""
    monkeypatch.setattr(networks, "_loaded", {})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        assert_agree(extract(talk, settings), talk_footage)


def assert_agree(footage, other):
    assert footage.faces.box == pytest.approx(other.faces.box, abs=1)
    assert (unit(footage.tracks.descriptor) * unit(other.tracks.descriptor)).sum(1).min() > 0.99


def test_a_device_too_small_for_a_block_gets_shorter_ones(talk, settings, monkeypatch):
    step = Tracker.step

    def small(self, stack):
        if len(stack.pictures) > 10:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return step(self, stack)

    monkeypatch.setattr(Tracker, "step", small)
    assert_is_the_conversation(extract(talk, settings), 6)


def test_a_device_too_small_for_anything_gets_one_line(talk, settings, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(scanning.Scanner, "_scan", full)
    with pytest.raises(InputError, match="out of memory"):
        extract(talk, settings)


def test_photos_are_described_as_tracks_are(tmp_path, talk_footage, settings):
    pair = scene(0, ("eileen", 240, 100))
    pair.paste(head("grace", 150), (10, 20))
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side, as phones do
    pair.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "pair.jpg", exif=exif, quality=95)
    scene(1).convert("P").save(tmp_path / "nobody.png")
    Image.fromarray(np.array(head("grace", 120).convert("L")).astype(np.uint16) * 257).save(tmp_path / "scan.tif")

    both, nobody, scan = describe_photos([tmp_path / name for name in ("pair.jpg", "nobody.png", "scan.tif")], settings)
    assert centres(both) == pytest.approx(np.array([(85, 95), (240, 100)]), abs=9)
    assert (unit(both.tracks.descriptor) @ unit(talk_footage.tracks.descriptor[:2]).T).argmax(1).tolist() == [0, 1]
    assert (len(nobody.tracks), len(scan.tracks)) == (0, 1)
    (tmp_path / "text.jpg").write_text("hello")
    with pytest.raises(InputError, match=r"text\.jpg: not an image"):
        describe_photos([tmp_path / "text.jpg"], settings)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("hardware_decoding", [False, True])
def test_cuda_agrees_with_the_cpu(talk, talk_footage, settings, hardware_decoding):
    footage = extract(talk, settings.model_copy(update={"device": "cuda", "hardware_decoding": hardware_decoding}))
    assert_agree(footage, talk_footage)


def test_an_onnx_embedder_is_known_by_its_content(talk, tmp_path, settings):
    settings = settings.model_copy(update={"embedder": "auto", "onnx_model": write_onnx(tmp_path / "face.onnx")})
    first = extract(talk, settings)
    write_onnx(tmp_path / "face.onnx", batch=1)
    assert first.tracks.descriptor.shape == (6, 48)
    assert (
        first.source.embedder.startswith("onnx:") and extract(talk, settings).source.embedder != first.source.embedder
    )


def test_yunet_tracks_a_conversation(shared, talk, settings):
    pytest.importorskip("onnxruntime")
    footage = extract(talk, settings.model_copy(update={"detector": "yunet", "weights": shared / "data/models"}))
    assert_is_the_conversation(footage, 6)
