"""The E-step for frames with too many schemes to list: belief propagation, whose fixed point maximises

    log Z_B = max over link probabilities μ of  Σ μ·w + Σ_faces H(μ[f, :]) + Σ_names H(μ[:, n]) − Σ_links H(μ[f, n]),

where each entropy H includes the null outcome. The estimate is bounded:  0 ≤ log Z − log Z_B ≤ min(faces, names).
The left side is the known lower bound of the Bethe approximation on bipartite matchings. For the right, the true
entropy is at most Σ_faces H, and the other two terms take away at most −Σ (1 − μ) log(1 − μ) ≤ Σ μ.

log Z_B is a maximum of functions linear in w, as log Z is, so EM climbs it in the same way.
"""

import torch
from torch import Tensor

MAX_ROUNDS = 500
ROUNDS_BETWEEN_CHECKS = 10  # a check waits for the device
TOLERANCE = 1e-4


def _log_one_plus_others(log_terms: Tensor, dim: int) -> Tensor:
    """log(1 + the sum of the other terms along dim), for each term."""
    top, top_at = log_terms.max(dim, keepdim=True)
    # Taking the top term from the total would cancel every digit, so its others are summed afresh.
    top_others = log_terms.scatter(dim, top_at, 0.0).logsumexp(dim, keepdim=True)
    total = torch.logaddexp(top, top_others)
    return (total + torch.log1p(-(log_terms - total).exp())).scatter(dim, top_at, top_others)


def _entropy_term(probability: Tensor) -> Tensor:
    return -probability * probability.clamp(min=1e-30).log()


def bethe_marginals(log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """From log odds [frame, face, name]: each link's probability [frame, face, name], and log Z_B [frame]."""
    name_is_free = torch.zeros_like(log_odds)
    for _ in range(MAX_ROUNDS // ROUNDS_BETWEEN_CHECKS):
        for _ in range(ROUNDS_BETWEEN_CHECKS):
            before = name_is_free
            face_is_free = -_log_one_plus_others(log_odds + name_is_free, dim=2)
            name_is_free = -_log_one_plus_others(log_odds + face_is_free, dim=1)
        if (name_is_free - before).abs().max() < TOLERANCE:
            break
    link = torch.sigmoid(log_odds + face_is_free + name_is_free)
    # Short of the fixed point, a face could be given away more than once.
    link = link / link.sum(dim=2, keepdim=True).clamp(min=1)
    of_links = (link * log_odds + _entropy_term(link) - _entropy_term(1 - link)).sum(dim=(1, 2))
    of_nulls = sum(_entropy_term((1 - link.sum(dim)).clamp(min=0)).sum(dim=1) for dim in (1, 2))
    return link, of_links + of_nulls
