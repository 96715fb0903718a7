"""Getting decoded frames into the rows of one tensor on the device."""

import numpy as np
import torch
from torch import Tensor

from facenamer.video.decoding import DevicePicture
from facenamer.video.picture import Pixels

UPLOAD_BYTES = 32 << 20


def blank_pictures(rows: int, size: tuple[int, int], device: torch.device) -> Tensor:
    """[row, height, width, 4] bytes, not cleared."""
    shape = (rows, *size[::-1], 4)
    if device.type == "cpu":  # NumPy asks Linux for huge pages, which fill sooner; torch does not
        return torch.from_numpy(np.empty(shape, np.uint8))
    return torch.empty(shape, dtype=torch.uint8, device=device)


class FrameBuffer:
    """Rows are put in rising order. On a GPU they arrive several at a time, and all have by `flush`."""

    def __init__(self, rows: Tensor) -> None:
        self.rows = rows
        self._on_host = rows.numpy() if rows.device.type == "cpu" else None
        self._waiting: list = []  # pictures of one kind
        self._stop = 0  # the row after theirs

    def __len__(self) -> int:
        return len(self.rows)

    def put(self, row: int, pixels: Pixels | DevicePicture) -> None:
        if self._on_host is not None:
            self._on_host[row] = pixels
            return
        if self._waiting and type(pixels) is not type(self._waiting[0]):  # the GPU's decoder has given up
            self.flush()
        self._waiting.append(pixels)
        self._stop = row + 1
        if len(self._waiting) * self.rows.stride(0) >= UPLOAD_BYTES:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return
        rows = self.rows[self._stop - len(waiting) : self._stop]
        if isinstance(waiting[0], DevicePicture):
            torch.stack([picture.pixels for picture in waiting], out=rows)
            return
        # Nothing waits for a copy from pinned memory, which torch reuses once the copy has ended.
        staged = torch.empty(rows.shape, dtype=rows.dtype, pin_memory=rows.is_cuda)
        np.stack(waiting, out=staged.numpy())
        rows.copy_(staged, non_blocking=rows.is_cuda)
