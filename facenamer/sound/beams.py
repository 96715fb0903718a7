"""Beam search for several windows of sound at once.

All hypotheses of a window share one row of the decoder's cache, and a mask shows each only its own tokens. So nothing
is copied when hypotheses branch, and the sound is attended to once for all of them.
"""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

_REPEAT_COST = 0.5  # of log probability, for each earlier use


class Decoder(Protocol):
    def first(self) -> Tensor:
        """[window, token]: the log probability of the first token."""

    def next(self, tokens: Tensor, is_ancestor: Tensor) -> Tensor:
        """[window, beam, token], after `tokens` [window, beam].

        `is_ancestor` is [window, beam, step x beam]: which of all the tokens given so far, these too, are a beam's own.
        """

    def keep(self, windows: Tensor) -> None:
        """Only these rows go on."""


@dataclass
class _Ending:
    """The best of a window's finished hypotheses."""

    tokens: list[int]
    mean_log_probability: float = -torch.inf
    rivals: int = 0


def beam_search(decoder: Decoder, end: int, beams: int, longest: int) -> list[list[int]]:
    """Each window's tokens before `end`, of the greatest mean log probability."""
    totals = decoder.first()[:, None]  # [window, beam, token]
    endings = [_Ending([]) for _ in totals]
    going_on = endings  # by row
    said = torch.zeros(len(totals), 1, 0, dtype=torch.long, device=totals.device)  # [window, beam, step]
    is_ancestor = said.bool()
    own_place = torch.eye(beams, dtype=torch.bool, device=totals.device)
    for length in range(1, longest + 1):
        ended, ender = totals[:, :, end].max(dim=1)
        totals[:, :, end] = -torch.inf
        total, choice = totals.flatten(1).topk(beams)  # [window, beam]
        rows = []
        for row, (ending, of_ended, of_beams) in enumerate(zip(going_on, ended.tolist(), total.tolist(), strict=True)):
            if of_ended > of_beams[-1]:
                ending.rivals += 1
                if of_ended / length > ending.mean_log_probability:
                    ending.tokens = said[row, ender[row]].tolist()
                    ending.mean_log_probability = of_ended / length
            is_settled = ending.rivals >= beams and ending.mean_log_probability >= of_beams[0] / length
            if not is_settled and length < longest:
                rows.append(row)
            elif not ending.rivals:
                ending.tokens = said[row, 0].tolist()
        if not rows:
            break
        kept = torch.tensor(rows, device=totals.device)
        if len(rows) < len(going_on):
            decoder.keep(kept)
            going_on = [going_on[row] for row in rows]
        parent = choice[kept] // totals.shape[2]
        token = choice[kept] % totals.shape[2]
        said = torch.cat([said[kept[:, None], parent], token[:, :, None]], dim=2)
        is_ancestor = torch.cat([is_ancestor[kept[:, None], parent], own_place.expand(len(rows), -1, -1)], dim=2)
        totals = total[kept, :, None] + decoder.next(token, is_ancestor)
        _discourage_repeats(totals, said)
    return [ending.tokens for ending in endings]


def _discourage_repeats(totals: Tensor, said: Tensor) -> None:
    """In place. After a pair of tokens that comes for the third time or more, what followed it before is less likely.

    A decoder in a loop is surer of each token than one that hears words, so the search would prefer the loop.
    """
    is_same_pair = (said[:, :, :-2] == said[:, :, -2:-1]) & (said[:, :, 1:-1] == said[:, :, -1:])
    is_charged = is_same_pair & (is_same_pair.sum(dim=2, keepdim=True) > 1)
    totals.scatter_add_(2, said[:, :, 2:], -_REPEAT_COST * is_charged)
