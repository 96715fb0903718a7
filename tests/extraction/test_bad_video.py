import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.extraction import check_video, extract
from facenamer.video import probe
from tests.extraction.videos import conversation, person_at, write_video
from tests.video.field_coded import write_field_coded
from tests.video.test_decoding import sampled


def sound_only(path):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        add_silence(container, stream, 1)


def add_silence(container, stream, seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 8000, 0, Fraction(1, 8000)
    container.mux([*stream.encode(frame), *stream.encode()])


def without_index(path):
    path.write_bytes(write_video(path).read_bytes()[:3000])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.mkdir(), "directory|empty"),
        (lambda path: path.write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n"), "no video stream"),
        (lambda path: path.write_bytes(np.random.default_rng(0).bytes(5000)), "not a video"),
        (sound_only, "no video stream"),
        (without_index, "header is damaged or missing"),
    ],
)
@pytest.mark.parametrize("call", [check_video, extract])
def test_what_is_no_video_gets_one_line(tmp_path, settings, make, cause, call):
    make(tmp_path / "episode.mp4")
    with pytest.raises(InputError, match=f"^.*episode.mp4: .*({cause}).*$"):
        call(tmp_path / "episode.mp4", settings)


def test_a_picture_past_the_limit_is_refused_before_it_is_decoded(tmp_path):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W9000 H6000 F25:1 Ip A1:1 C420jpeg\nFRAME\n" + bytes(1000))
    with pytest.raises(InputError, match="9000x6000, and the limit is 8K"):
        probe(tmp_path / "huge.y4m")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon")
def test_a_name_is_never_read_as_a_protocol_or_pattern(tmp_path, monkeypatch):
    write_video(tmp_path / "plain.mkv", seconds=1).rename(tmp_path / "Amélie: 100%d [a=b], c.MKV")
    monkeypatch.chdir(tmp_path)
    assert probe(next(tmp_path.iterdir()).relative_to(tmp_path)).duration_s == pytest.approx(1)


def test_a_video_without_faces_is_an_empty_result(tmp_path, settings):
    footage = extract(write_video(tmp_path / "still.mp4", seconds=2), settings)
    assert (len(footage.faces), len(footage.shots), footage.source.damage) == (0, 1, "")
    assert footage.tracks.descriptor.shape == (0, 128) and footage.tracks.thumbnail == ()


@pytest.mark.parametrize("size", [(16, 16), (640, 16)])
def test_one_tiny_frame_is_a_video(tmp_path, settings, size):
    video = write_video(tmp_path / "dot.mkv", lambda _: np.zeros((*size[::-1], 3), np.uint8), seconds=0.04)
    assert extract(video, settings).source.duration_s == pytest.approx(0.04)


def test_a_field_coded_recording_is_whole(tmp_path, settings):
    footage = extract(write_field_coded(tmp_path / "broadcast.ts", conversation), settings)
    assert (footage.source.damage, len(footage.shots), len(footage.tracks)) == ("", 1, 1)
    assert footage.tracks.end_s == pytest.approx([48 / 25]) and footage.source.frame_rate == 25


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path, settings):
    with av.open(write_video(tmp_path / "mute.mkv", seconds=1)) as mute, av.open(tmp_path / "both.mkv", "w") as both:
        picture = both.add_stream_from_template(mute.streams.video[0])
        sound = both.add_stream("aac", 8000, layout="mono")
        for packet in mute.demux():
            if packet.size:
                packet.stream = picture
                both.mux(packet)
        add_silence(both, sound, 5)
    assert extract(tmp_path / "both.mkv", settings).source.damage == ""
    assert probe(tmp_path / "both.mkv").has_sound and not probe(tmp_path / "mute.mkv").has_sound


@pytest.mark.parametrize("name", ["old.avi", "old.mkv", "old.mp4"])
def test_tags_that_are_not_utf8_do_no_harm(tmp_path, name):
    video = write_video(tmp_path / name, seconds=1, tags={"title": "Amelie"})
    video.write_bytes(video.read_bytes().replace(b"Amelie", "Amélie".encode("latin-1")))
    assert probe(video).duration_s == pytest.approx(1, abs=0.1)


def noisy_conversation(time_s):
    """With noise, bytes are spread evenly over time."""
    picture = np.array(conversation(time_s))
    picture[-16:] = np.random.default_rng(round(time_s * 25)).integers(0, 255, picture[-16:].shape)
    return picture


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts"])
def whole(request, tmp_path_factory):
    muxing = {"mp4": {"movflags": "faststart"}, "mkv": {"cluster_time_limit": "500"}}.get(request.param)
    return write_video(tmp_path_factory.mktemp("whole") / f"a.{request.param}", noisy_conversation, 8, muxing=muxing)


def assert_on_the_right_faces(footage, rows):
    centres = footage.faces.box[rows, :2] + footage.faces.box[rows, 2:] / 2
    assert centres == pytest.approx(np.array([person_at(time_s)[1:] for time_s in footage.faces.time_s[rows]]), abs=9)


def test_a_cut_off_video_gives_its_start(whole, tmp_path, settings):
    stored = whole.read_bytes()
    (tmp_path / whole.name).write_bytes(stored[: len(stored) * 5 // 8])
    footage = extract(tmp_path / whole.name, settings)
    assert 4.5 < footage.source.duration_s < 5.5 and len(footage.tracks) == 3
    assert_on_the_right_faces(footage, slice(None))
    if whole.suffix != ".ts":  # which states no length
        assert "cut off at" in footage.source.damage and "of 8.0 s could be read" in footage.source.damage


def test_damage_in_the_middle_loses_only_the_middle(whole, tmp_path, settings):
    stored = bytearray(whole.read_bytes())
    first, last = len(stored) * 5 // 16, len(stored) * 9 // 16
    stored[first:last] = bytes(last - first)
    (tmp_path / whole.name).write_bytes(stored)
    footage = extract(tmp_path / whole.name, settings)
    assert footage.source.damage.startswith("damaged, worst at 2.") and "of 8.0 s" in footage.source.damage
    assert 5 <= float(footage.source.damage.split(": ")[1].split()[0]) <= 6.5
    time_s = footage.faces.time_s
    assert time_s.min() == 0 and time_s.max() > 7.7 and not ((time_s > 2.8) & (time_s < 4.3)).any()
    assert_on_the_right_faces(footage, (time_s < 2.3) | (time_s >= 5))


@pytest.mark.parametrize("container", ["mkv", "ts", "flv", "avi"])
def test_scattered_damage_never_crashes_or_runs_away(tmp_path, container):
    stored = np.frombuffer(write_video(tmp_path / f"a.{container}", conversation, 6).read_bytes(), np.uint8)
    for seed in range(12):
        random, spoilt = np.random.default_rng(seed), stored.copy()
        places = random.integers(len(stored) // 5, len(stored), len(stored) // 100)
        spoilt[places] = random.integers(0, 256, len(places))
        spoilt.tofile(tmp_path / f"b.{container}")
        frames, _ = sampled(tmp_path / f"b.{container}", "pyav", (32, 32))
        assert frames[0].time_s == 0 and frames[-1].until_s < 60
