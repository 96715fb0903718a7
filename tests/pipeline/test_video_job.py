"""The whole job on real pixels, by each way of installing and spreading it."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facenamer
from facenamer.cli import demo_clip as demo
from facenamer.cli.main import run
from facenamer.extraction.cache import list_entries
from facenamer.run import load_run
from facenamer.run.videos import video_fault
from facenamer.settings import Settings
from facenamer.video import frames_at
from tests.pipeline.clips import write_clip
from tests.synthetic import write_show

CHECKOUT = Path(__file__).parents[2]


def names(folder):
    with (folder / "tracks.csv").open(newline="") as file:
        return [row["name"] for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    video = demo.compose_demo(tmp_path_factory.mktemp("demo")) / "conversation.mp4"
    return dict(zip(demo.PORTRAITS, frames_at(video, [0, demo.SHOT_S]), strict=True))


@pytest.fixture
def season(tmp_path, stills):
    """Two clips of one face each."""
    (folder := tmp_path / "season").mkdir()
    for name, still in stills.items():
        write_clip(folder / f"{name}.mp4", [still] * 15)
    return folder


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    # Without `site`, the checkout's editable install is out of sight.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "facenamer", "demo", "output=out", "embedder=dlib"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert names(tmp_path / "out") == ["Grace", "Eileen"] * 6
    assert "Eileen" in done.stdout.split("Character")[1]


@pytest.mark.parametrize("content", [None, b"", b"not a video" * 100])
def test_a_bad_video_gets_one_line_and_no_folder(tmp_path, capsys, content):
    if content is not None:
        (tmp_path / "ep.mkv").write_bytes(content)
    assert run(["name", str(tmp_path / "ep.mkv"), f"output={tmp_path / 'out'}"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "ep.mkv" in line
    assert not (tmp_path / "out").exists()


def test_a_video_with_no_faces_is_an_empty_result(tmp_path, capsys):
    write_clip(tmp_path / "grey.mp4", [np.full((120, 160, 3), 90, np.uint8)] * 10)
    assert run(["name", str(tmp_path / "grey.mp4"), f"output={tmp_path / 'out'}", "embedder=dlib"]) == 0
    assert names(tmp_path / "out") == []
    assert "No faces" in capsys.readouterr().out


def test_a_bad_video_is_listed_while_the_others_are_cached_until_cleared(season, tmp_path, capsys):
    (season / "broken.mkv").write_bytes(b"")
    cache = f"cache={tmp_path / 'cache'}"
    assert run(["extract", str(season), f"output={tmp_path / 'out'}", cache, "embedder=dlib"]) == 3
    assert "broken.mkv" in capsys.readouterr().out
    assert names(tmp_path / "out") == ["unknown"] * 2
    for words, said in [([], "Grace.mp4"), (["clear"], "freed"), ([], "0 cached")]:
        assert run(["cache", *words, cache]) == 0
        assert said in capsys.readouterr().out


def test_cast_photos_name_a_video_without_subtitles(season, stills):
    for name, still in stills.items():
        (season / "cast" / name).mkdir(parents=True)
        Image.fromarray(still[:, ::-1]).save(season / "cast" / name / "portrait.JPG")
    assert facenamer.name(season, embedder="dlib").name == ["Eileen", "Grace"]


def test_a_run_needs_no_cache_and_finds_its_videos_where_they_went(season, tmp_path, monkeypatch, capsys):
    first = facenamer.name(season, embedder="dlib", output=tmp_path / "run")
    monkeypatch.setenv("FACENAMER_CACHE", str(tmp_path / "empty"))
    moved = season.rename(tmp_path / "moved")
    (moved / "Grace.mp4").rename(moved / "renamed.mp4")
    assert all("is gone" in video_fault(episode) for episode in load_run(first.folder).show.episodes)
    assert run(["relink", str(first.folder), str(tmp_path)]) == 0
    relinked = load_run(first.folder).show.episodes
    assert [episode.video for episode in relinked] == [moved / "Eileen.mp4", moved / "renamed.mp4"]
    again = facenamer.name(moved, output=first.folder)
    assert np.array_equal(again.show.column("descriptor"), first.show.column("descriptor"))
    assert list_entries(Settings()) == []
    facenamer.name(moved, output=first.folder, preset="fast")
    assert len(list_entries(Settings())) == 2
    shutil.copy(moved / "renamed.mp4", moved / "Eileen.mp4")
    assert "not the video that was named" in video_fault(relinked[0])
    assert run(["relink", str(first.folder), str(moved)]) == 3
    assert "1 of 2 videos found" in capsys.readouterr().out


@pytest.fixture(scope="module")
def ray_cluster():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, keeps Ray to the loopback address
        ray = pytest.importorskip("ray")
        from ray.cluster_utils import Cluster

        small = {"object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False, **small})
        cluster.add_node(num_cpus=1, **small)
        patch.setenv("RAY_ADDRESS", cluster.address)
        yield
        ray.shutdown()
        cluster.shutdown()


@pytest.mark.parametrize("cluster", ["none", "submitit_local", "ray"])
def test_workers_give_what_one_process_gives(season, tmp_path, request, cluster):
    if cluster != "none":
        request.getfixturevalue("ray_cluster") if cluster == "ray" else pytest.importorskip("submitit")
    alone = facenamer.extract(season, embedder="dlib", workers=1)
    spread = facenamer.extract(season, embedder="dlib", workers=2, cluster=cluster, cache=tmp_path / "shared")
    assert (spread.problems, spread.show.track_count) == ({}, 2)
    np.testing.assert_allclose(spread.show.column("descriptor"), alone.show.column("descriptor"), atol=0.02)
    assert [entry.state for entry in list_entries(Settings(cache=tmp_path / "shared"))] == ["whole"] * 2


@pytest.mark.parametrize(("launcher", "plugin"), [("submitit_local", "submitit"), ("ray", "ray")])
def test_a_sweep_runs_on_a_cluster(tmp_path, request, launcher, plugin):
    pytest.importorskip(f"hydra_plugins.hydra_{plugin}_launcher")
    if plugin == "ray":
        request.getfixturevalue("ray_cluster")
    show, out = write_show(tmp_path, episodes=1)[0], tmp_path / "out"
    (show / "s01e02.faces.csv").write_text("a bad episode")
    sweep = ["-m", f"input={show}", f"output={out}", "transcripts=use,ignore", f"hydra/launcher={launcher}"]
    done = subprocess.run([sys.executable, CHECKOUT / "train.py", *sweep], capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert all("Alba" in names(out / job) for job in "01")
