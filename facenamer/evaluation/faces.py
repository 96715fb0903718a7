"""How well a run names faces."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.evaluation import metrics
from facenamer.evaluation.metrics import link_figures, ratio, share
from facenamer.evaluation.result import Confusion, Evaluation, Rows
from facenamer.evaluation.spelling import Spellings
from facenamer.evaluation.truth import Texts, TrueFaces
from facenamer.footage import Bools, Floats
from facenamer.naming.mention_bags import BAGGINGS, mention_bags
from facenamer.run import Run
from facenamer.script import UNKNOWN, Character

MISSED = "(no track)"
SURE = 0.9
FEWEST_FACES = 20  # of a character who counts in cast_recall


@dataclass(frozen=True, eq=False)
class Answers:
    """What the run says of each true face."""

    true: Texts  # [face]
    given: Texts  # [face]; MISSED where the run has no such track
    confidence: Floats  # [face]

    def __getitem__(self, kept: Bools) -> "Answers":
        return Answers(self.true[kept], self.given[kept], self.confidence[kept])

    @property
    def right(self) -> Bools:
        return self.given == self.true

    @property
    def is_named(self) -> Bools:
        return (self.given != UNKNOWN) & (self.given != MISSED)

    @property
    def is_wanted(self) -> Bools:
        return self.true != UNKNOWN

    def link_figures(self) -> dict[str, float]:
        return link_figures(self.right[self.is_named].sum(), self.is_named.sum(), self.is_wanted.sum())


def score_faces(run: Run, truth: TrueFaces, listed: Sequence[Character] = (), top: int | None = None) -> Evaluation:
    """Faces whose name the method was told are left out, and with `top` so are all but the commonest characters."""
    is_told = np.isin(truth.row, [*run.hints.labels, *run.naming.seeds])
    is_scored = ~is_told & (truth.name != NOT_A_FACE)
    if top:
        commonest = Counter(truth.name[is_scored & (truth.name != UNKNOWN)]).most_common(top)
        is_scored &= np.isin(truth.name, [name for name, _ in commonest])
    faces = truth[is_scored]
    answers = _answers(run, truth, listed)[is_scored]

    curve = metrics.refusal_curve(answers.right, answers.confidence)
    figures = _name_figures(answers, curve) | _group_figures(run, faces)
    is_found = faces.row >= 0
    if truth.by_place:
        figures["faces_found"] = share(is_found)
        figures["non_faces_kept"] = share(truth.row[~is_told & (truth.name == NOT_A_FACE)] >= 0)
    if truth.by_place and faces.person is not None:
        for person in sorted(set(faces.person[answers.is_wanted]) - {""}):
            figures[f"recall_{person}"] = share(answers.right[faces.person == person])
    figures["scored"] = len(faces.row)
    figures["left_out"] = int(is_told.sum())

    confusion = _confusion(answers)
    tables = {"characters": _characters(confusion), "episodes": _episodes(run.show, faces, answers)}
    return Evaluation(figures, tables, curve, confusion)


def _group_figures(run: Run, faces: TrueFaces) -> dict[str, float]:
    if faces.person is None:
        return {}
    is_known = (faces.row >= 0) & (faces.person != "")
    group = run.naming.group[faces.row[is_known]]
    return {"group_nmi": metrics.normalized_mutual_information(faces.person[is_known], group)}


def _answers(run: Run, truth: TrueFaces, listed: Sequence[Character]) -> Answers:
    given = Spellings(run.show, truth.name, listed).as_in_truth(run.name)
    confidence = run.confidence.astype(np.float64).round(4)
    # Row -1, a face with no track, reads the value after the last.
    return Answers(truth.name, np.append(given, MISSED)[truth.row], np.append(confidence, 0.0)[truth.row])


def _name_figures(answers: Answers, curve: metrics.RefusalCurve) -> dict[str, float]:
    right = answers.right
    wanted = answers[answers.is_wanted]
    is_sure = answers.is_named & (answers.confidence >= SURE)
    return {
        "accuracy": share(right),
        "paper_accuracy": share(right & answers.is_wanted),
        **{f"named_{name}": value for name, value in answers.link_figures().items()},
        "sure_precision": share(right[is_sure]) if is_sure.any() else 1.0,
        "cast_recall": metrics.mean_share(wanted.right, wanted.true, FEWEST_FACES),
        "average_precision": curve.average_precision,
        "prior": ratio(max(Counter(wanted.true).values(), default=0), len(right)),
        "calibration_error": metrics.calibration_error(right, answers.confidence),
    }


def _confusion(answers: Answers) -> Confusion:
    size = Counter(answers.true)
    names = sorted({*size, *answers.given}, key=lambda name: (name == MISSED, name == UNKNOWN, -size[name], name))
    pairs = Counter(zip(answers.true, answers.given, strict=True))
    count = np.array([pairs[true, given] for true in names for given in names], dtype=int)
    return Confusion(tuple(names), count.reshape(len(names), len(names)))


def _characters(confusion: Confusion) -> Rows:
    rows = []
    for index, name in enumerate(confusion.names):
        if name != MISSED:
            wanted = int(confusion.count[index].sum())
            given = int(confusion.count[:, index].sum())
            figures = link_figures(confusion.count[index, index], given, wanted)
            rows.append({"name": name, "faces": wanted, "given": given, **figures})
    return rows


def _episodes(show: Show, faces: TrueFaces, answers: Answers) -> Rows:
    rows = []
    for index in np.unique(faces.episode):
        episode = show.episodes[index]
        mine = answers[faces.episode == index]
        counts = {
            "tracks": len(episode.footage.tracks),
            "mentions": len(episode.script.mentions),
            "faces": len(mine.true),
            "unknowns": int((~mine.is_wanted).sum()),
        }
        rows.append({"episode": episode.id, **counts, "accuracy": share(mine.right), **mine.link_figures()})
    return rows


def bag_quality(show: Show, true_name: dict[int, str]) -> Rows:
    """Table 3 of Haurilet et al. Only tracks with a true name count, and only bags that hold one."""
    has_truth = show.mask(true_name)
    owner = show.name_indices(true_name)
    rows = []
    for bagging, tracks_of in BAGGINGS.items():
        bags = [bag for bag in mention_bags(show, tracks_of) if has_truth[bag.rows].any()]
        for label, is_positive in (("positive", True), ("negative", False)):
            hits = [owner[bag.rows[has_truth[bag.rows]]] == bag.name for bag in bags if bag.is_positive == is_positive]
            if hits:
                figures = {
                    "bags": len(hits),
                    "correct": share(np.array([hit.any() == is_positive for hit in hits])),
                    "tracks": sum(map(len, hits)),
                    "density": share(np.concatenate(hits)),
                }
                rows.append({"bagging": bagging, "label": label, **figures})
    return rows
