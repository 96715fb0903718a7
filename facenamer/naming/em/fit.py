"""EM over frames of faces and names, for any of the paper's likelihoods.

A name n takes the null face with probability 1 − p[n], and else a face f drawn from P(f | n). A face with the null
name is drawn from P(f), the distribution of all faces. A link therefore has the log odds

    log P(f | n) / P(f)  +  logit p[n]  +  the fixed cues of equation 10, if any,

with P(f | n) = Π_j P(g_j | n) ^ weight_j over the face's discrete features g_j. The M-step (equations 9 and 12) is the
maximum under a Dirichlet prior centred on P(f), so the likelihood, with that prior, never falls.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from facenamer.naming.em.codes import Codes
from facenamer.naming.em.links import Links, expect

TOLERANCE = 1e-5  # nats gained for each face, below which EM stops


@dataclass(frozen=True, eq=False)
class Problem:
    links: Links
    offers: Tensor  # [name], how many frames offer each
    seeds: Tensor  # [face, name], counts that are known and never change; their faces are in no link


@dataclass(frozen=True, eq=False)
class Model:
    log_ratio: Tensor  # [name, feature, value]: weight · log P(value | name) / P(value)
    pictured: Tensor  # [name], the probability of taking a face other than the null face
    log_prior: Tensor

    def face_log_ratio(self, codes: Codes) -> Tensor:
        """[face, name]: log P(face | name) / P(face)."""
        return codes.one_hot.flatten(1) @ self.log_ratio.flatten(1).T


@dataclass(frozen=True, eq=False)
class Fit:
    log_ratio: Tensor  # [face, name]: log P(face | name) / P(face)
    linked: Tensor  # [face, name], the expected number of frames that link them
    log_likelihoods: tuple[float, ...]  # after each E-step, up to a constant


def maximise(problem: Problem, codes: Codes, linked: Tensor, smoothing: float) -> Model:
    """The M-step, from soft counts [face, name]."""
    background = codes.one_hot.sum(dim=0) + 1e-6  # [feature, value]
    background = background / background.sum(dim=1, keepdim=True)
    counts = torch.einsum("fn,fjv->njv", linked + problem.seeds, codes.one_hot) + smoothing * background
    log_ratio = codes.weight[:, None] * (counts / counts.sum(dim=2, keepdim=True) / background).log()
    pictured = ((linked.sum(dim=0) + 1) / (problem.offers + 2)).clamp(max=1 - 1e-6)
    log_prior = smoothing * (background * log_ratio).sum() + (pictured.log() + (-pictured).log1p()).sum()
    return Model(log_ratio, pictured, log_prior)


def align(problem: Problem, codes: Codes, model: Model) -> tuple[Tensor, float]:
    """The E-step: soft counts [face, name], and the model's log likelihood with its prior."""
    log_ratio = model.face_log_ratio(codes)
    linked, log_sum = expect(problem.links, log_ratio + model.pictured.logit())
    all_null = problem.offers @ (-model.pictured).log1p()
    return linked, float(log_sum + all_null + (problem.seeds * log_ratio).sum() + model.log_prior)


def cooccurrences(problem: Problem) -> Tensor:
    """[face, name]: noisy counts, in which a face inherits an equal share of every name of its frame."""
    links = problem.links
    counts = torch.zeros_like(problem.seeds)
    share = [torch.full((frames * faces * names,), 1 / max(faces, names)) for frames, faces, names in links.blocks]
    return counts.index_put_((links.face, links.name), torch.cat([torch.zeros(0), *share]).to(counts), accumulate=True)


def iterate(problem: Problem, codes: Codes, linked: Tensor, smoothing: float) -> Iterator[Fit]:
    """The fit that soft counts [face, name] start, and then each better one until EM has converged."""
    history: list[float] = []
    while len(history) < 2 or history[-1] - history[-2] >= TOLERANCE * len(linked):
        model = maximise(problem, codes, linked, smoothing)
        linked, log_likelihood = align(problem, codes, model)
        history.append(log_likelihood)
        yield Fit(model.face_log_ratio(codes), linked, tuple(history))


def fit_after(fits: Iterator[Fit], iterations: int) -> Fit:
    """The start, improved up to `iterations` times."""
    return deque(islice(fits, iterations + 1), maxlen=1).pop()
