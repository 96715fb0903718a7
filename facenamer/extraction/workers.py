"""The segments of one video, scanned side by side. Each worker decodes its own segment and feeds the one device."""

import itertools
import logging
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import torch

from facenamer.errors import InputError
from facenamer.extraction.cache import Slot
from facenamer.extraction.scan import Scan
from facenamer.extraction.scanning import Scanner
from facenamer.faces.runtime import is_out_of_memory, true_float32
from facenamer.progress import progress
from facenamer.video.decoding import Decoder, Sampling, Segment
from facenamer.video.probe import VideoInfo

# More than these take memory and queue for Python's lock.
USUAL_WORKERS = {"cpu": 4, "cuda": 8, "mps": 1}
MOST_THREADS = 4  # of a worker, whose batches are small
FEWEST_SEGMENTS = 8  # so that a short video keeps all workers busy
SHORTEST_SEGMENT_S, LONGEST_SEGMENT_S = 4.0, 30.0
log = logging.getLogger(__name__)


def scan_video(
    info: VideoInfo, decoder: Decoder, scanner: Scanner, slot: Slot, most_workers: int | None
) -> tuple[list[Scan], float]:
    """Every segment's Scan in order, and the seconds missing from the file's end. Scans are kept in the slot."""
    device, preset = scanner.networks.device, scanner.recipe.preset
    length_s = info.duration_s or float("inf")
    segment_s = min(max(length_s / FEWEST_SEGMENTS, SHORTEST_SEGMENT_S), LONGEST_SEGMENT_S)
    sampling = Sampling(scanner.size, preset.per_second, segment_s, str(device), preset.rough_decoding)
    segments = decoder.segments(info, sampling)
    cores = torch.get_num_threads()
    if not decoder.side_by_side or device.type == "mps":  # which only one thread may use at a time
        most_workers = 1
    opening = list(itertools.islice(segments, most_workers or min(cores, USUAL_WORKERS[device.type])))
    workers = max(len(opening), 1)
    threads = min(max(1, cores // workers), MOST_THREADS)
    segments = itertools.chain((opening.pop(0) for _ in range(len(opening))), segments)  # and frees their packets

    started: list[Future[Scan]] = []
    running: set[Future[Scan]] = set()
    missing_s = 0.0
    with progress(info.path.name, round(info.duration_s), "s") as advance, _pool(workers, threads, scanner) as pool:

        def wait_until(at_most: int) -> None:
            while len(running) > at_most:
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(done)
                    scan = done.result()
                    advance(round(min(scan.end_s, length_s)) - round(min(scan.start_s, length_s)))

        for number, segment in enumerate(segments):
            started.append(pool.submit(_scan_through_cache, scanner, segment, threads, slot, number))
            running.add(started[-1])
            missing_s = segment.missing_s
            wait_until(workers)  # one segment waits its turn, and the rest of the file stays unread
        wait_until(0)
    log.debug("Seconds by stage: %s", scanner.timer)
    scans = [future.result() for future in started]
    if not any(len(scan.timeline.time_s) for scan in scans):
        raise InputError(f"{info.path}: no picture can be decoded")
    return scans, missing_s


def _scan_through_cache(scanner: Scanner, segment: Segment, threads: int, slot: Slot, number: int) -> Scan:
    path = slot.tracks / f"{number}.npz"
    scan = None
    if (kept := Scan.load(path)) and (kept.start_s, kept.end_s) == (segment.start_s, segment.end_s):
        if kept.embedder_key == scanner.recipe.key():
            return kept
        scan = scanner.embed_again(kept, segment, threads)
    scan = scan or scanner.scan(segment, threads)
    with slot.writing():
        scan.save(path)
    return scan


@contextmanager
def _pool(workers: int, threads: int, scanner: Scanner) -> Iterator[ThreadPoolExecutor]:
    """Threads that share the cores, each with a CUDA stream of its own, and that stop at once after an error."""
    device = scanner.networks.device
    cores = torch.get_num_threads()

    def prepare() -> None:
        torch.set_num_threads(threads)
        if device.type == "cuda":
            torch.cuda.set_device(device)
            torch.cuda.set_stream(torch.cuda.Stream(device))
            torch.cuda.synchronize(device)  # makes torch's context current in this thread, for the decoder to share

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
