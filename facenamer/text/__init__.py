"""Subtitles, transcripts and names: from a show's files to a Script for each episode."""

from facenamer.text.cast.listing import format_cast, read_cast
from facenamer.text.cast.names import resolve_name
from facenamer.text.mentions.finding import find_mentions
from facenamer.text.show import ShowText, read_show_text

__all__ = ["ShowText", "find_mentions", "format_cast", "read_cast", "read_show_text", "resolve_name"]
