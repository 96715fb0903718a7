"""Every key of the command line, the scripts and the Python API, with its default. Imports no torch."""

from pathlib import Path

from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.text import TextSettings


class Settings(ExtractionSettings, TextSettings, DialogueSettings, EmSettings, MilSettings):
    input: Path | None = None
    output: Path | None = None
    method: str = "dialogue"
    labels: Path | None = None
    truth: Path | None = None
    model: Path | None = None
