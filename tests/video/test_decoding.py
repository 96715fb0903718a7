"""One contract for both decoders: the picture that comes with a time is the one a player shows then."""

import importlib.util
import itertools
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.settings.extraction import ExtractionSettings
from facenamer.video import every_frame, frame_times, frames_at, packets, probe, pyav_decoder
from facenamer.video.decoding import DeferredPicture, Sampling
from facenamer.video.decord_decoder import Decord
from facenamer.video.packets import DecodedFrame
from facenamer.video.pyav_decoder import PyAv
from facenamer.video.shots import tap_places
from tests.extraction.videos import HEIGHT, WIDTH, stamp_of, write_video
from tests.video.field_coded import write_field_coded

UNEVEN_S = [n / 25 for n in range(100) if n < 30 or n % 3 == 0 or n > 80]
KINDS = {
    "plain.mp4": {},
    "plain.mkv": {},
    "long_runs_of_b_frames.mp4": {"options": {"x264-params": "bframes=16:b-adapt=0:b-pyramid=none"}},
    "open_gop.mkv": {"options": {"x264-params": "open-gop=1:b-adapt=0:keyint=23"}},
    "one_key_frame.mp4": {"options": {"g": "1000"}},
    "variable_rate.mp4": {"times_s": UNEVEN_S},
    "variable_rate.mkv": {"times_s": UNEVEN_S},
    "late_start.mp4": {"start_s": 7},
    "late_start.mkv": {"start_s": 7},
    "turned_left.mp4": {"rotation": 90},
    "upside_down.mp4": {"rotation": 180},
    "turned_right_and_wide.mp4": {"rotation": 270, "pixel_aspect": Fraction(4, 3)},
    "wide_pixels.mp4": {"pixel_aspect": 2},
    "narrow_pixels.mkv": {"pixel_aspect": Fraction(8, 9)},
    "ten_bits.mp4": {"codec": "libx265", "pix_fmt": "yuv420p10le"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "all_key_frames.mov": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "broadcast.ts": {"start_s": 1000},
    "clock_wraps.ts": {"start_s": 95442},
    "interlaced.ts": {"codec": "mpeg2video", "options": {"flags": "+ildct+ilme", "bf": "2"}},
    "dvd.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2", "g": "12"}},
    "h264.avi": {},
    "bare_stream.h264": {},
    "flash.flv": {},
    "windows.wmv": {"codec": "wmv2"},
}
DECORD_READS = ("plain", "variable", "late", "turned_left", "upside", "wide", "narrow", "ten", "vp9", "open", "one")
needs_decord = pytest.mark.skipif(not importlib.util.find_spec("decord"), reason="needs the decord extra")
DECODERS = ["pyav", pytest.param("decord", marks=needs_decord)]


@pytest.fixture(scope="module", params=KINDS)
def awkward(request, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("awkward") / request.param, **KINDS[request.param])


def sampled(path, decoder, size=None):
    info = probe(path)
    part = ExtractionSettings(decoder=decoder).part("decoder").build()
    part.check(info)
    segments = list(part.segments(info, Sampling(size or (info.width, info.height), 8, segment_s=1)))
    return [frame for segment in segments for frame in segment.frames(1)], segments[-1].missing_s


@pytest.mark.parametrize("decoder", DECODERS)
def test_sampled_frames_carry_their_own_times(awkward, decoder):
    try:
        frames, missing_s = sampled(awkward, decoder)
    except InputError as error:
        assert decoder == "decord" and "use decoder=pyav" in str(error)
        assert not awkward.name.startswith(DECORD_READS)
        return
    times_s = np.array([frame.time_s for frame in frames])
    assert [stamp_of(frame.pixels) for frame in frames] == pytest.approx(times_s, abs=0.002)
    assert times_s[0] == pytest.approx(0) and np.diff(times_s).min() > 0 and np.diff(times_s).max() <= 0.25
    assert [frame.until_s for frame in frames] == pytest.approx([*times_s[1:], 4], abs=0.002)
    assert missing_s < 0.2


def test_every_frame_and_frames_at_agree_with_the_stamps(awkward):
    made_s = KINDS[awkward.name].get("times_s", np.arange(100) / 25)
    shown = [(time_s, stamp_of(pixels)) for time_s, pixels in every_frame(awkward)]
    assert np.array(shown) == pytest.approx(np.c_[made_s, made_s], abs=0.002)
    assert frame_times(awkward) == pytest.approx(made_s, abs=0.002)
    asked_s = [3.5, 0.0, 0.98, 1.0, 2.03, 1.97, 99, -1]
    expected_s = [max(s for s in made_s if s <= max(asked, 0)) for asked in asked_s]
    assert [stamp_of(pixels) for pixels in frames_at(awkward, asked_s)] == pytest.approx(expected_s)


def test_frames_at_any_rising_times_are_those_on_screen(awkward):
    made_s = np.array(KINDS[awkward.name].get("times_s", np.arange(100) / 25))
    for seed in range(3):
        asked_s = np.sort(np.random.default_rng(seed).integers(0, 400, 5)) / 100 + 0.005
        expected_s = made_s[np.searchsorted(made_s, asked_s) - 1]
        assert [stamp_of(pixels) for pixels in frames_at(awkward, asked_s)] == pytest.approx(expected_s)


@pytest.mark.parametrize(
    "name", ["turned_left.mp4", "turned_right_and_wide.mp4", "wide_pixels.mp4", "narrow_pixels.mkv"]
)
def test_the_size_is_as_displayed(tmp_path, name):
    video = write_video(tmp_path / name, seconds=0.2, **KINDS[name])
    assert (probe(video).width, probe(video).height) == (WIDTH, HEIGHT)
    assert next(frames_at(video, [0])).shape == (HEIGHT, WIDTH, 3)


def test_the_stored_size_and_pixel_aspect_are_known(tmp_path):
    info = probe(write_video(tmp_path / "wide.mp4", seconds=0.2, pixel_aspect=2, rotation=90))
    assert (info.stored_size, info.pixel_aspect) == ((WIDTH, HEIGHT // 2), 2)


@pytest.mark.parametrize("name", ["a.mov", "a.mp4", "a.mkv", "a.mxf"])
def test_the_start_timecode_is_read(tmp_path, name):
    video = write_video(tmp_path / name, seconds=0.2, codec="mpeg2video", tags={"timecode": "09:59:58:12"})
    assert probe(video).start_timecode == "09:59:58:12"


@pytest.mark.parametrize("tags", [{}, {"timecode": "soon"}])
def test_a_video_may_have_no_timecode(tmp_path, tags):
    assert probe(write_video(tmp_path / "a.mkv", seconds=0.2, tags=tags)).start_timecode is None


@pytest.mark.parametrize("name", ["long.mkv", "long.ts"])
@pytest.mark.parametrize("keys", ["keyint=23:open-gop=1", "keyint=100"])
def test_frames_far_apart_are_found_without_decoding_all_between(tmp_path, monkeypatch, name, keys):
    video = write_video(tmp_path / name, seconds=60, rate=5, options={"x264-params": keys})
    decoded = []
    monkeypatch.setattr(packets, "DecodedFrame", lambda *frame: decoded.append(frame[0]) or DecodedFrame(*frame))
    assert [stamp_of(pixels) for pixels in frames_at(video, [1, 9, 20.1, 20.3, 45, 99])] == [1, 9, 20, 20.2, 45, 59.8]
    assert 35 not in decoded


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4"])
@pytest.mark.parametrize("form", [{}, {"apart": False}, {"whole_every": 5}], ids=["apart", "together", "mixed"])
def test_two_coded_fields_are_one_frame(tmp_path, name, form):
    video = write_field_coded(tmp_path / name, frames=36, **form)
    made_s = np.arange(36) / 25
    assert probe(video).frame_rate == 25 and frame_times(video) == pytest.approx(made_s)
    assert [stamp_of(pixels) for _, pixels in every_frame(video)] == pytest.approx(made_s)
    assert [stamp_of(pixels) for pixels in frames_at(video, [1.1, 0.5])] == [1.08, 0.48]
    frames, _ = sampled(video, "pyav")
    times_s = [frame.time_s for frame in frames]
    assert len(frames) >= 12 and [stamp_of(frame.pixels) for frame in frames] == pytest.approx(times_s)
    assert [frame.until_s for frame in frames] == pytest.approx([*times_s[1:], 1.44])


RECORDINGS = {
    "h264": write_video,
    "open_gop": lambda path: write_video(path, **KINDS["open_gop.mkv"]),
    "hevc": lambda path: write_video(path, codec="libx265"),
    "mpeg2": lambda path: write_video(path, **KINDS["interlaced.ts"]),
    "fields": write_field_coded,
}


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_recording_that_starts_inside_a_group_of_pictures(tmp_path, kind):
    whole = RECORDINGS[kind](tmp_path / "whole.ts")
    with av.open(whole) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    for lost in (3, 8):
        (video := tmp_path / "late.ts").write_bytes(whole.read_bytes()[starts[lost] :])
        with av.open(video) as container:
            origin_s = container.start_time / av.time_base
            played_s = [frame.time - origin_s for frame in container.decode(video=0)]
        assert frame_times(video) == pytest.approx(played_s, abs=0.002)
        frames, _ = sampled(video, "pyav")
        assert np.ptp([stamp_of(frame.pixels) - frame.time_s for frame in frames]) < 0.002
        assert sum(frame.until_s - frame.time_s for frame in frames) == pytest.approx(np.ptp(played_s), abs=0.13)


@pytest.mark.parametrize("second_start_s", [0, 5000])
def test_time_runs_on_across_a_splice(tmp_path, second_start_s):
    first = write_video(tmp_path / "a.ts", seconds=2, start_s=100)
    second = write_video(tmp_path / "b.ts", times_s=np.arange(50, 100) / 25, start_s=second_start_s)
    (tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    frames, missing_s = sampled(tmp_path / "joined.ts", "pyav")
    assert [stamp_of(frame.pixels) for frame in frames] == pytest.approx([frame.time_s for frame in frames])
    assert frames[-1].until_s == pytest.approx(4)
    assert missing_s == 0


def test_a_gpu_that_cannot_decode_leaves_it_to_the_cpu(tmp_path):
    info = probe(write_video(tmp_path / "plain.mp4", seconds=1))
    (segment,) = PyAv().segments(info, Sampling((WIDTH, HEIGHT), 8, device="cuda:99"))
    frames = list(segment.frames(1))
    assert len(frames) == 8 and [stamp_of(f.pixels) for f in frames] == pytest.approx([f.time_s for f in frames])


def test_a_gpu_decoder_shares_the_threads_context_unless_it_is_turned_off(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(pyav_decoder, "hwdevices_available", lambda: ["cuda"])
    monkeypatch.setattr(pyav_decoder, "HWAccel", lambda *device, options, **_: asked.append((device, options)))
    info = probe(write_video(tmp_path / "plain.mp4", seconds=0.2))
    for decoder in (PyAv(), PyAv(hardware_decoding=False)):
        assert list(next(decoder.segments(info, Sampling((32, 32), 8, device="cuda:1"))).frames(1))
    assert asked == [(("cuda", "1"), {"current_ctx": "1", "primary_ctx": "0"})]


def test_a_gpu_that_fails_in_a_segment_leaves_the_rest_to_the_cpu(tmp_path, monkeypatch):
    decode = pyav_decoder.decode

    def fails_once(*arguments):
        monkeypatch.setattr(pyav_decoder, "decode", decode)
        yield from itertools.islice(decode(*arguments), 3)
        raise av.error.MemoryError(12, "Cannot allocate memory")

    video = write_video(tmp_path / "plain.mp4", seconds=2)
    expected_s = [frame.time_s for frame in sampled(video, "pyav")[0]]
    monkeypatch.setattr(pyav_decoder, "decode", fails_once)
    assert [stamp_of(frame.pixels) for frame in sampled(video, "pyav")[0]] == pytest.approx(expected_s)


@needs_decord
def test_decord_is_refused_a_picture_so_narrow_that_it_garbles_it(tmp_path):
    with pytest.raises(InputError, match="so narrow"):
        sampled(write_video(tmp_path / "plain.mp4", seconds=0.2), "decord", (48, 32))


@needs_decord
def test_both_decoders_show_the_same_of_real_files(shared):
    files = sorted([*(shared / "data/odd_video").iterdir(), shared / "data/clips/friends_dvt.mp4"])
    refused = []
    for path in files:
        info = probe(path)
        size = (info.width // 4 * 2, info.height // 4 * 2)
        try:
            Decord().check(info)
            (segment,) = Decord().segments(info, Sampling(size, 8))
            frame = next(frame for frame in segment.frames(1) if frame.time_s > 0.2)
        except InputError as error:
            assert "use decoder=pyav" in str(error)
            refused.append(path.name)
            continue
        ours = next(frames_at(path, [frame.time_s]))
        means = [p[: len(p) // 4 * 4, :, :3].reshape(4, -1, 3).mean(1) for p in (ours, frame.pixels)]
        assert means[0] == pytest.approx(means[1], abs=8), path.name
    assert refused == ["derived_tos_interlaced_576i.ts", "shaka_tos_pts_rollover.ts", "torchcodec_nasa_13013_hdr.mp4"]


@pytest.mark.parametrize(
    ("name", "width", "height", "end_s"),
    [
        ("derived_tos_interlaced_576i.ts", 1024, 576, 12.05),
        ("mediabunny_sar_2x1.mp4", 1280, 360, 5),
        ("scenedetect_delayed_start.mp4", 480, 320, 0.96),
        ("scenedetect_goldeneye-vfr-drop3.mp4", 1280, 544, 10),
        ("scenedetect_issue-134-rotate.mp4", 544, 1280, 10.01),
        ("shaka_tos_pts_rollover.ts", 640, 360, 20),
        ("torchcodec_nasa_13013.mp4", 480, 270, 13.01),
        ("torchcodec_nasa_13013_rotated.mp4", 270, 480, 0.57),
        ("torchcodec_test_non_zero_start.mp4", 199, 112, 0.4),
        ("torchcodec_testsrc2_odd_height_and_width_vp9.mp4", 321, 241, 1),
    ],
)
def test_real_odd_files_are_whole(shared, name, width, height, end_s):
    info = probe(shared / "data/odd_video" / name)
    frames, missing_s = sampled(info.path, "pyav", (32, 32))
    assert (info.width, info.height) == (width, height)
    assert sum(frame.until_s - frame.time_s for frame in frames) == pytest.approx(end_s, abs=0.06)
    assert frames[0].time_s < 0.06 and missing_s < 0.1


def test_hdr_is_given_the_contrast_of_the_same_picture_in_standard_range(shared):
    hdr, plain = (
        next(frames_at(shared / f"data/odd_video/torchcodec_nasa_13013{kind}.mp4", [10])) for kind in ("_hdr", "")
    )
    assert np.percentile(hdr, [10, 50, 90]) == pytest.approx(np.percentile(plain, [10, 50, 90]), abs=25)


SLOW_CONSUMER = """
import pathlib, re, sys, time
from facenamer.video import probe
from facenamer.video.decoding import Sampling
from facenamer.video.pyav_decoder import PyAv
# Not ru_maxrss, which starts at that of the parent process.
peak = lambda: int(re.search("VmHWM:(.*)kB", pathlib.Path("/proc/self/status").read_text())[1]) / 1024
segments = PyAv().segments(probe(pathlib.Path(sys.argv[1])), Sampling((1280, 768), 8))
frames = (frame for segment in segments for frame in segment.frames(2))
for _ in range(10):
    next(frames)
before = peak()
time.sleep(1)
count = sum(1 for _ in frames)
print(count, peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's account of memory")
def test_memory_is_flat_under_a_slow_consumer(tmp_path):
    """Of PyAV only: how far decord reads ahead depends on how busy the machine is."""
    video = write_video(tmp_path / "still.mp4", seconds=12)
    said = subprocess.run([sys.executable, "-c", SLOW_CONSUMER, video], capture_output=True, check=True)
    count, grown_mb = map(float, said.stdout.split())
    assert count > 80 and grown_mb < 80  # the frames come to 340 MB


def assert_deferred_pictures_are_the_same(path):
    """Gives how many were deferred."""
    info = probe(path)
    sampling = Sampling((info.width, info.height), 8, segment_s=1, may_defer=True)
    frames = [frame for segment in PyAv().segments(info, sampling) for frame in segment.frames(1)]
    rows, columns = tap_places(info.height, info.width)
    for frame, at_once in zip(frames, sampled(path, "pyav")[0], strict=True):
        if isinstance(frame.pixels, DeferredPicture):
            pixels, after = np.full((2, info.height, info.width, 4), 7, np.uint8)
            frame.pixels.write(pixels)
            assert (after == 7).all()
            np.testing.assert_array_equal(frame.pixels.taps, at_once.pixels[rows[:, None], columns])
        else:
            pixels = frame.pixels
        np.testing.assert_array_equal(pixels, at_once.pixels)
    return sum(isinstance(frame.pixels, DeferredPicture) for frame in frames)


def test_a_deferred_picture_is_the_one_made_at_once(awkward):
    deferred = assert_deferred_pictures_are_the_same(awkward)
    assert deferred or not awkward.name.startswith("plain")


@pytest.mark.parametrize("size", [(128, 72), (86, 48), (40, 30), (854, 480)])
@pytest.mark.parametrize("colours", ["", "colormatrix=bt709", "fullrange=on"])
def test_deferred_pictures_of_noise_keep_every_colour(tmp_path, size, colours):
    width, height = size
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", 8, width=width, height=height, options={"x264-params": colours})
        for pixels in np.random.default_rng(0).integers(0, 256, (2, height, width, 3), np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    assert assert_deferred_pictures_are_the_same(tmp_path / "a.mp4") == 2
