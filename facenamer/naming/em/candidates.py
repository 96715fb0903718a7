"""EM on ambiguously labelled faces: each comes with some candidate names, exactly one of which is its own."""

import numpy as np
import torch

from facenamer.footage import Bools, Floats
from facenamer.naming.active import centred_unit
from facenamer.naming.em.codes import Appearance
from facenamer.naming.em.fit import Problem, fit_after
from facenamer.naming.em.learner import Learner
from facenamer.naming.em.links import Members, stack_links
from facenamer.settings.em import EmSettings
from facenamer.support.device import pick_device

MUST_LINK = 100.0  # log odds that rule out the null name


def resolve_candidates(descriptors: Floats, candidates: Bools, settings: EmSettings | None = None) -> Floats:
    """[face, name] probabilities, from descriptors [face, dim] and candidates [face, name].

    A face without candidates teaches nothing, and is named by its appearance.
    """
    settings = settings or EmSettings()
    device = pick_device(settings.device)
    appearance = Appearance(torch.as_tensor(centred_unit(descriptors.astype(np.float32)), device=device))
    face = np.arange(len(candidates))  # each is a frame of its own
    frame, name = np.nonzero(candidates)
    shown = Members(face, face, np.full(len(face), MUST_LINK))
    links = stack_links(shown, Members(frame, name, np.zeros(len(name))), device)
    offered = torch.as_tensor(candidates, dtype=torch.float32, device=device)
    problem = Problem(links, offered.sum(dim=0), torch.zeros_like(offered))
    result = fit_after(Learner(appearance, settings).iterate(problem), settings.em_iterations)
    by_appearance = (result.log_ratio + result.linked.sum(dim=0).log()).softmax(dim=1)
    return torch.where(offered.any(dim=1, keepdim=True), result.linked, by_appearance).cpu().numpy()
