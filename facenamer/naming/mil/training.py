"""All characters' multiple-instance problems in one LightningModule. An epoch is one round of the loss."""

from collections.abc import Callable, Iterator

from facenamer.episode import Naming
from facenamer.naming.mil.losses import LinearMil, Loss
from facenamer.naming.mil.problem import Problem
from facenamer.naming.solving import Solving, solve
from facenamer.naming.steps import Step
from facenamer.settings.stages import NamingSettings
from facenamer.support.checkpoints import Checkpoints

CHECKPOINT = "checkpoints/mil.ckpt"


class MilTraining(Solving):
    """`naming` gives the names under the learner as it is then."""

    def __init__(self, learner: Loss, problem: Problem, naming: Callable[[], Naming]) -> None:
        super().__init__(self._rounds(problem, naming))
        self.learner = learner

    def _rounds(self, problem: Problem, naming: Callable[[], Naming]) -> Iterator[Step]:
        for objective in self.learner.rounds(problem.bags, problem.labels):
            figures = {"objective": float(objective.detach().sum())}
            if isinstance(self.learner, LinearMil):
                figures["unsettled"] = float((~self.learner.settled).sum())
            yield Step(figures, naming)


def train(learner: Loss, problem: Problem, naming: Callable[[], Naming], settings: NamingSettings) -> None:
    """Train on the problem's device, with a checkpoint and a log in the run's folder if there is one."""
    identity = {"mentions, tracks or labels": problem.digest(), "learner": repr(learner)}
    checkpoints = Checkpoints(CHECKPOINT, settings.output, identity)
    resume = settings.mil_resume and checkpoints.checked(settings.mil_resume, "mil_resume")
    module = MilTraining(learner, problem, naming)
    solve(module, settings, settings.mil_rounds, checkpoints, resume=resume)
    module.to(problem.labels.device)  # Lightning leaves it on the CPU
