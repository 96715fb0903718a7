"""Which features EM counts and where it starts (section 5.1), as the settings choose."""

from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from facenamer.naming.em.codes import Codes, Looks, binned_codes, cluster_codes
from facenamer.naming.em.fit import Fit, Problem, cooccurrences, fit
from facenamer.settings import Settings

SHRINKAGE = 0.3  # of the scatter within names, towards a sphere


def discriminant_features(face: Tensor, counts: Tensor) -> Tensor:
    """Faces [face, dim] on the axes that best tell the names apart (Fisher's), from soft counts [face, name]."""
    face, counts, device = face.cpu(), counts.cpu(), face.device  # MPS has no eigh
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
    """Keeps the clusters and the bins, which no label changes."""

    def __init__(self, looks: Looks, settings: Settings) -> None:
        self.looks, self.settings = looks, settings

    @cached_property
    def clusters(self) -> Codes:
        return cluster_codes(self.looks, self.settings.em_cluster_threshold)

    @cached_property
    def bins(self) -> Codes:
        return binned_codes(self.looks, self.settings.em_bins, self.settings.em_feature_weight)

    def fit(self, problem: Problem, iterations: int) -> Fit:
        settings, is_bayes = self.settings, self.settings.likelihood.startswith("naive_bayes")
        codes, linked = self.bins if is_bayes else self.clusters, cooccurrences(problem)

        def step(codes: Codes, linked: Tensor) -> Tensor:
            return fit(problem, codes, linked, settings.em_smoothing, iterations=0).linked

        if settings.em_init == "seeds":
            linked = linked * (problem.seeds.sum(dim=0) == 0)
        elif settings.em_init == ("clusters" if is_bayes else "naive_bayes"):
            linked = step(self.clusters if is_bayes else self.bins, linked)
        for _ in range(settings.em_adapt_rounds if is_bayes else 0):
            looks = replace(self.looks, face=discriminant_features(self.looks.face, linked + problem.seeds))
            codes = binned_codes(looks, settings.em_bins, settings.em_feature_weight)
            linked = step(codes, linked)
        return fit(problem, codes, linked, settings.em_smoothing, iterations)
