"""The settings of the stages that read several groups."""

from typing import Self

from pydantic import Field

from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.inputs import InputSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.text import TextSettings, TranscriptSettings
from facenamer.settings.training import TrainingSettings
from facenamer.settings.voices import VoiceSettings
from facenamer.settings.workers import WorkerSettings


class ClusterSettings(WorkerSettings, ExtractionSettings):
    """For extracting many videos."""


class PhotoSettings(InputSettings, ExtractionSettings):
    """For finding the cast's photos, and describing their faces."""


class HintSettings(DialogueSettings, PhotoSettings):
    """For what the user adds to a show. Corrections of version 1 are read against the show's groups."""


class LoadingSettings(InputSettings, VoiceSettings, TextSettings, ClusterSettings):
    """For all that leads from a path to a Show."""


class NamingSettings(TrainingSettings, MilSettings, EmSettings, DialogueSettings, TranscriptSettings):
    """For all that leads from a Show to its names."""

    method: str = Field(default="dialogue", description="What names the tracks.")

    def in_memory(self) -> Self:
        """For naming a show again without a log or a checkpoint."""
        return self.changed(output=None, mil_resume=None)
