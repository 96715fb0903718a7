"""Fitting the conversation's choices by maximum likelihood, each on the output of those before it.

A transcript says who speaks and who acts. A name that is said tells who is addressed or talked about.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints
from facenamer.naming.dialogue.conversation import CHOICES, Conversation
from facenamer.naming.dialogue.evidence import FewTags
from facenamer.naming.dialogue.screen import Screen, pool_sightings
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping import group_tracks
from facenamer.naming.grouping.linkage import members, renumber
from facenamer.script import Reference, Script
from facenamer.settings.dialogue import DialogueSettings
from facenamer.training.examples import Example, Labelled, with_missed_faces
from facenamer.training.few_tags import speakers_of, with_few_tags

RIDGE = 2.0  # towards the starting weights, in observations
CAPTIONERS = 6  # for each real episode
STAGED_SHARE = 0.5  # all staged examples of a choice weigh as much as this many times the real ones, at most
OF_THE_PICTURE = ("picture", "speaker", "tagged", "actor")  # staged shows say nothing of these


@dataclass(frozen=True, eq=False)
class Scene:
    """One episode, with the true name of each of its people."""

    screen: Screen
    script: Script  # without transcripts
    answers: Script  # with them
    few_tags: list[Script]  # as subtitles for the deaf might have it
    name: np.ndarray  # [person]
    is_staged: bool


@dataclass(frozen=True, eq=False)
class Observations:
    table: Tensor  # [observation, candidate, feature]
    is_right: Tensor  # [observation, candidate + elsewhere]
    weight: Tensor  # [observation]


def scenes_of(labelled: Labelled, random: np.random.Generator) -> list[Scene]:
    """Each episode as it is and, for a real show, once more with faces missed."""
    subtitled = labelled.subtitled
    answered = labelled.transcribed or labelled.subtitled
    copies = [subtitled] if labelled.is_staged else [subtitled, with_missed_faces(subtitled, random)]
    few_tags = [] if labelled.is_staged else [with_few_tags(labelled, random) for _ in range(CAPTIONERS)]
    return [scene for copy in copies for scene in _scenes(copy, answered, few_tags, labelled.is_staged)]


def _scenes(example: Example, answered: Example, few_tags: list[Example], is_staged: bool) -> Iterator[Scene]:
    show = example.show
    group = group_tracks(show, DialogueSettings(), Hints())
    for index, episode in enumerate(show.episodes):
        if len(episode.footage.tracks) and episode.script.lines:
            person = renumber(group[show.rows(index)])
            truth = example.truth[show.rows(index)]
            name = np.array([Counter(truth[rows]).most_common(1)[0][0] for rows in members(person)])
            screen = Screen(pool_sightings(episode.footage), person)
            tagged = [each.show.episodes[index].script for each in few_tags]
            yield Scene(screen, episode.script, answered.show.episodes[index].script, tagged, name, is_staged)


def fit_choices(scenes: Sequence[Scene], start: Weights) -> Weights:
    """A weight that `start` lacks starts at 0."""
    weights: Weights = {}
    plain = [Conversation(scene.screen, scene.script, weights) for scene in scenes]
    for name in CHOICES:
        found: dict[bool, list[Observations]] = {False: [], True: []}
        features: tuple[str, ...] = ()
        for scene, conversation in zip(scenes, plain, strict=True):
            if scene.is_staged and name in OF_THE_PICTURE:
                continue
            choice = (Conversation(scene.screen, scene.answers, weights) if name == "actor" else conversation).choice(
                name
            )
            features = choice.names
            if known := [each for each in _known_answers(scene, name) if each[1] in scene.name]:
                rows, meant, trust = map(list, zip(*known, strict=True))
                is_right = torch.from_numpy(scene.name[choice.person[rows]] == np.array(meant)[:, None])
                is_right = torch.cat([is_right, ~is_right.any(1, keepdim=True)], dim=1)
                found[scene.is_staged].append(Observations(choice.table[rows], is_right, torch.tensor(trust)))
        real, staged = (sum(float(each.weight.sum()) for each in found[flag]) for flag in (False, True))
        discount = min(STAGED_SHARE * real / staged, 1.0) if staged else 1.0
        observations = found[False] + [Observations(o.table, o.is_right, discount * o.weight) for o in found[True]]
        first = torch.tensor([start.get(name, {}).get(feature, 0.0) for feature in features])
        weights[name] = dict(zip(features, conditional_logit(observations, first).tolist(), strict=True))
    return weights


def _known_answers(scene: Scene, choice: str) -> list[tuple[int, str, float]]:
    """The spans whose person is known, each with the name and how sure that is."""
    if choice == "actor":
        directions = enumerate(scene.answers.directions)
        return [
            (row, name, 1 / len(each.names)) for row, each in directions if not each.is_heading for name in each.names
        ]
    if reference := {"addressee": Reference.ADDRESSEE, "subject": Reference.THIRD_PERSON}.get(choice):
        mentions = scene.script.mentions
        return [
            (each.line, each.name, 1.0) for each in mentions if each.reference == reference and len(each.meanings) < 2
        ]
    if choice == "tagged":
        return [(clue.place, clue.name, 1.0) for script in scene.few_tags for clue in FewTags.of(script)]
    return [(row, name, 1.0) for row, name in enumerate(speakers_of(scene.script, scene.answers))]


def conditional_logit(observations: Sequence[Observations], start: Tensor) -> Tensor:
    """[feature]: the weights of the highest likelihood, with a ridge about `start` on all but the first."""
    if not observations:
        return start
    widest = max(each.table.shape[1] for each in observations)

    def widened(values: Tensor, axis: int) -> Tensor:
        padding = [0, 0] * (values.ndim - 1 - axis) + [0, widest - values.shape[axis]]
        return torch.nn.functional.pad(values, padding)

    table = torch.cat([widened(each.table, 1) for each in observations])
    is_right = torch.cat([torch.cat([widened(o.is_right[:, :-1], 1), o.is_right[:, -1:]], 1) for o in observations])
    weight = torch.cat([each.weight for each in observations])
    is_padding = table[:, :, 0] == 0
    fitted = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([fitted], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logit = torch.nn.functional.pad((table @ fitted).masked_fill(is_padding, -1e4), (0, 1))
        log_likelihood = logit.log_softmax(1).masked_fill(~is_right, -1e4).logsumexp(1) @ weight
        pull = RIDGE * (fitted - start)[1:].square().sum() + 0.01 * (fitted - start)[0].square()
        total = (pull - log_likelihood) / weight.sum()
        total.backward()
        return total

    optimizer.step(loss)
    return fitted.detach()
