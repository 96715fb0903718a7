"""Which packets of H.264 hold a single field. Section numbers are those of ITU-T H.264.

Broadcasters code the two fields of a frame as two pictures (PAFF). FFmpeg gives a packet for each, decodes one frame
from the two, and does not say which belong together. The first bits of a picture's header do.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import av

START_CODE = b"\0\0\1"
SLICES = (1, 5)  # types of NAL unit
SEQUENCE_PARAMETERS = 7
HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)


@dataclass(frozen=True)
class Field:
    frame_number: int
    is_reference: bool
    is_bottom: bool

    def other(self) -> "Field":
        """The field that makes a frame with this one."""
        return replace(self, is_bottom=not self.is_bottom)


class FieldReader:
    """Reads the packets of one stream, in order."""

    def __init__(self, extradata: bytes) -> None:
        self._frame_number_bits = 0  # 0 while the stream codes whole frames only
        # MP4 and Matroska put its length before each unit, and other containers a start code.
        self._length_bytes = (extradata[4] & 3) + 1 if len(extradata) > 8 and extradata[0] == 1 else 0
        self._read(iter([extradata[8:]]) if self._length_bytes else self._units(extradata))

    def field_in(self, packet: av.Packet) -> Field | None:
        """None for a whole frame, or a damaged header."""
        if self._frame_number_bits or packet.is_keyframe:  # a key frame may bring new parameters
            return self._read(self._units(bytes(packet)))
        return None

    def _units(self, data: bytes) -> Iterator[bytes]:
        if not self._length_bytes:
            yield from data.split(START_CODE)[1:]
            return
        end = 0
        while (start := end + self._length_bytes) < len(data):
            end = start + int.from_bytes(data[end:start])
            yield data[start:end]

    def _read(self, units: Iterator[bytes]) -> Field | None:
        with suppress(IndexError, ValueError):
            for unit in units:
                if unit[0] & 0x1F == SEQUENCE_PARAMETERS:
                    self._frame_number_bits = _frame_number_bits(_Bits(unit[1:1024]))
                elif unit[0] & 0x1F in SLICES:
                    return self._field_of_slice(unit) if self._frame_number_bits else None
        return None

    def _field_of_slice(self, unit: bytes) -> Field | None:
        """7.3.3"""
        header = _Bits(unit[1:24])
        header.skip_codes(3)  # first macroblock, slice type, picture parameters
        frame_number = header.read(self._frame_number_bits)
        if not header.read(1):
            return None
        return Field(frame_number, is_reference=unit[0] >> 5 != 0, is_bottom=bool(header.read(1)))


class _Bits:
    def __init__(self, escaped: bytes) -> None:
        data = escaped.replace(b"\0\0\3", b"\0\0")
        self.left = f"{int.from_bytes(data):0{8 * len(data)}b}"

    def read(self, count: int) -> int:
        taken, self.left = self.left[:count], self.left[count:]
        return int(taken, 2)

    def code(self) -> int:
        """An Exp-Golomb code (9.1)."""
        return self.read(2 * self.left.index("1") + 1) - 1

    def skip_codes(self, count: int) -> None:
        for _ in range(count):
            self.code()


def _frame_number_bits(sequence: _Bits) -> int:
    """From sequence parameters (7.3.2.1.1): the width of a slice's frame number, or 0 if fields are not allowed."""
    profile = sequence.read(24) >> 16
    sequence.skip_codes(1)
    if profile in HIGH_PROFILES:
        is_444 = sequence.code() == 3
        if is_444 and sequence.read(1):  # colour planes coded apart, which FFmpeg does not decode
            return 0
        sequence.skip_codes(2)  # bit depths
        if sequence.read(2) & 1:
            for size in [16] * 6 + [64] * (6 if is_444 else 2):
                _skip_scaling_list(sequence, size)
    bits = sequence.code() + 4
    picture_order_type = sequence.code()
    if picture_order_type == 0:
        sequence.skip_codes(1)
    elif picture_order_type == 1:
        sequence.read(1)
        sequence.skip_codes(2)
        sequence.skip_codes(sequence.code())
    sequence.skip_codes(1)  # reference frames
    sequence.read(1)
    sequence.skip_codes(2)  # width and height
    is_frames_only = sequence.read(1)
    return 0 if is_frames_only else bits


def _skip_scaling_list(sequence: _Bits, size: int) -> None:
    """A list may be absent, and ends early when its value reaches 0."""
    value = 8
    for _ in range(size * sequence.read(1)):
        code = sequence.code()
        value += (code + 1) // 2 if code % 2 else -code // 2
        if value % 256 == 0:
            return
