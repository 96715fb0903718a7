"""Extracting many videos, one video a worker: in this process, a process a GPU, on Ray, or through submitit."""

import importlib
import multiprocessing
import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from types import ModuleType

from facenamer import extraction
from facenamer.errors import InputError
from facenamer.footage import Footage
from facenamer.progress import progress
from facenamer.settings import Settings
from facenamer.support.cache_folder import cache_folder

Outcome = Footage | str  # the footage, or why there is none
SLURM_MINUTES = 240


def extract_all(videos: Sequence[Path], settings: Settings) -> dict[Path, Outcome]:
    """Each video's footage. One that fails does not stop the others, and cached ones start no worker."""
    outcomes: dict[Path, Outcome] = {
        video: footage for video in videos if (footage := extraction.cached(video, settings)) is not None
    }
    missing = [video for video in videos if video not in outcomes]
    if len(missing) == 1 and settings.cluster == "none":
        outcomes[missing[0]] = _extract(missing[0], settings)
    elif missing:
        spread = {"none": _on_this_machine, "ray": _on_ray}.get(settings.cluster, _on_submitit)
        # Workers elsewhere have their own environment, and must still fill this cache.
        settings = settings.model_copy(update={"cache": cache_folder(settings.cache)})
        with progress("Extracting", len(missing), "video") as advance:
            for video, outcome in zip(missing, spread(missing, settings), strict=True):
                outcomes[video] = outcome
                advance(1)
    return outcomes


def _extract(video: Path, settings: Settings) -> Outcome:
    try:
        return extraction.extract(video, settings)
    except InputError as error:
        return str(error)


def _stopped(video: Path, error: Exception) -> str:
    return f"{video}: its worker stopped ({(str(error).strip().splitlines() or [type(error).__name__])[-1]})"


def _on_this_machine(videos: Sequence[Path], settings: Settings) -> Iterator[Outcome]:
    import torch

    gpus = torch.cuda.device_count() if settings.device in ("auto", "cuda") else 0
    cores = torch.get_num_threads()
    count = min(settings.workers or gpus or max(cores // settings.worker_cpus, 1), len(videos))
    if count == 1:
        yield from (_extract(video, settings) for video in videos)
        return
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    places = context.SimpleQueue()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus)))).split(",")
    for worker in range(count):
        places.put((visible[worker % gpus] if gpus else "", max(cores // count, 1)))
    pool = ProcessPoolExecutor(count, context, _take_place, (places,))
    try:
        for video, future in [(video, pool.submit(_extract, video, settings)) for video in videos]:
            try:
                yield future.result()
            except BrokenProcessPool as error:
                yield _stopped(video, error)
    finally:
        pool.shutdown(cancel_futures=True)


def _take_place(places: "multiprocessing.SimpleQueue[tuple[str, int]]") -> None:
    os.environ["CUDA_VISIBLE_DEVICES"], threads = places.get()
    importlib.import_module("torch").set_num_threads(threads)


def _on_ray(videos: Sequence[Path], settings: Settings) -> Iterator[Outcome]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = _import_extra("ray", "ray")
    # Joins the cluster that RAY_ADDRESS or `ray start` names, and otherwise starts one here.
    ray.init(ignore_reinit_error=True, logging_level="warning")
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    has_gpus = settings.device in ("auto", "cuda") and any("GPU" in node for node in nodes)
    largest = max(node.get("CPU", 0) for node in nodes) or settings.worker_cpus
    task = ray.remote(num_cpus=min(settings.worker_cpus, largest), num_gpus=settings.worker_gpus * has_gpus)(_extract)
    for video, result in [(video, task.remote(video, settings)) for video in videos]:
        try:
            yield ray.get(result)
        except ray.exceptions.RayError as error:
            yield _stopped(video, error)


def _on_submitit(videos: Sequence[Path], settings: Settings) -> Iterator[Outcome]:
    submitit = _import_extra("submitit", "slurm")
    logs = cache_folder(settings.cache) / "jobs"
    logs.mkdir(parents=True, exist_ok=True)
    on_slurm = settings.cluster == "slurm"
    # Results come back as pickles, so through a folder that only this user can write.
    with tempfile.TemporaryDirectory(dir=logs) as folder:
        try:
            executor = submitit.AutoExecutor(folder, cluster="slurm" if on_slurm else "local")
            parameters = {
                "name": "facenamer",
                "timeout_min": SLURM_MINUTES,
                "cpus_per_task": settings.worker_cpus,
                "gpus_per_node": settings.worker_gpus if on_slurm and settings.device != "cpu" else 0,
                "slurm_array_parallelism": settings.workers or len(videos),
            }
            executor.update_parameters(**parameters | settings.slurm)
            jobs = executor.map_array(_extract, videos, [settings] * len(videos))
        except (RuntimeError, NameError, ValueError) as error:
            raise InputError(f"cluster={settings.cluster}: {' '.join(str(error).split())}") from error
        for video, job in zip(videos, jobs, strict=True):
            try:
                yield job.result()
            except submitit.core.utils.UncompletedJobError as error:
                yield _stopped(video, error)


def _import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"{module} is not installed; in the checkout, run: pip install '.[{extra}]'") from error
