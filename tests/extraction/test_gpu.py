"""The GPU's code and batch sizes, on a pretended device that refuses what a real one would."""

import platform

import numpy as np
import pytest
import torch

from benchmarks.simulated_gpu import simulated_gpu
from facenamer.extraction import describe_photos, extract
from facenamer.extraction.recipe import PRESETS
from facenamer.extraction.tracking import Tracker
from facenamer.video import probe
from facenamer.video.decoding import DevicePicture, Sampling
from facenamer.video.pyav_decoder import PyAv
from facenamer.video.shots import tap_places
from tests.extraction.test_cache import MeanColours
from tests.extraction.test_tracks import assert_agree, assert_is_the_conversation
from tests.extraction.videos import conversation, scene, write_video

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")  # elsewhere FFmpeg rounds colours differently


def test_the_pretended_device_refuses_and_counts_as_a_real_one_would():
    with simulated_gpu() as counts:
        there = torch.arange(4, device="cuda")[1:] + torch.tensor(1)
        with pytest.raises(RuntimeError, match="on the GPU and on the CPU"):
            there + torch.ones(3)
        with pytest.raises(TypeError, match="NumPy"):
            there.numpy()
        assert there.is_cuda and not counts.waits
        assert there[there > 2].cpu().numpy().tolist() == [3, 4] and there.sum().item() == 9
        assert counts.waits.total() == 3 and counts.operations["add"] == 1


@pytest.mark.parametrize("hardware_decoding", [False, True])
def test_segments_in_step_give_the_cpus_tracks(talk, talk_footage, settings, hardware_decoding):
    with simulated_gpu() as counts:
        footage = extract(talk, settings.changed(device="cuda", hardware_decoding=hardware_decoding))
    assert_is_the_conversation(footage, 6)
    if IS_X86 or not hardware_decoding:
        assert_agree(footage, talk_footage)
        assert footage.faces.lip_motion == pytest.approx(talk_footage.faces.lip_motion, abs=0.05, nan_ok=True)
        assert footage.tracks.clothing == pytest.approx(talk_footage.tracks.clothing, abs=0.02)
    assert counts.waits["download"] < len(footage.faces) / 2


def test_a_small_gpu_takes_fewer_segments_at_a_time(talk, talk_footage, settings, monkeypatch):
    step = Tracker.step

    def small(self, stack):
        if stack.segment.max() > 0:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return step(self, stack)

    monkeypatch.setattr(Tracker, "step", small)
    with simulated_gpu():
        assert_agree(extract(talk, settings.changed(device="cuda", hardware_decoding=False)), talk_footage)


def test_photos_and_another_embedder_make_no_tensor_on_the_wrong_device(tmp_path, settings):
    video = write_video(tmp_path / "clip.mp4", conversation, 1)
    scene(0, ("grace", 100, 100)).save(tmp_path / "photo.png")
    coarse = extract(video, settings.changed(embedder=MeanColours))
    with simulated_gpu():
        fine = extract(video, settings.changed(**{"device": "cuda", "embedder": MeanColours, "embedder.cells": 4}))
        (photo,) = describe_photos([tmp_path / "photo.png"], settings.changed(device="cuda"))
    assert fine.tracks.descriptor.mean() == pytest.approx(coarse.tracks.descriptor.mean(), abs=2)
    assert len(photo.tracks) == 1


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"options": {"x264-params": "colormatrix=bt709"}},
        {"rotation": 90, "pixel_aspect": 2},
    ],
)
def test_pictures_made_on_the_gpu_are_ffmpegs(tmp_path, form):
    info = probe(write_video(tmp_path / "clip.mp4", seconds=0.4, **form))
    size = info.width, info.height
    expected = list(next(PyAv().segments(info, Sampling(size, 8))).frames(1))
    is_exact = IS_X86 and "pixel_aspect" not in form
    rows, columns = tap_places(*size[::-1])
    with simulated_gpu():
        frames = list(next(PyAv().segments(info, Sampling(size, 8, device="cuda"))).frames(1))
        assert all(frame.pixels.pixels.is_cuda for frame in frames)
        pictures = [frame.pixels.pixels.cpu().numpy() for frame in frames]
    for frame, picture, theirs in zip(frames, pictures, expected, strict=True):
        assert frame[:2] == theirs[:2]
        assert np.abs(picture.astype(int) - theirs.pixels)[..., :3].mean() <= (0 if is_exact else 2)
        assert np.array_equal(frame.pixels.taps, picture[rows[:, None], columns])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_real_gpu_decodes_odd_files_as_the_cpu_does(shared):
    def frames(info, device):
        size = PRESETS["balanced"].working_size(info.width, info.height)
        for segment in PyAv().segments(info, Sampling(size, 8, device=device)):
            for time_s, _, pixels in segment.frames(1):
                on_host = pixels.pixels.cpu().numpy() if isinstance(pixels, DevicePicture) else pixels
                yield time_s, on_host[..., :3].astype(int)

    torch.zeros(1, device="cuda")  # the decoder shares torch's context
    differences = {}
    for path in [*(shared / "data/odd_video").iterdir(), *(shared / "data/clips").glob("*.m[kp][v4]")]:
        pairs = list(zip(frames(probe(path), "cpu"), frames(probe(path), "cuda:0"), strict=True))
        assert all(on_cpu[0] == on_gpu[0] for on_cpu, on_gpu in pairs), path.name
        differences[path.name] = max(np.abs(on_cpu[1] - on_gpu[1]).mean() for on_cpu, on_gpu in pairs)
    assert max(differences.values()) < 2, differences
