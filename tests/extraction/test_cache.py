import errno
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from torch.nn.functional import adaptive_avg_pool2d

from facenamer.errors import InputError
from facenamer.extraction import cache, cached, extract
from facenamer.extraction.recipe import Recipe
from facenamer.extraction.scanning import Scanner
from facenamer.faces.embedders.dlib import LANDMARKS
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.support.archive import load_footage, save_footage
from tests.extraction.videos import conversation, write_video

RELEASED = Path(__file__).with_name("release_0_1")  # a clip, and the cache that release made of it


@pytest.fixture
def scanned(monkeypatch):
    """The start of each segment that gets scanned."""
    starts_s, scan = [], Scanner.scan

    def noted(self, segments, threads):
        starts_s.extend(segment.start_s for segment in segments)
        return scan(self, segments, threads)

    monkeypatch.setattr(Scanner, "scan", noted)
    return starts_s


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "show").mkdir()
    return write_video(tmp_path / "show/clip.mp4", conversation, 1)


def assert_same(footage, other):
    assert footage.faces.time_s.tolist() == other.faces.time_s.tolist()
    assert footage.faces.box == pytest.approx(other.faces.box, abs=0.5)
    assert footage.tracks.descriptor == pytest.approx(other.tracks.descriptor, abs=0.01)


def test_the_key_is_content_and_recipe(clip, settings, scanned):
    assert cached(clip, settings) is None
    first = extract(clip, settings)
    assert first.source.checksum == "sha256:" + hashlib.sha256(clip.read_bytes()).hexdigest()
    moved = clip.rename(clip.with_name("moved.mp4"))
    assert_same(extract(moved, settings.model_copy(update={"seed": 3, "decode_workers": 2})), first)
    assert len(scanned) == 1 and list(clip.parent.iterdir()) == [moved]
    assert cached(moved, settings.model_copy(update={"min_face": 0.2})) is None

    before = moved.stat()
    moved.write_bytes(moved.read_bytes().replace(b"x264", b"y264"))
    os.utime(moved, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cached(moved, settings) is None or sys.platform == "win32"


def run_python(script, *arguments):
    prelude = (
        "import hashlib, os, pathlib, sys\n"
        "from facenamer.extraction import extract\n"
        "from facenamer.settings.extraction import ExtractionSettings\n"
        "video, settings = pathlib.Path(sys.argv[1]), ExtractionSettings(cache=sys.argv[2], device='cpu')\n"
    )
    return subprocess.run([sys.executable, "-c", prelude + script, *arguments], capture_output=True, text=True)


def test_a_hit_neither_hashes_nor_imports_the_heavy_libraries(clip, settings):
    extract(clip, settings)
    script = (
        "del hashlib.file_digest\nprint(extract(video, settings).source.embedder, {'torch', 'av'} & {*sys.modules})"
    )
    assert run_python(script, clip, settings.cache).stdout == "dlib set()\n"


def test_a_killed_run_resumes_inside_the_video(talk, talk_footage, settings, scanned):
    script = """
import numpy
savez, calls = numpy.savez, []
def die_while_writing(file, **arrays):
    if len(calls) == 2:
        file.write(b'PK half a file'), file.flush(), os._exit(9)
    calls.append(savez(file, **arrays))
numpy.savez = die_while_writing
extract(video, settings.model_copy(update={'embedder': 'dlib', 'decode_workers': 1}))
"""
    assert run_python(script, talk, settings.cache).returncode == 9
    assert [entry.state for entry in cache.list_entries(settings)] == ["unfinished"] and not cached(talk, settings)
    assert list(settings.cache.rglob(".partial-*"))
    next(settings.cache.glob("tracks/*/0.npz")).write_bytes(b"spoilt since")
    assert_same(extract(talk, settings), talk_footage)
    assert sorted(scanned) == [0, 8] and not list(settings.cache.rglob(".partial-*"))


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + bytes(3000) + b[3900:]]
)
def test_a_damaged_entry_is_rebuilt(clip, settings, spoil):
    first = extract(clip, settings)
    (entry,) = cache.list_entries(settings)
    entry.path.write_bytes(spoil(entry.path.read_bytes()))
    assert cache.list_entries(settings)[0].state == "damaged"
    assert_same(extract(clip, settings), first)
    assert cache.list_entries(settings)[0].state == "whole"


def test_a_full_disk_gets_one_line_and_leaves_nothing_half_written(clip, settings, monkeypatch):
    def full(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", full)
        with pytest.raises(InputError, match=r"cannot write to the cache \(No space left"):
            extract(clip, settings)
    assert not list(settings.cache.rglob("*.npz"))
    assert len(extract(clip, settings).tracks) == 1


def test_two_runs_that_share_a_cache_do_the_work_once(clip, settings, scanned):
    together = threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        assert_same(*pool.map(lambda _: (together.wait(), extract(clip, settings))[1], range(2)))
    assert len(scanned) == 1


def test_clearing_spares_other_files_and_work_in_progress(clip, settings):
    extract(clip, settings)
    (entry,) = cache.list_entries(settings)
    assert (entry.video, entry.embedder, entry.tracks) == ("clip.mp4", "dlib", 1)
    mine = shutil.copy(clip, settings.cache / "footage/holiday.npz")
    tracks_bytes = cache.size_bytes(settings) - entry.size_bytes
    leftovers = [settings.cache / "checksums/.partial-0", settings.cache / "parts" / entry.path.stem / ".partial-0.npz"]
    leftovers.append(settings.cache / f"heard/speech-{'0' * 24}-{'1' * 8}.npz")
    for leftover in leftovers:
        leftover.parent.mkdir(parents=True, exist_ok=True)
        leftover.touch()
    with cache.Slot(clip, Recipe.of(settings), settings.cache).held():
        assert cache.clear(settings) == entry.size_bytes
    assert cache.clear(settings) == tracks_bytes > 0
    assert cache.list_entries(settings) == [] and mine.exists() and not any(map(Path.exists, leftovers))


@dataclass
class MeanColours:
    cells: int = 2

    def load(self, device):
        return EmbeddingNetwork(150, LANDMARKS, lambda chips: adaptive_avg_pool2d(chips, self.cells).flatten(1))


def test_another_embedder_reuses_the_tracks_and_gives_what_it_would_alone(talk, talk_footage, settings, scanned):
    coarse = extract(talk, settings.changed(embedder=MeanColours))
    fine = extract(talk, settings.changed(**{"embedder": MeanColours, "embedder.cells": 3}))
    reused = extract(talk, settings)
    assert sorted(scanned) == [0, 4, 8]
    assert (coarse.tracks.descriptor.shape, fine.tracks.descriptor.shape) == ((6, 12), (6, 27))
    assert coarse.source.embedder != fine.source.embedder and "MeanColours" in fine.source.embedder
    assert np.array_equal(reused.tracks.samples, talk_footage.tracks.samples, equal_nan=True)
    assert np.array_equal(reused.faces.box, talk_footage.faces.box) and reused.source == talk_footage.source


def test_a_detectors_arguments_enter_the_key_and_the_place_of_weights_does_not(clip, settings, tmp_path):
    assert len(extract(clip, settings).tracks) == 1
    assert len(extract(clip, settings.changed(**{"detector.sure_score": 1.01})).tracks) == 0
    assert cached(clip, settings.changed(weights=tmp_path, hardware_decoding=False))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"detector.sure_score": "high"}, "detector=mtcnn: its `sure_score` must be a real value"),
        ({"embedder": "json:JSONDecoder"}, "embedder=json:JSONDecoder: its `load` must be a method"),
        ({"decoder": "json:JSONDecoder"}, "decoder=json:JSONDecoder: its `check` must be a method"),
    ],
)
def test_what_is_no_such_part_gets_one_line(clip, settings, keys, message):
    with pytest.raises(InputError, match=message):
        extract(clip, settings.changed(**keys))


def test_footage_of_release_0_1_is_read_unless_it_may_have_lost_fields(settings, scanned):
    shutil.copytree(RELEASED / "footage", settings.cache / "footage")
    (file,) = (settings.cache / "footage").iterdir()
    footage = extract(RELEASED / "clip.mp4", settings.changed(embedder="auto"))
    assert not scanned and footage.source.embedder == "dlib" and len(footage.tracks) == 1
    assert [entry.state for entry in cache.list_entries(settings)] == ["whole"]
    assert cached(RELEASED / "clip.mp4", settings.changed(**{"detector.sure_score": 0.5})) is None

    save_footage(replace(load_footage(file), source=replace(footage.source, damage="damaged, worst at 0.1 s")), file)
    again = extract(RELEASED / "clip.mp4", settings)
    assert scanned == [0] and again.source.damage == ""
    assert_same(again, footage)


def test_footage_of_version_1_is_read(settings, scanned):
    (released,) = (RELEASED / "footage").iterdir()
    (settings.cache / "footage").mkdir(parents=True)
    shutil.copy(released, settings.cache / "footage" / f"{released.stem[:-12]}189f75be79bf.npz")
    assert len(extract(RELEASED / "clip.mp4", settings).tracks) == 1 and not scanned
