"""What becomes of a season when a worker fails, or when the command is stopped."""

import os
import signal
from pathlib import Path

import pytest
import torch

from facenamer import extraction
from facenamer.extraction import cluster
from facenamer.settings import Settings

CRASHING = """
import os

def extract(video, job):
    if video.stem == "crash":
        os._exit(11)
    return f"{video.stem} done"

def take_place(gpu, threads):
    pass
"""


@pytest.fixture(autouse=True)
def nothing_cached(monkeypatch):
    monkeypatch.setattr(extraction, "cached", lambda video, settings: None)


def test_a_crashed_worker_costs_only_its_own_video(tmp_path, monkeypatch):
    (tmp_path / "crashing_worker.py").write_text(CRASHING)
    monkeypatch.syspath_prepend(tmp_path)
    import crashing_worker

    monkeypatch.setattr(cluster, "_extract", crashing_worker.extract)
    monkeypatch.setattr(cluster, "_take_place", crashing_worker.take_place)
    videos = [Path(name) for name in ("crash", "a", "b", "c", "d")]
    outcomes = cluster.extract_all(videos, Settings(workers=2, device="cpu", method=lambda *_: "cannot be pickled"))
    assert "its worker stopped" in outcomes.pop(Path("crash"))
    assert outcomes == {video: f"{video} done" for video in videos[1:]}


def test_an_unforeseen_error_costs_only_its_own_video(monkeypatch):
    monkeypatch.setattr(extraction, "extract", lambda video, job: f"{1 / len(video.suffix)}")
    outcomes = cluster.extract_all([Path("a"), Path("b.ts")], Settings(workers=1))
    assert "a: extraction failed (ZeroDivisionError" in outcomes[Path("a")]
    assert outcomes[Path("b.ts")] == f"{1 / 3}"


@pytest.mark.skipif(os.name != "posix", reason="Slurm's commands are played by shell scripts")
@pytest.mark.parametrize(("slurm", "memory"), [({}, "--mem=16GB"), ({"slurm_mem_per_gpu": "9G"}, "--mem-per-gpu=9G")])
def test_slurm_jobs_ask_for_memory_end_with_the_command_and_keep_their_logs(tmp_path, monkeypatch, slurm, memory):
    submitit = pytest.importorskip("submitit")
    scripts = {
        "srun": "",
        "sacct": "",
        "sbatch": f'cp "$1" {tmp_path}/submitted; touch "$(dirname "$1")/7_0_0_log.err"; echo Submitted batch job 7',
        "scancel": f'echo "$@" >> {tmp_path}/cancelled',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def terminated(job):
        raise SystemExit(128 + signal.SIGTERM)  # as the command's handler does

    monkeypatch.setattr(submitit.Job, "wait", terminated)
    with pytest.raises(SystemExit):
        cluster.extract_all([Path("a"), Path("b")], Settings(cluster="slurm", cache=tmp_path, slurm=slurm))
    assert [line for line in (tmp_path / "submitted").read_text().split() if "--mem" in line] == [memory]
    assert (tmp_path / "cancelled").read_text().split() == ["7_0", "7_1"]
    assert [file.name for file in tmp_path.glob("jobs/*/*") if file.suffix in (".err", ".pkl")] == ["7_0_0_log.err"]


@pytest.mark.parametrize(
    ("gpus", "cores", "free_gb", "places"),
    [(1, 16, 80, "0000"), (1, 64, 80, "0000"), (1, 16, 30, "00"), (2, 16, 80, "0101"), (2, 4, 8, "01")],
)
def test_workers_share_a_gpu_as_far_as_its_memory_and_the_cores_go(monkeypatch, gpus, cores, free_gb, places):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("facenamer.support.device.pick_device", lambda name: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free_gb << 30, 80 << 30))
    monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
    assert "".join(worker.gpu for worker in cluster._workers("auto", Settings(), videos=9)) == places


def test_videos_stay_in_this_process_if_the_gpu_refuses_every_worker(monkeypatch):
    monkeypatch.setattr(cluster, "_workers", lambda *_: [cluster._Worker("99", 1), cluster._Worker("99", 1)])
    monkeypatch.setattr(extraction, "extract", lambda video, job: f"done by {os.getpid()}")
    assert set(cluster.extract_all([Path("a"), Path("b")], Settings()).values()) == {f"done by {os.getpid()}"}
