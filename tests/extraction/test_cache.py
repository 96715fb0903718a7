import errno
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facenamer.errors import InputError
from facenamer.extraction import cache, cached, embedder_choice, extract, pin_embedder
from facenamer.extraction.scanning import Scanner
from tests.extraction.videos import conversation, write_video


@pytest.fixture
def scanned(monkeypatch):
    """The start of each part that gets scanned."""
    starts_s, scan = [], Scanner.scan
    monkeypatch.setattr(Scanner, "scan", lambda self, part, n: starts_s.append(part.start_s) or scan(self, part, n))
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
    next(settings.cache.glob("parts/*/0.npz")).write_bytes(b"spoilt since")
    assert_same(extract(talk, settings), talk_footage)
    assert sorted(scanned) == [0, 8] and not list(settings.cache.glob("parts/*"))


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
    with cache.Slot(settings.cache, entry.path.stem).held(clip):
        assert cache.clear(settings) == 0
    assert cache.clear(settings) == entry.size_bytes
    assert cache.list_entries(settings) == [] and mine.exists()


def test_auto_takes_the_first_to_be_had_but_keeps_to_the_cache_and_a_saved_model(clip, settings, monkeypatch):
    auto, to_be_had = settings.model_copy(update={"embedder": "auto"}), {"dinov2", "dlib"}
    monkeypatch.setattr(embedder_choice, "find_weights", lambda name, *_, **__: name in to_be_had)
    assert extract(clip, auto).source.embedder == "dlib"
    to_be_had.add("facenet")
    assert pin_embedder([], auto).embedder == "facenet"
    assert pin_embedder([clip.with_name("missing.mp4"), clip], auto).embedder == "dlib"
    assert pin_embedder([clip], auto, required="dinov2").embedder == "dinov2"
    with pytest.raises(InputError, match="needs descriptors from facenet"):
        pin_embedder([clip], settings, required="facenet")
    to_be_had.clear()
    with pytest.raises(InputError, match=r"vggface2\.pt.*resnet_model_v1\.dat.*dinov2-small.*weights=FOLDER$"):
        pin_embedder([], auto)
