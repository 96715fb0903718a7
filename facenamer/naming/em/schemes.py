"""The E-step (equation 8): a sum over all alignment schemes, for a batch of frames of one size.

A scheme links some faces to some names, one to one; the other faces take the null name, and the other names the null
face. With w[f, n] the log odds of a link against leaving both to their nulls,

    Z = Σ over schemes of exp(Σ over its links of w[f, n]),        P(f is linked to n) = ∂ log Z / ∂ w[f, n].

The schemes of one size are the rows of a 0/1 matrix, so both take one matrix product.
"""

from functools import lru_cache
from math import comb, perm

import torch
from torch import Tensor

from facenamer.naming.em.crowds import bethe_marginals

MAX_SCHEMES = 15_000  # takes in 6 faces by 6 names, 11 by 4, 24 by 3 and 121 by 2
SCORES_AT_ONCE = 1 << 22


@lru_cache(maxsize=256)
def scheme_count(faces: int, names: int) -> int:
    return sum(comb(faces, links) * perm(names, links) for links in range(min(faces, names) + 1))


def list_schemes(faces: int, names: int) -> Tensor:
    """[scheme, face, name], true where the scheme has that link."""
    if faces < names:
        return list_schemes(names, faces).transpose(1, 2).contiguous()
    # A row gives each name its face; the number `faces` is the null face, which alone may repeat.
    face_of = torch.cartesian_prod(*[torch.arange(faces + 1)] * names).reshape(-1, names)
    ordered = face_of.sort(dim=1).values
    repeats = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] < faces)).any(dim=1)
    return face_of[~repeats, None, :] == torch.arange(faces)[:, None]


@lru_cache(maxsize=256)
def _scheme_matrix(faces: int, names: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    """[scheme, link]"""
    return list_schemes(faces, names).flatten(1).to(device, dtype)


def exact_marginals(log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """As link_marginals, by listing every scheme."""
    frames, faces, names = log_odds.shape
    schemes = _scheme_matrix(faces, names, log_odds.dtype, log_odds.device)
    frames_at_once = max(1, SCORES_AT_ONCE // schemes.shape[0])
    if frames > frames_at_once:
        marginals, log_sums = zip(*map(exact_marginals, log_odds.split(frames_at_once)), strict=True)
        return torch.cat(marginals), torch.cat(log_sums)
    score = schemes.mm(log_odds.flatten(1).T)  # [scheme, frame]: frames last, so that few schemes reduce quickly
    best = score.amax(dim=0)
    weight = score.sub_(best).clamp_(min=-60).exp_()  # the floor keeps out denormal numbers, which are slow
    total = weight.sum(dim=0)
    return weight.div_(total).T.mm(schemes).view_as(log_odds), total.log_().add_(best)


def link_marginals(log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """From finite log odds [frame, face, name]: each link's probability [frame, face, name], and log Z [frame]."""
    frames, faces, names = log_odds.shape
    if not log_odds.numel():
        return torch.zeros_like(log_odds), log_odds.new_zeros(frames)
    if scheme_count(faces, names) > MAX_SCHEMES:
        return bethe_marginals(log_odds)
    return exact_marginals(log_odds)
