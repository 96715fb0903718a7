"""Which features EM counts and where it starts (section 5.1), as the settings choose."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from facenamer.naming.em.codes import Appearance, Codes
from facenamer.naming.em.fit import Fit, Problem, cooccurrences, iterate
from facenamer.naming.em.likelihoods import Joint, Likelihood, NaiveBayes
from facenamer.settings.em import EmSettings

SHRINKAGE = 0.3  # of the scatter within names, towards a sphere


def discriminant_features(face: Tensor, counts: Tensor) -> Tensor:
    """Faces [face, dim] on the axes that best tell the names apart (Fisher's), from soft counts [face, name]."""
    device = face.device
    face = face.cpu()  # MPS has no eigh
    counts = counts.cpu()
    counts = counts[:, counts.sum(dim=0) >= 1]
    if counts.shape[1] < 2:
        return face.to(device)
    share = counts / counts.sum()
    centred = face - share.sum(dim=1) @ face
    means = share.T @ centred / share.sum(dim=0).sqrt()[:, None]  # [name, dim], whose Gram matrix is their scatter
    within = (centred.T * share.sum(dim=1)) @ centred - means.T @ means
    variance, axes = torch.linalg.eigh(within)
    whiten = axes / (variance + SHRINKAGE * variance.mean()).clamp(min=1e-6).sqrt()
    directions = torch.linalg.svd(means @ whiten, full_matrices=False).Vh[: counts.shape[1] - 1]
    return (face @ whiten @ directions.T).to(device)


class Learner:
    """Keeps the discrete features, which no label changes."""

    def __init__(self, appearance: Appearance, settings: EmSettings) -> None:
        self.appearance = appearance
        self.settings = settings
        self.likelihood: Likelihood = settings.part("likelihood").build()

    @cached_property
    def codes(self) -> Codes:
        return self.likelihood.codes(self.appearance)

    @cached_property
    def starting_codes(self) -> Codes | None:
        """The features of `em_init`, if they are not the likelihood's own."""
        settings = self.settings
        starts: dict[str, Likelihood] = {
            "clusters": Joint(settings.em_cluster_threshold),
            "naive_bayes": NaiveBayes(settings.em_bins, settings.em_feature_weight),
        }
        start = starts.get(settings.em_init)
        return None if start is None or isinstance(self.likelihood, type(start)) else start.codes(self.appearance)

    def iterate(self, problem: Problem) -> Iterator[Fit]:
        smoothing = self.settings.em_smoothing
        codes = self.codes
        linked = cooccurrences(problem)
        if self.settings.em_init == "seeds":
            linked = linked * (problem.seeds.sum(dim=0) == 0)
        elif self.starting_codes is not None:
            linked = next(iterate(problem, self.starting_codes, linked, smoothing)).linked
        for _ in range(self.likelihood.adapt_rounds):
            face = discriminant_features(self.appearance.face, linked + problem.seeds)
            codes = self.likelihood.codes(replace(self.appearance, face=face))
            linked = next(iterate(problem, codes, linked, smoothing)).linked
        return iterate(problem, codes, linked, smoothing)
