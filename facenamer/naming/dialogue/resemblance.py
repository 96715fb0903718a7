"""Whom a group resembles, among cast photos and the faces of a saved model."""

import numpy as np

from facenamer.episode import Exemplars
from facenamer.footage import Floats
from facenamer.naming.grouping.linkage import averaging, link, members
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.metric import fit_metric, measure_strangers

# The log likelihood ratio of a known face rises this fast with each standard deviation above strangers' likeness.
RESEMBLANCE_SLOPE = 4.0
RESEMBLANCE_LEAD = 0.3  # below the grouping's threshold, because a known face is expected to appear
RESEMBLANCE_RANGE = (-4.0, 14.0)


def resemblance(grouping: Grouping, exemplars: Exemplars | None, names: tuple[str, ...], threshold: float) -> Floats:
    """[name, group]: log likelihood ratios that a group is the person of a name's exemplars; 0 without any."""
    ratios = np.zeros((len(names), grouping.count))
    if exemplars is None or not exemplars.name:
        return ratios[:-1]
    known, person = np.unique([names.index(name) for name in exemplars.name], return_inverse=True)
    # Exemplars share in the metric, because a short clip alone has too few faces to fit one.
    own = grouping.appearance_group
    unknown = known[person] == len(names) - 1
    everyone = np.concatenate([own, grouping.count + np.where(unknown, len(known) + np.arange(len(person)), person)])
    descriptors = np.concatenate([grouping.appearance_descriptor, exemplars.descriptor])
    directions = fit_metric(descriptors, np.unique(everyone, return_inverse=True)[1], grouping.within_tracks)(
        descriptors
    )
    strangers = measure_strangers(directions, grouping.appearances_together)
    groups = averaging(own) @ directions[: len(own)]
    shown = directions[len(own) :]
    for name, rows in zip(known, members(person), strict=True):
        look = link(shown[rows] @ shown[rows].T, strangers.at(threshold))  # one name may have several faces
        deviations = strangers.deviations(averaging(look) @ shown[rows] @ groups.T)
        each = (
            RESEMBLANCE_SLOPE * (deviations - threshold + RESEMBLANCE_LEAD)
            + np.log(np.bincount(look) / len(look))[:, None]
        )
        ratios[name] = np.logaddexp.reduce(each)
    if unknown.any():
        ratios[known] -= np.logaddexp(ratios[-1], 0)
    return ratios[:-1].clip(*RESEMBLANCE_RANGE)
