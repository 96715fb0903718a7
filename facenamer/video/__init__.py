"""Decoding, shots and scenes. Times are a player's seconds; pictures are upright, with square pixels."""

from facenamer.video.frames import every_frame, frame_times, frames_at
from facenamer.video.probe import VideoInfo, probe

__all__ = ["VideoInfo", "every_frame", "frame_times", "frames_at", "probe"]
