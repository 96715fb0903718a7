"""Name every face of a show from its subtitles."""

__version__ = "0.1.0"
