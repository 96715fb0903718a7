"""Settings of the stage that reads subtitles, transcripts and names."""

from typing import Literal

from pydantic import Field, field_validator

from facenamer.settings.base import BaseSettings, CacheSettings


class TranscriptSettings(BaseSettings):
    transcripts: Literal["use", "ignore"] = Field(
        default="use", description="Whether transcripts give speakers, stage directions and more of the cast."
    )


class TextSettings(TranscriptSettings, CacheSettings):
    language: str | None = Field(
        default=None,
        description="The subtitles to take, as de, ger or German; by default English, else the first at hand.",
    )
    mention_rules: Literal["context", "published"] = Field(
        default="context", description="How a spoken name is classed; published is the MIL paper's rules R1 to R5."
    )
    ner_model: str = Field(
        default="dslim/bert-base-NER",
        description="Hub name or folder of the model that finds people in photos' captions.",
    )
    sync: Literal["auto", "off"] = Field(
        default="auto", description="Whether subtitles are moved into step, and refused if they do not fit the video."
    )
    speech: Literal["auto", "off"] = Field(
        default="auto", description="Whether a video with no subtitles is transcribed."
    )
    speech_model: str = Field(default="openai/whisper-small", description="Hub name or folder of the Whisper model.")

    @field_validator("sync", "speech", mode="before")
    @classmethod
    def _off_as_yaml_reads_it(cls, value: object) -> object:
        return {False: "off", True: "auto"}[value] if isinstance(value, bool) else value
