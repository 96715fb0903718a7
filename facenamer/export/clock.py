"""SMPTE timecodes."""

from fractions import Fraction

from timecode import Timecode

NTSC_RATES = [Fraction(nominal * 1000, 1001) for nominal in (24, 30, 48, 60, 120)]


def standard_rate(frame_rate: float) -> Fraction:
    """The nearest rate that timecodes can count. A file states its mean rate, which may be 24.999 for 25."""
    whole = Fraction(max(round(frame_rate), 1))
    return min([whole, *NTSC_RATES], key=lambda rate: abs(rate - frame_rate))


class Clock:
    """Numbers a video's frames as an editor does, from its `start` timecode if it has one.

    At 29.97 and 59.94 it is drop-frame, unless `start` is written with colons alone.
    """

    def __init__(self, frame_rate: float, start: str | None = None) -> None:
        self.rate = standard_rate(frame_rate)
        keeps_every_number = start is not None and start.count(":") == 3
        first = (start or "00:00:00:00").replace(".", ";")  # the library would read what follows a point as a fraction
        self._timecode = Timecode(f"{round(float(self.rate), 3):g}", first, force_non_drop_frame=keeps_every_number)
        self.first_frame = self._timecode.frame_number
        self.is_drop_frame = self._timecode.drop_frame

    def frame(self, time_s: float) -> int:
        return self.first_frame + max(round(time_s * float(self.rate)), 0)

    def frames(self, start_s: float, end_s: float) -> range:
        """At least one."""
        return range(self.frame(start_s), max(self.frame(end_s), self.frame(start_s) + 1))

    def timecode(self, frame: int) -> str:
        self._timecode.frames = frame + 1
        return str(self._timecode)
