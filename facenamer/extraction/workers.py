"""The segments of one video, scanned side by side.

A CPU is quickest with a worker a core, each with one segment and small batches. A GPU gets one worker, whose segments
advance in step.
"""

import itertools
import logging
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import torch

from facenamer.errors import InputError
from facenamer.extraction.cache import Slot
from facenamer.extraction.lanes import enter_device
from facenamer.extraction.scan import Scan
from facenamer.extraction.scanning import Scanner
from facenamer.faces.runtime import is_out_of_memory, true_float32
from facenamer.progress import progress
from facenamer.video.decoding import Decoder, Sampling, Segment
from facenamer.video.probe import VideoInfo

CPU_WORKERS = 4  # more take memory and queue for Python's lock
CUDA_SEGMENTS = 32
MOST_THREADS = 4  # of a worker, whose batches are small
FEWEST_SEGMENTS = 8  # so that a short video keeps all workers busy
SHORTEST_SEGMENT_S = 4.0
LONGEST_SEGMENT_S = 30.0
log = logging.getLogger(__name__)


def scan_video(
    info: VideoInfo, decoder: Decoder, scanner: Scanner, slot: Slot, side_by_side: int | None
) -> tuple[list[Scan], float]:
    """Every segment's Scan in order, and the seconds missing from the file's end. Scans are kept in the slot."""
    device = scanner.networks.device
    preset = scanner.recipe.preset
    length_s = info.duration_s or float("inf")
    segment_s = min(max(length_s / FEWEST_SEGMENTS, SHORTEST_SEGMENT_S), LONGEST_SEGMENT_S)
    may_defer = device.type == "cpu" and not scanner.recipe.has_own_parts  # which may read any picture
    sampling = Sampling(scanner.size, preset.per_second, segment_s, str(device), preset.rough_decoding, may_defer)
    segments = decoder.segments(info, sampling)
    cores = torch.get_num_threads()
    if not decoder.side_by_side or device.type == "mps":  # which only one thread may use at a time
        side_by_side = 1
    usual = CUDA_SEGMENTS if device.type == "cuda" else min(cores, CPU_WORKERS)
    opening = list(itertools.islice(segments, side_by_side or usual))
    at_once = max(len(opening), 1)
    threads = min(max(1, cores // at_once), MOST_THREADS)
    workers = at_once if device.type == "cpu" else 1
    scanner.advance_in_step(at_once // workers)
    segments = itertools.chain((opening.pop(0) for _ in range(len(opening))), segments)  # and frees their packets
    numbered = enumerate(segments)

    started: list[Future[list[Scan]]] = []
    running: set[Future[list[Scan]]] = set()
    missing_s = 0.0
    with progress(info.path.name, round(info.duration_s), "s") as advance, _pool(workers, threads, scanner) as pool:

        def wait_until(at_most: int) -> None:
            while len(running) > at_most:
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(done)
                    scans = done.result()
                    advance(round(min(scans[-1].end_s, length_s)) - round(min(scans[0].start_s, length_s)))

        while group := dict(itertools.islice(numbered, scanner.in_step)):
            started.append(pool.submit(_scan_through_cache, scanner, group, threads, slot))
            running.add(started[-1])
            missing_s = group[max(group)].missing_s
            wait_until(workers)  # one group waits its turn, and the rest of the file stays unread
        wait_until(0)
    log.debug("Seconds by stage: %s", scanner.timer)
    scans = [scan for future in started for scan in future.result()]
    if not any(len(scan.timeline.time_s) for scan in scans):
        raise InputError(f"{info.path}: no picture can be decoded")
    return scans, missing_s


def _scan_through_cache(scanner: Scanner, segments: dict[int, Segment], threads: int, slot: Slot) -> list[Scan]:
    """`segments` are by number."""

    def save(number: int, scan: Scan) -> None:
        with slot.writing():
            scan.save(slot.tracks / f"{number}.npz")

    def from_cache(number: int) -> Scan | None:
        segment = segments[number]
        kept = Scan.load(slot.tracks / f"{number}.npz")
        if kept is None or (kept.start_s, kept.end_s) != (segment.start_s, segment.end_s):
            return None
        if kept.embedder_key == scanner.recipe.key():
            return kept
        if scan := scanner.embed_again(kept, segment, threads):
            save(number, scan)
        return scan

    found = scanner.lanes.map(from_cache, list(segments))
    scans = {number: scan for number, scan in zip(segments, found, strict=True) if scan}
    missing = [number for number in segments if number not in scans]
    for number, scan in zip(missing, scanner.scan([segments[number] for number in missing], threads), strict=True):
        save(number, scan)
        scans[number] = scan
    return [scans[number] for number in segments]


@contextmanager
def _pool(workers: int, threads: int, scanner: Scanner) -> Iterator[ThreadPoolExecutor]:
    """Threads that share the cores, and that stop at once after an error."""
    device = scanner.networks.device
    cores = torch.get_num_threads()

    def prepare() -> None:
        torch.set_num_threads(threads)
        enter_device(device)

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
        scanner.lanes.close()
        torch.set_num_threads(cores)
