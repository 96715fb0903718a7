"""Extracting many videos, one video a worker: in this process, in several, on Ray, or through submitit."""

import importlib
import logging
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from facenamer import extraction
from facenamer.errors import InputError
from facenamer.footage import Footage
from facenamer.progress import progress
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.stages import ClusterSettings
from facenamer.settings.workers import SLURM_MEMORY_GB, WorkerSettings
from facenamer.support.cache_folder import cache_folder

log = logging.getLogger(__name__)

Outcome = Footage | str  # the footage, or why there is none
Outcomes = Generator[tuple[Path, Outcome], None, None]  # closing it stops the workers
Result = TypeVar("Result")
SLURM_MINUTES = 240
WORKER_GPU_BYTES = 12 << 30
MOST_WORKERS_A_GPU = 4


def extract_all(
    videos: Sequence[Path],
    settings: ClusterSettings,
    meanwhile: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> dict[Path, Outcome]:
    """Each video's footage. One that fails does not stop the others, and cached ones start no worker.

    `meanwhile` is entered around the work, if there is any.
    """
    # Workers elsewhere have their own environment, and must still fill this cache.
    job = settings.changed(cache=cache_folder(settings.cache)).only(ExtractionSettings)
    outcomes: dict[Path, Outcome] = {
        video: footage for video in videos if (footage := extraction.cached(video, job)) is not None
    }
    missing = [video for video in videos if video not in outcomes]
    if len(missing) == 1 and settings.cluster == "none":
        with meanwhile():
            outcomes[missing[0]] = _extract(missing[0], job)
    elif missing:
        running = SPREADERS[settings.cluster](missing, job, settings.only(WorkerSettings))
        with meanwhile(), closing(running), progress("Extracting", len(missing), "video") as advance:
            for video, outcome in running:
                outcomes[video] = outcome
                advance(1)
    return outcomes


def _extract(video: Path, job: ExtractionSettings) -> Outcome:
    try:
        return extraction.extract(video, job)
    except InputError as error:
        return str(error)
    except Exception as error:  # whatever a decoder or a network makes of one file, the season goes on
        log.debug("%s: extraction failed", video, exc_info=True)
        return f"{video}: extraction failed ({type(error).__name__}: {_last_line(error)})"


def _stopped(video: Path, error: BaseException) -> str:
    return f"{video}: its worker stopped ({_last_line(error)})"


def _last_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1]


@dataclass
class _Worker:
    """One process in a pool of its own, because a process that crashes breaks its whole pool."""

    gpu: str  # as CUDA_VISIBLE_DEVICES names it
    threads: int
    pool: ProcessPoolExecutor | None = field(default=None, init=False)

    def start(self, work: Callable[..., Result], *arguments: object) -> "Future[Result]":
        if self.pool is None:
            context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
            self.pool = ProcessPoolExecutor(1, context, _take_place, (self.gpu, self.threads))
        return self.pool.submit(work, *arguments)

    def stop(self) -> None:
        """At once: an extraction resumes from its finished segments."""
        if self.pool is not None:
            for process in list(self.pool._processes.values()):  # Python has a public way only from 3.14
                process.terminate()
            self.pool.shutdown()
            self.pool = None


def _take_place(gpu: str, threads: int) -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    importlib.import_module("torch").set_num_threads(threads)


def _has_gpu() -> bool:
    from facenamer.support.device import pick_device

    return pick_device("auto").type == "cuda"


def _on_this_machine(videos: Sequence[Path], job: ExtractionSettings, spread: WorkerSettings) -> Outcomes:
    workers = _workers(job.device, spread, len(videos))
    try:
        able = _able(workers) if len(workers) > 1 else []
        if able:
            yield from _deal_out(videos, job, able)
        else:
            yield from ((video, _extract(video, job)) for video in videos)
    finally:
        for worker in workers:
            worker.stop()


def _workers(device: str, spread: WorkerSettings, videos: int) -> list[_Worker]:
    import torch

    from facenamer.support.device import pick_device

    gpus = torch.cuda.device_count() if pick_device(device).type == "cuda" else 0
    cores = torch.get_num_threads()
    usual = max(cores // spread.worker_cpus, 1)
    if gpus:
        # One process keeps a GPU waiting, since its decoders queue for Python's lock.
        fit_in_memory = torch.cuda.mem_get_info()[0] // WORKER_GPU_BYTES
        usual = gpus * max(min(usual // gpus, fit_in_memory, MOST_WORKERS_A_GPU), 1)
    count = min(spread.workers or usual, videos)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus)))).split(",")
    return [_Worker(visible[number % gpus] if gpus else "", max(cores // count, 1)) for number in range(count)]


def _able(workers: list[_Worker]) -> list[_Worker]:
    """Without those whose GPU refuses them, as one that is set to serve a single process does."""
    checks = [worker.start(_has_gpu) if worker.gpu else None for worker in workers]
    return [
        worker
        for worker, check in zip(workers, checks, strict=True)
        if check is None or (not check.exception() and check.result())
    ]


def _deal_out(videos: Sequence[Path], job: ExtractionSettings, workers: list[_Worker]) -> Outcomes:
    waiting = list(videos)
    idle = list(workers)
    running: dict[Future[Outcome], tuple[Path, _Worker]] = {}
    while waiting or running:
        while waiting and idle:
            video = waiting.pop(0)
            worker = idle.pop()
            running[worker.start(_extract, video, job)] = (video, worker)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            video, worker = running.pop(future)
            idle.append(worker)
            if error := future.exception():
                worker.stop()
            yield video, _stopped(video, error) if error else future.result()


def _on_ray(videos: Sequence[Path], job: ExtractionSettings, spread: WorkerSettings) -> Outcomes:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = _import_extra("ray", "ray")
    # Joins the cluster that RAY_ADDRESS or `ray start` names, and otherwise starts one here.
    ray.init(ignore_reinit_error=True, logging_level="warning")
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    has_gpus = job.device in ("auto", "cuda") and any("GPU" in node for node in nodes)
    largest = max(node.get("CPU", 0) for node in nodes) or spread.worker_cpus
    task = ray.remote(num_cpus=min(spread.worker_cpus, largest), num_gpus=spread.worker_gpus * has_gpus)(_extract)
    results = [task.remote(video, job) for video in videos]
    for video, result in zip(videos, results, strict=True):
        try:
            yield video, ray.get(result)
        except ray.exceptions.RayError as error:
            yield video, _stopped(video, error)


def _on_submitit(videos: Sequence[Path], job: ExtractionSettings, spread: WorkerSettings) -> Outcomes:
    submitit = _import_extra("submitit", "slurm")
    on_slurm = spread.cluster == "slurm"
    parameters = {
        "name": "facenamer",
        "timeout_min": SLURM_MINUTES,
        "cpus_per_task": spread.worker_cpus,
        "gpus_per_node": spread.worker_gpus if on_slurm and job.device != "cpu" else 0,
        "slurm_array_parallelism": spread.workers or len(videos),
    }
    if "mem" not in str(spread.slurm):  # Slurm refuses two kinds of request for memory
        parameters["mem_gb"] = SLURM_MEMORY_GB
    (jobs_home := cache_folder(job.cache) / "jobs").mkdir(parents=True, exist_ok=True)
    # Results come back as pickles, so through a folder that only this user can write.
    folder = Path(tempfile.mkdtemp(dir=jobs_home))
    unfinished = {}
    try:
        try:
            executor = submitit.AutoExecutor(folder, cluster="slurm" if on_slurm else "local")
            executor.update_parameters(**parameters | spread.slurm)
            unfinished = dict(zip(videos, executor.map_array(_extract, videos, [job] * len(videos)), strict=True))
        except (RuntimeError, NameError, ValueError) as error:
            raise InputError(f"cluster={spread.cluster}: {' '.join(str(error).split())}") from error
        log.info("The workers' logs are in %s", folder)
        for video in videos:
            try:
                outcome = unfinished[video].result()
            except submitit.core.utils.UncompletedJobError as error:
                outcome = f"{_stopped(video, error)}; see {unfinished[video].paths.stderr}"
            del unfinished[video]
            yield video, outcome
    finally:
        for submitted in unfinished.values():
            submitted.cancel(check=False)
        for pickled in folder.glob("*.pkl"):
            pickled.unlink(missing_ok=True)


SPREADERS: dict[str, Callable[[Sequence[Path], ExtractionSettings, WorkerSettings], Outcomes]] = {
    "none": _on_this_machine,
    "ray": _on_ray,
    "slurm": _on_submitit,
    "submitit_local": _on_submitit,
}


def _import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"{module} is not installed; in the checkout, run: pip install '.[{extra}]'") from error
