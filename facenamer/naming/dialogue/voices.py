"""Who speaks each line, by what the lines sound like.

Descriptors are centred, and scaled to a variance of 1. A line's is its speaker's voice plus noise:

    voice ~ N(0, BETWEEN)        line ~ N(voice, noise)        noise ∝ 1 + SHORT_LINE_S / seconds of speech

Given how likely each other line is to be a person's, that person's voice has a normal posterior. It predicts this line,
and the ratio to what a stranger's voice predicts multiplies the line's prior. All lines do so at once, several times.
A line never counts towards its own speaker's voice, so somebody who speaks once gains and loses nothing.

A narrator's lines sound alike too, so they would all go to whoever's voice is least known. A voice whose lines do not
point at its person is therefore given to a further, unseen one, and the rounds are run again.
"""

from functools import partial

import torch
from torch import Tensor

BETWEEN = 0.35  # the share of the descriptors' variance that lies between speakers
SHORT_LINE_S = 1.0  # a line of this much speech is twice as noisy as a very long one
DIMENSIONS = 25  # a descriptor's numbers are far from independent: they count as this many
ENOUGH_LINES = 20  # nobody counts for more in the mean and variance, or a stranger would sound like the lead
ROUNDS = 10
UNSEEN_SHARE = 0.2  # of a person's own lines, those in which the picture does not point at them
LEAST_TIE = -2.0  # a log ratio: most voices do belong to somebody who is seen
MOST_LOG_RATIO = 12.0  # no voice is surer than this: a line may hold two, or be timed wrongly
ODD_LINE = 0.05  # of a person's lines sound like anybody's: shouted, whispered or drowned


def listen(prior: Tensor, descriptor: Tensor, speech_s: Tensor, is_bound: Tensor | None = None) -> Tensor:
    """[line, person]: the posterior. A line whose `speech_s` [line] is 0 keeps its prior.

    What a row lacks of 1 is the chance of a stranger. `descriptor` is [line, dim]. People who are `is_bound` [person]
    have lines that are theirs for certain, so they keep their voice whatever the picture says.
    """
    (heard,) = torch.where(speech_s > 0)
    if len(heard) < 2:
        return prior
    settle = partial(_settled, descriptor[heard], speech_s[heard])
    seen = prior[heard]
    belief = settle(seen, seen)
    is_unseen = _tie(seen, belief) < LEAST_TIE
    if is_bound is not None:
        is_unseen &= ~is_bound
    if is_unseen.any():
        unseen = belief[:, is_unseen]
        share = unseen.mean(0).expand_as(unseen)
        start = torch.cat([seen * (1 - unseen.sum(1, keepdim=True)), unseen], dim=1)
        belief = settle(torch.cat([seen * (1 - share.sum(1, keepdim=True)), share], dim=1), start)
    return prior.index_copy(0, heard, belief[:, : prior.shape[1]])


def _settled(descriptor: Tensor, speech_s: Tensor, prior: Tensor, belief: Tensor) -> Tensor:
    """[line, person]: the posterior that the rounds reach from `belief`."""
    reliability = speech_s / (speech_s + SHORT_LINE_S)
    noise = (1 - BETWEEN) * reliability.mean() / reliability

    def posterior(belief: Tensor) -> Tensor:
        lines = belief.sum(0)
        weight = reliability * (1 - belief @ (lines / (lines + ENOUGH_LINES)))
        return reweighted(prior, voice_log_ratio(belief, _standardised(descriptor, weight / weight.sum()), noise))

    for _ in range(ROUNDS):
        belief = (belief + posterior(belief)) / 2  # by halves, or two lines could trade speakers for ever
    return posterior(belief)


def _tie(prior: Tensor, belief: Tensor) -> Tensor:
    """[person]: the log ratio that the lines of a voice point at its person, and not just as any lines do."""
    lift = prior / prior.mean(0).clamp(min=1e-9)
    return (belief * (UNSEEN_SHARE + (1 - UNSEEN_SHARE) * lift).log()).sum(0)


def reweighted(prior: Tensor, log_ratio: Tensor) -> Tensor:
    """[line, person]: the posterior. The stranger's ratio is 1."""
    stranger = (1 - prior.sum(1, keepdim=True)).clamp(min=1e-6)
    return torch.cat([prior.log() + log_ratio, stranger.log()], dim=1).softmax(1)[:, :-1]


def voice_log_ratio(belief: Tensor, descriptor: Tensor, noise: Tensor) -> Tensor:
    """[line, person]: how much better the voice of a person's other lines predicts a line than a stranger's does.

    `belief` is [line, person], `descriptor` [line, dim] and `noise` [line]. No [line, person, dim] is ever built.
    """
    weight = belief / noise[:, None]
    total = weight.T @ descriptor  # [person, dim]
    precision = 1 / BETWEEN + weight.sum(0) - weight
    own = descriptor.square().sum(1, keepdim=True)
    with_total = descriptor @ total.T
    with_voice = (with_total - weight * own) / precision
    voice_square = (total.square().sum(1) - 2 * weight * with_total + weight.square() * own) / precision.square()

    def log_density(distance_square: Tensor, variance: Tensor) -> Tensor:
        return -DIMENSIONS / 2 * (distance_square / variance + variance.log())

    as_person = log_density(own - 2 * with_voice + voice_square, noise[:, None] + 1 / precision)
    as_stranger = log_density(own, noise[:, None] + BETWEEN)
    ratio = ODD_LINE + (1 - ODD_LINE) * (as_person - as_stranger).exp()
    return ratio.log().clamp(max=MOST_LOG_RATIO)


def _standardised(descriptor: Tensor, share: Tensor) -> Tensor:
    centred = descriptor - share @ descriptor
    return centred / (share @ centred.square().sum(1)).sqrt().clamp(min=1e-3)
