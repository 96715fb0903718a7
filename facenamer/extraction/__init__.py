"""From a video to its Footage: shots, scenes and described face tracks. A cached result costs no import of torch."""

from facenamer.extraction.job import cached, check_video, describe_photos, extract, pin_embedder

__all__ = ["cached", "check_video", "describe_photos", "extract", "pin_embedder"]
