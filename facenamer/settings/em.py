"""Settings of `method=em` and `method=exemplar`."""

from typing import Literal

from pydantic import Field

from facenamer.settings.base import BaseSettings


class EmSettings(BaseSettings):
    likelihood: str = Field(
        default="naive_bayes",
        description="What EM maximises: equation 6, 10 or 11 of the EM paper, or 11 with the cues of 10.",
    )
    em_init: Literal["auto", "clusters", "naive_bayes", "seeds"] = Field(
        default="auto",
        description="Where EM starts; auto is naive_bayes for the Naive Bayes likelihoods, else clusters.",
    )
    em_appearance: Literal["face", "clothing", "both"] = Field(
        default="face", description="What EM tells people apart by; imported tracks have no clothing."
    )
    em_face_weight: float = Field(
        default=0.5, ge=0, le=1, description="The face's share with em_appearance=both (equation 2)."
    )
    em_unlinked: Literal["classify", "unknown"] = Field(
        default="classify",
        description="Whether a face that takes the null name is named by its looks, or left unknown.",
    )
    em_bins: int = Field(default=3, ge=2, le=32, description="Bins of each feature for Naive Bayes.")
    em_feature_weight: float | None = Field(
        default=None,
        gt=0,
        description="The power of each feature's probability; 1 is the paper's, null allows for correlation.",
    )
    em_adapt_rounds: int = Field(
        default=0,
        ge=0,
        description="Rounds in which Naive Bayes refits its features to the names so far; the paper has none.",
    )
    em_cluster_threshold: float = Field(
        default=1.0,
        description="Clusters join above this similarity, in standard deviations over the mean of all pairs.",
    )
    em_smoothing: float = Field(default=10.0, gt=0, description="How many average faces each name's counts start from.")
    em_iterations: int = Field(
        default=30, ge=0, description="The most rounds of EM; 0 gives the initialisation's result."
    )
    em_labelled: float = Field(
        default=0.0, ge=0, lt=1, description="The share of tracks that EM asks about, with answers taken from truth=."
    )
    em_picks: Literal["active", "random"] = Field(default="active", description="How those tracks are picked.")
    em_active_gamma: float = Field(
        default=0.5, ge=0, le=1, description="The weight of doubt against diversity (equation 5)."
    )
    em_statistics: bool = Field(
        default=False, description="Say how many faces and names the frames of each episode have."
    )
    exemplar_classifier: Literal["svm", "nearest"] = Field(
        default="svm", description="What names tracks from the exemplars: an SVM a character, or the nearest exemplar."
    )
    exemplar_c: float = Field(default=10.0, gt=0, description="C of those SVMs.")
    exemplar_speaking: float = Field(
        default=0.5,
        ge=0,
        lt=1,
        description="A face speaks when its lips move more than this share of the episode's faces.",
    )
    exemplar_relabel: bool = Field(
        default=False, description="Let the classifier overrule the speaker of an exemplar too."
    )
