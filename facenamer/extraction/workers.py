"""The parts of one video, scanned side by side. Each worker decodes its own part and feeds the one device."""

import itertools
import logging
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import torch

from facenamer.errors import InputError
from facenamer.extraction.cache import Slot
from facenamer.extraction.models import load_models
from facenamer.extraction.recipe import Recipe
from facenamer.extraction.scan import Scan
from facenamer.extraction.scanning import Scanner
from facenamer.faces.runtime import is_out_of_memory, true_float32
from facenamer.progress import progress
from facenamer.settings.extraction import ExtractionSettings
from facenamer.video.decoders import Part, Sampling, open_decoder
from facenamer.video.probe import VideoInfo

# More than these take memory and queue for Python's lock. MPS may be used by only one thread at a time.
USUAL_WORKERS = {"cpu": 4, "cuda": 8, "mps": 1}
MOST_THREADS = 4  # of a worker, whose batches are small
FEWEST_PARTS, SHORTEST_PART_S, LONGEST_PART_S = 8, 4.0, 30.0
log = logging.getLogger(__name__)


def scan_video(info: VideoInfo, recipe: Recipe, settings: ExtractionSettings, slot: Slot) -> tuple[list[Scan], float]:
    """Every part's Scan in order, and the seconds missing from the file's end. Finished parts are kept in the slot."""
    scanner = Scanner(load_models(settings), recipe.preset, (info.width, info.height))
    device = scanner.models.device
    sampling = Sampling(
        size=scanner.size,
        per_second=recipe.preset.per_second,
        part_s=min(max((info.duration_s or float("inf")) / FEWEST_PARTS, SHORTEST_PART_S), LONGEST_PART_S),
        hardware=str(device) if device.type == "cuda" and settings.hardware_decoding else None,
        rough=recipe.preset.rough_decoding,
    )
    decoder = open_decoder(recipe.decoder, info, sampling)
    parts, cores = decoder.parts(), torch.get_num_threads()
    wanted = settings.decode_workers or min(cores, USUAL_WORKERS[device.type])
    opening = list(itertools.islice(parts, wanted if decoder.side_by_side and device.type != "mps" else 1))
    workers = len(opening)
    threads = min(max(1, cores // workers), MOST_THREADS)
    parts = itertools.chain((opening.pop(0) for _ in range(workers)), parts)

    def work(number: int, part: Part) -> Scan:
        path = slot.parts / f"{number}.npz"
        scan = Scan.load(path)
        if scan is None or scan.span_s.tolist() != [part.start_s, part.end_s]:
            scan = scanner.scan(part, threads)
            with slot.writing():
                scan.save(path)
        return scan

    if any(slot.parts.glob("[0-9]*.npz")):
        log.info("%s: resuming an interrupted extraction", info.path.name)
    started: list[Future[Scan]] = []
    running: set[Future[Scan]] = set()
    with progress(info.path.name, round(info.duration_s), "s") as advance, _pool(workers, threads, scanner) as pool:

        def wait_until(at_most: int) -> None:
            while len(running) > at_most:
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(done)
                    start_s, end_s = done.result().span_s.clip(max=info.duration_s or float("inf"))
                    advance(round(end_s) - round(start_s))

        for number, part in enumerate(parts):
            started.append(pool.submit(work, number, part))
            running.add(started[-1])
            wait_until(workers)  # one part waits its turn, and the rest of the file stays unread
        wait_until(0)
    log.debug("Seconds by stage: %s", scanner.stages)
    scans = [future.result() for future in started]
    if not any(len(scan.time_s) for scan in scans):
        raise InputError(f"{info.path}: no picture can be decoded")
    return scans, decoder.missing_s


@contextmanager
def _pool(workers: int, threads: int, scanner: Scanner) -> Iterator[ThreadPoolExecutor]:
    """Threads that share the cores, each with a CUDA stream of its own, and that stop at once after an error."""
    device, cores = scanner.models.device, torch.get_num_threads()

    def prepare() -> None:
        torch.set_num_threads(threads)
        if device.type == "cuda":
            torch.cuda.set_device(device)
            torch.cuda.set_stream(torch.cuda.Stream(device))

    pool = ThreadPoolExecutor(workers, "extraction", prepare)
    try:
        with true_float32():
            yield pool
    except Exception as error:
        if is_out_of_memory(error):
            raise InputError(
                f"device={device.type}: out of memory even for one face; free some, or use device=cpu"
            ) from error
        raise
    finally:
        scanner.stop.set()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)
