"""Fitting the weights of `method=dialogue` to shows whose tracks and speakers are labelled."""

import numpy as np
import torch
from dialogue_examples import Labelled, changed, variants, worsened
from torch import Tensor

from facenamer.episode import Hints, Show
from facenamer.naming.dialogue import screen_time
from facenamer.naming.dialogue.assignment import NOBODY, assign
from facenamer.naming.dialogue.clues import TAG, gather_clues
from facenamer.naming.dialogue.faces import blend, find_neighbours
from facenamer.naming.dialogue.features import Features, Spans
from facenamer.naming.dialogue.pointers import PARTS, Chooser, point, stack, with_elsewhere
from facenamer.naming.dialogue.priors import Prior
from facenamer.naming.dialogue.scores import Evidence
from facenamer.naming.dialogue.screen import Screen, pool_sightings
from facenamer.naming.dialogue.weights import Weights, load_weights
from facenamer.naming.grouping import find_grouping
from facenamer.script import UNKNOWN, Reference, Script
from facenamer.settings import Settings

RIDGE = 2.0
STEPS = 1500
PULL = 0.005  # towards the starting values, for weights that the shows say little about

# Where the joint fit starts. `floor` and `burst` are logits; `unseen`, `shape` and `rate` are logarithms.
START: Weights = {
    "tag": {"floor": -3.0, "burst": -2.0, "unseen": -3.0, "shape": 1.0, "rate": 0.0},
    "introduction": {"floor": -2.0, "burst": 0.0, "unseen": -2.5, "shape": -1.0, "rate": 0.0},
    "address": {"floor": -3.0, "burst": -1.0, "unseen": -3.0, "shape": 0.5, "rate": -0.5},
    "talk": {"floor": -1.0, "burst": -0.5, "unseen": -0.5, "shape": -0.5, "rate": -0.5},
    "action": {"floor": -1.5, "burst": 0.0, "unseen": -2.0, "shape": 0.0, "rate": 0.0},
    "prior": {
        "on_screen": 2.5,
        "screen_time": 2.0,
        "second_face": -1.5,
        "talkative": 3.5,
        "often_seen": 3.0,
        "alike": 2.0,
        "alike_from": 2.0,
    },
    "membership": {"alike": 3.0, "alike_from": 2.5, "size": 0.5, "own": 2.0},
}


def fit(shows: list[Labelled]) -> Weights:
    return fit_joint(shows, fit_pointers(shows))


def fit_pointers(shows: list[Labelled]) -> Weights:
    """Each conditional logit in turn, on the output of those before it. The transcripts give the speakers."""
    episodes, random = [], np.random.default_rng(0)
    for labelled in shows:
        show = labelled.transcribed
        group = find_grouping(show, Settings(), Hints()).group
        for index, episode in enumerate(show.episodes):
            whole = episode.footage, np.ones(len(episode.footage.tracks), bool)
            for footage, kept in (whole, worsened(episode.footage, random)):
                person = np.unique(group[show.rows(index)][kept], return_inverse=True)[1]
                truth = labelled.truth[episode.id][kept]
                name = np.array([_commonest(truth[person == each]) for each in range(person.max() + 1)])
                episodes.append((Screen(pool_sightings(footage), person), episode.script, name))
    weights: Weights = {}
    for part in PARTS:
        tables, rights = [], []
        for screen, script, name in episodes:
            spans, features = _features(screen, script, weights, part)
            if targets := _targets(script, part, set(name)):
                rows, meant = map(list, zip(*targets, strict=True))
                right = torch.from_numpy(name[spans.person[rows]] == np.array(meant)[:, None])
                tables.append(stack(features)[rows])
                rights.append(torch.cat([right, ~right.any(1, keepdim=True)], 1))
        if tables:
            weights[part] = dict(zip(("near", *features), _conditional_logit(tables, rights).tolist(), strict=True))
        else:
            weights[part] = load_weights()[part]  # these shows have no example of it
    return weights


def _commonest(names: np.ndarray) -> str:
    values, counts = np.unique(names, return_counts=True)
    return values[counts.argmax()]


def _features(screen: Screen, script: Script, weights: Weights, wanted: str) -> tuple[Spans, Features]:
    found = {}

    def choose(part: str, spans: Spans, features: Features) -> Tensor:
        found[part] = spans, features
        return (
            Chooser(weights)(part, spans, features)
            if part in weights
            else torch.zeros(len(spans.person), screen.people)
        )

    point(screen, script, choose)
    return found[wanted]


def _targets(script: Script, part: str, present: set[str]) -> list[tuple[int, str]]:
    """The spans whose person is known, each with the name."""
    if part == "direction":
        found = [(row, name) for row, d in enumerate(script.directions) if not d.is_heading for name in d.names]
    elif reference := {"addressee": Reference.ADDRESSEE, "third_person": Reference.THIRD_PERSON}.get(part):
        found = [(mention.line, mention.name) for mention in script.mentions if mention.reference == reference]
    else:
        found = [(row, line.speaker) for row, line in enumerate(script.lines) if not line.off_screen]
    return [(row, name) for row, name in found if name in present]


def _conditional_logit(tables: list[Tensor], rights: list[Tensor]) -> Tensor:
    """Maximum likelihood for features [span, candidate, feature] and right answers [span, candidate + elsewhere]."""
    alike = {len(right.T): [] for right in rights}
    for table, right in zip(tables, rights, strict=True):
        alike[len(right.T)].append((table, right))
    batches = [tuple(map(torch.cat, zip(*pairs, strict=True))) for pairs in alike.values()]
    weight = torch.zeros(tables[0].shape[-1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weight], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = RIDGE * weight[1:].square().sum()
        for table, right in batches:
            total = total - with_elsewhere(table @ weight).log_softmax(1).masked_fill(~right, -1e4).logsumexp(1).sum()
        total = total / sum(map(len, tables))
        total.backward()
        return total

    optimizer.step(loss)
    return weight.detach()


def fit_joint(shows: list[Labelled], pointers: Weights) -> Weights:
    """The rest, by the log loss of the final probabilities: over whole shows, episodes and short excerpts."""
    random = np.random.default_rng(0)
    plain = [variant for labelled in shows for variant in variants(labelled, random)]
    harder = [changed(show, truth, random) for show, truth in plain]
    cases = [_Case(show, truth, pointers) for show, truth in plain + harder]
    start = torch.tensor([value for table in START.values() for value in table.values()])
    vector = start.clone().requires_grad_()

    def as_weights(values: Tensor) -> Weights:
        each = iter(values.unbind())
        return {part: {name: next(each) for name in table} for part, table in START.items()}

    optimizer = torch.optim.Adam([vector], lr=0.025)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    for index in np.concatenate([random.permutation(len(cases)) for _ in range(STEPS)])[:STEPS]:
        optimizer.zero_grad()
        (cases[index].loss(as_weights(vector)) + PULL * (vector - start).square().sum()).backward()
        torch.nn.utils.clip_grad_norm_([vector], 3.0, error_if_nonfinite=True)
        optimizer.step()
        schedule.step()
    return pointers | as_weights(vector.detach())


class _Case:
    def __init__(self, show: Show, truth: np.ndarray, pointers: Weights) -> None:
        self.grouping = find_grouping(show, Settings(), Hints())
        self.clues = gather_clues(show, self.grouping.group, pointers)
        self.neighbours, self.seconds = find_neighbours(self.grouping), screen_time(show, self.grouping)
        # By tracks alone the leads would be all that counts, and names would be pressed on every large group.
        weight = torch.from_numpy(np.bincount(self.grouping.group)[self.grouping.group] ** -0.5).float()
        self.weight = weight / weight.sum()
        names = np.array(show.names)
        truth = np.where(np.isin(truth, names[self.clues.name.numpy()]), truth, UNKNOWN)  # never named: rightly unknown
        # A transcript's walk-on parts are `unknown` to the truth.
        walk_on = ~np.isin(names, truth) & np.isin(np.arange(len(names)), self.clues.name[self.clues.kind == TAG])
        self.right = torch.from_numpy((truth[:, None] == names) | ((truth == UNKNOWN)[:, None] & walk_on))

    def loss(self, weights: Weights) -> Tensor:
        names, groups = self.right.shape[1] - 1, self.grouping.count
        prior = Prior(self.grouping, self.seconds, self.clues, torch.zeros(names, groups), weights)
        of_group = assign(Evidence(self.clues, names, weights), prior, torch.full((groups,), NOBODY))
        probability = blend(self.neighbours, of_group, weights)[self.grouping.appearance]
        return -((probability * self.right).sum(1) + 1e-3).log() @ self.weight
