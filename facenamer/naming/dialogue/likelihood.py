"""How well a set of groups S, taken as all the faces of one name, explains that name's clues.

For a clue, let p be the chance that it points into S. Let b be the mean of that chance over all places of the show,
b_e over those of the clue's episode, and b_s over those of its scene. The picture may point at the wrong person of the
scene, so p is moved a fitted part of the way to b_s. With u for what no face accounts for, write

    r(x, y) = floor + (1 − floor) (x + u) / (y + u).

The log likelihood, against clues that fall anywhere, has four terms for each kind of evidence.

    where     Σ log r(p, b_e), over the clues that are news: the name was not said just before
    who       Σ log r(p, b_s), over the repeats, which only tell the people of one scene apart
    when      Σ log (κ r(b_e, b) + m / s_e) / (κ + n), where n earlier clues of the name precede this one, m of them in
              its episode, which has the share s_e of all places. This Pólya urn is a Dirichlet-multinomial over the
              episodes, about those in which S is seen.
    how many  a negative binomial for the number of clues, about b + u times all clues of the kind

The empty set is a person who is only talked about: dead, absent or never found. Such a name has its own κ, since it
keeps to a few episodes by itself, and its own number of clues, since it is much talked of and seldom addressed.

Talk of somebody keeps to their circle, so it speaks for every face of that circle, in scenes and in episodes alike.
That is one observation, however much talk there is. So talk's gain x by `where` and `who` counts as c tanh(x / c),
and so does its gain by `when`, with another c.
"""

from dataclasses import dataclass, fields
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from facenamer.naming.dialogue.clues import Clues
from facenamer.naming.dialogue.evidence import TALK
from facenamer.naming.dialogue.reach import Reach
from facenamer.naming.dialogue.spans import SCENE_S
from facenamer.naming.dialogue.weights import Weight, Weights

NOBODY = -1
ODD_COUNT = -4.0  # log probability that a name is said any number of times, whatever its screen time


@dataclass(frozen=True)
class KindWeights:
    """For one kind of evidence. The defaults are neutral. All are logarithms or, for shares, logits."""

    floor: Weight = -2.0
    unseen: Weight = -2.0  # u, times the number of names
    blur: Weight = -2.0  # the part of the way from p to b_s
    doubt: Weight = 0.0  # the power of a clue's trust
    repeat: Weight = 0.0  # so many clues just before make one half a repeat
    repeat_counts: Weight = 0.0  # the share of a repeat that counts towards `how many`
    where: Weight = 0.0  # each term's power: clues repeat each other's mistakes, and the matching takes a part off
    who: Weight = 0.0
    when: Weight = 0.0
    how_many: Weight = 0.0
    spread: Weight = 0.0  # κ for each episode of the show
    spread_faceless: Weight = 0.0
    rate: Weight = 0.0  # the negative binomial's mean, as a factor
    rate_faceless: Weight = 0.0
    shape: Weight = 0.0
    shape_faceless: Weight = 0.0


@dataclass(frozen=True)
class CircleWeights:
    """The logarithms of c."""

    where: Weight = 0.0
    when: Weight = 0.0


@dataclass(frozen=True, eq=False)
class Meanings:
    """What the other characters that a clue's form fits account for. For a form that fits one, that is nothing."""

    size: Tensor  # [clue], the part of its trust that is left to this name
    chance: Tensor  # [clue, 1] each: what the others add to a Reach
    scene: Tensor
    episode: Tensor


@dataclass(frozen=True, eq=False)
class Likelihood:
    clues: Clues
    meanings: Meanings
    weights: Weights

    @property
    def size(self) -> Tensor:
        """[clue], what each counts for."""
        return self.meanings.size

    @cached_property
    def _kind(self) -> KindWeights:
        """Each field as a tensor [kind]."""
        kinds = [KindWeights(**self.weights.get(name, {})) for name in self.clues.kinds]
        names = [each.name for each in fields(KindWeights)]
        return KindWeights(**{n: torch.stack([torch.as_tensor(getattr(kind, n)) for kind in kinds]) for n in names})

    def _per_clue(self, of_kinds: Tensor) -> Tensor:
        return of_kinds[self.clues.said.kind, None]

    def _by_name(self, of_clues: Tensor) -> Tensor:
        return torch.zeros(self.clues.names, of_clues.shape[1]).index_add(0, self.clues.said.name, of_clues)

    @cached_property
    def _timeline(self) -> "_Timeline":
        return _Timeline.of(self.clues)

    @cached_property
    def _news_share(self) -> Tensor:
        """[clue]: how far it is no repeat."""
        said = self.clues.said
        just_before = self._timeline.sum_since(self._timeline.scene_start, said.trust)
        return 1 / (1 + just_before / self._kind.repeat.exp()[self.clues.said.kind])

    @cached_property
    def _news(self) -> Tensor:
        return self.size * self._news_share

    @cached_property
    def count(self) -> Tensor:
        """[name, kind]"""
        said = self.clues.said
        counted = torch.lerp(self._news, self.size, self._kind.repeat_counts.sigmoid()[said.kind])
        return torch.zeros(self.clues.names, len(self.clues.kinds)).index_put((said.name, said.kind), counted, True)

    @cached_property
    def _unseen(self) -> Tensor:
        """[kind]: u"""
        return self._kind.unseen.exp() / (1 + self.count.detach().clamp(max=1).sum(0))

    def ratio(self, chance: Tensor, base: Tensor, trust: Tensor | None = None) -> Tensor:
        """[clue, ...]: r. A clue with a `trust` [clue] below 1 may be none at all, which raises its floor."""
        true = self._per_clue(1 - self._kind.floor.sigmoid())
        if trust is not None:
            true = true * trust[:, None] ** self._per_clue(self._kind.doubt.exp())
        unseen = self._per_clue(self._unseen)
        return torch.addcmul(1 - true, true, (chance + unseen) / (base + unseen))

    def where(self, reach: Reach) -> Tensor:
        """[clue, set]: the terms `where` and `who`."""
        news = self._news_share[:, None] * self._per_clue(self._kind.where.exp())
        repeat = (1 - self._news_share)[:, None] * self._per_clue(self._kind.who.exp())
        others = self.meanings
        trust = self.clues.said.trust
        blur = self._per_clue(self._kind.blur.sigmoid())
        chance_of_others = torch.lerp(others.chance, others.scene, blur)
        chance = torch.lerp(reach.chance, reach.scene, blur) + chance_of_others

        def log_ratio(base: Tensor, base_of_others: Tensor) -> Tensor:
            return (
                self.ratio(chance, base + base_of_others, trust).log()
                - self.ratio(chance_of_others, base_of_others, trust).log()
            )

        return news * log_ratio(reach.episode, others.episode) + repeat * log_ratio(reach.scene, others.scene)

    def _when(self, reach: Reach, has_face: Tensor) -> Tensor:
        """[clue, set]"""
        said = self.clues.said
        places = self.clues.places
        timeline = self._timeline
        episodes = (places > 0).sum(0)
        if episodes.max() < 2:
            return torch.zeros(reach.episode.shape)
        spread = episodes * torch.lerp(self._kind.spread_faceless, self._kind.spread, has_face).exp()
        spread = spread[said.name, :, said.kind] + 1e-6
        share = (places / places.sum(0).clamp(min=1e-9))[said.episode, said.kind].clamp(min=1e-9)
        earlier = timeline.sum_since(timeline.show_start, self._news)
        earlier_here = timeline.sum_since(timeline.episode_start, self._news)
        usual = self.ratio(reach.episode, reach.show[said.name, :, said.kind])
        ratio = torch.addcmul((earlier_here / share)[:, None], spread, usual) / (spread + earlier[:, None])
        return self._news[:, None] * self._per_clue(self._kind.when.exp()) * ratio.log()

    def _how_many(self, reach: Reach, has_face: Tensor) -> Tensor:
        """[name, set]"""
        kind = self._kind
        count = self.count[:, None]
        shape = torch.lerp(kind.shape_faceless, kind.shape, has_face).exp()
        mean = (self.count.sum(0) + 1e-6) * (kind.rate.exp() * reach.show + kind.rate_faceless.exp() * self._unseen)
        usual = negative_binomial(count, mean, shape)
        return torch.logaddexp(usual, ODD_COUNT - 2 * count.log1p()) @ kind.how_many.exp()

    def of_sets(self, reach: Reach) -> tuple[Tensor, Tensor]:
        """[name, set] each: the log likelihood of how often and in which episodes a name is said, and of where."""
        has_face = reach.show / (reach.show + self._unseen)  # a face that is hardly seen is nearly none
        where = self.where(reach)
        when = self._when(reach, has_face)
        circle = CircleWeights(**self.weights.get("circle", {}))
        when_gain = when - when[:, :1]  # the first set adds no face
        how_often = self._how_many(reach, has_face) + self._by_name(when) - self._excess(when_gain, circle.when)
        return how_often, self._by_name(where) - self._excess(where, circle.where)

    def _excess(self, gain: Tensor, log_most: Weight) -> Tensor:
        """[name, set]: x − c tanh(x / c), where x is the sum of the gains [clue, set] of the name's talk."""
        talk = self._by_name(gain * (self.clues.said.kind == TALK)[:, None]).relu()
        most = torch.as_tensor(log_most).exp()
        return talk - most * (talk / most).tanh()

    def gains(self, held: Reach) -> Tensor:
        """[name, group]: roughly what a name's clues gain if a group joins its one set `held`; for short lists."""
        said = self.clues.said
        pointers = self.clues.pointers
        base = held.show[said.name, :, said.kind] + self.clues.base[pointers.group, said.kind[:, None]]
        gain = (self.ratio(held.chance + pointers.chance, base) / self.ratio(held.chance, base)).log()
        gains = torch.zeros(self.clues.names, self.clues.groups)
        return gains.index_put_((said.name[:, None], pointers.group), self._news[:, None] * gain, True)


def negative_binomial(count: Tensor, mean: Tensor, shape: Tensor) -> Tensor:
    """The log probability, also for counts that are not whole."""
    log_odds = (mean / shape).log()
    ways = (count + shape).lgamma() - shape.lgamma() - (count + 1).lgamma()
    return ways + shape * logsigmoid(-log_odds) + count * logsigmoid(log_odds)


@dataclass(frozen=True, eq=False)
class _Timeline:
    """The clues in order of name, kind, episode and time. Each `start` [clue] is a position in that order."""

    order: Tensor
    show_start: Tensor
    episode_start: Tensor
    scene_start: Tensor

    @classmethod
    def of(cls, clues: Clues) -> "_Timeline":
        said = clues.said
        time_s = clues.pointers.time_s - clues.pointers.time_s.min() if len(said.name) else clues.pointers.time_s
        episode_s = 2 * SCENE_S + (float(time_s.max()) if len(time_s) else 0.0)
        show_key = (said.name * len(clues.kinds) + said.kind).double() * len(clues.places) * episode_s
        episode_key = show_key + said.episode.double() * episode_s
        key, order = (episode_key + time_s).sort(stable=True)
        show_start, episode_start = (torch.searchsorted(key, each[order] - 1e-3) for each in (show_key, episode_key))
        return cls(order, show_start, episode_start, torch.searchsorted(key, key - SCENE_S))

    def sum_since(self, start: Tensor, values: Tensor) -> Tensor:
        """[clue]: the sum of values [clue] from its start up to, and without, each clue."""
        ordered = values[self.order].double()
        before = ordered.cumsum(0) - ordered
        return torch.zeros_like(values).scatter(0, self.order, (before - before[start]).clamp(min=0).float())
