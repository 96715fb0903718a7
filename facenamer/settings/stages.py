"""The settings of the stages that read several groups."""

from typing import Self

from pydantic import Field

from facenamer.settings.base import BaseSettings
from facenamer.settings.dialogue import DialogueSettings
from facenamer.settings.em import EmSettings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.inputs import InputSettings
from facenamer.settings.mil import MilSettings
from facenamer.settings.text import TextSettings, TranscriptSettings
from facenamer.settings.training import TrainingSettings
from facenamer.settings.voices import VoiceSettings
from facenamer.settings.workers import WorkerSettings


class MethodSettings(BaseSettings):
    method: str = Field(default="dialogue", description="What names the tracks.")


class ClusterSettings(WorkerSettings, ExtractionSettings):
    """For extracting many videos."""


class PhotoSettings(InputSettings, ExtractionSettings):
    """For finding the cast's photos, and describing their faces."""


class HintSettings(DialogueSettings, PhotoSettings):
    """For what the user adds to a show. Corrections of version 1 are read against the show's groups."""


class LoadingSettings(MethodSettings, InputSettings, VoiceSettings, TextSettings, ClusterSettings):
    """For all that leads from a path to a Show. Captioned photos have a method of their own."""


class NamingSettings(TrainingSettings, MilSettings, EmSettings, DialogueSettings, MethodSettings, TranscriptSettings):
    """For all that leads from a Show to its names."""

    def in_memory(self) -> Self:
        """For naming a show again without a log or a checkpoint."""
        return self.changed(output=None, mil_resume=None)
