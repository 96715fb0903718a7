"""How well a run names faces."""

import logging
from collections import Counter

import numpy as np

from facenamer.episode import NOT_A_FACE, Show
from facenamer.evaluation import metrics
from facenamer.evaluation.metrics import ratio, share
from facenamer.evaluation.result import Confusion, Evaluation, Rows
from facenamer.evaluation.truth import Texts, TrueFaces, without_walk_ons
from facenamer.footage import Bools
from facenamer.naming.mention_bags import BAGGINGS, mention_bags
from facenamer.run import Run
from facenamer.script import UNKNOWN

log = logging.getLogger(__name__)

MISSED = "(no track)"


def score_faces(run: Run, truth: TrueFaces, top: int | None = None) -> Evaluation:
    """Faces whose name the method was told are left out, and with `top` so are all but the commonest characters."""
    is_told = np.isin(truth.row, [*run.hints.labels, *run.naming.seeds])
    is_scored = ~is_told & (truth.name != NOT_A_FACE)
    if top:
        commonest = Counter(truth.name[is_scored & (truth.name != UNKNOWN)]).most_common(top)
        is_scored &= np.isin(truth.name, [name for name, _ in commonest])
    faces = truth[is_scored]
    if not is_scored.any():
        log.warning("No face is left to score, because the method was told all their names; every figure is 0")
    found = faces.row >= 0
    # Row -1, a face with no track, reads the value after the last.
    given = np.append(without_walk_ons(run.name, truth.name, run), MISSED)[faces.row]
    confidence = np.append(run.confidence.astype(np.float64).round(4), 0.0)[faces.row]
    right, is_named, is_wanted = given == faces.name, found & (given != UNKNOWN), faces.name != UNKNOWN
    precision, recall, f1 = metrics.precision_recall_f1((right & is_named).sum(), is_named.sum(), is_wanted.sum())
    curve = metrics.refusal_curve(right, confidence)
    figures = {
        "accuracy": share(right),
        "paper_accuracy": share(right & is_wanted),
        "named_precision": precision,
        "named_recall": recall,
        "named_f1": f1,
        "average_precision": curve.average_precision,
        "prior": ratio(max(Counter(faces.name[is_wanted]).values(), default=0), len(right)),
        "calibration_error": metrics.calibration_error(right, confidence),
    }
    if faces.person is not None:
        known = found & (faces.person != "")
        group = run.naming.group[faces.row[known]]
        figures["group_nmi"] = metrics.normalized_mutual_information(faces.person[known], group)
    if truth.by_place:
        figures["faces_found"] = share(found)
        figures["non_faces_kept"] = share(truth.row[~is_told & (truth.name == NOT_A_FACE)] >= 0)
    if truth.by_place and faces.person is not None:
        people = sorted(set(faces.person[is_wanted]) - {""})
        figures |= {f"recall_{person}": share(right[faces.person == person]) for person in people}
    figures |= {"scored": len(right), "left_out": int(is_told.sum())}
    confusion = _confusion(faces.name, given)
    tables = {
        "characters": _characters(confusion),
        "episodes": _episodes(run.show, faces, right, is_named),
        "bags": bag_quality(run.show, truth.by_track(truth.name)),
    }
    return Evaluation(figures, tables, curve, confusion)


def _confusion(true: Texts, given: Texts) -> Confusion:
    size = Counter(true)
    names = sorted({*true, *given}, key=lambda name: (name == MISSED, name == UNKNOWN, -size[name], name))
    index = {name: i for i, name in enumerate(names)}
    count = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(count, ([index[name] for name in true], [index[name] for name in given]), 1)
    return Confusion(tuple(names), count)


def _link_figures(right: int, given: int, wanted: int) -> dict[str, float]:
    return dict(zip(("precision", "recall", "f1"), metrics.precision_recall_f1(right, given, wanted), strict=True))


def _characters(confusion: Confusion) -> Rows:
    count = confusion.count
    sums = (count.diagonal().tolist(), count.sum(axis=0).tolist(), count.sum(axis=1).tolist())
    return [
        {"name": name, "faces": wanted, "given": given, **_link_figures(right, given, wanted)}
        for name, right, given, wanted in zip(confusion.names, *sums, strict=True)
        if name != MISSED
    ]


def _episodes(show: Show, faces: TrueFaces, right: Bools, is_named: Bools) -> Rows:
    rows = []
    for index in np.unique(faces.episode):
        episode, mine = show.episodes[index], faces.episode == index
        wanted = int((faces.name[mine] != UNKNOWN).sum())
        rows.append(
            {
                "episode": episode.id,
                "tracks": len(episode.footage.tracks),
                "mentions": len(episode.script.mentions),
                "faces": int(mine.sum()),
                "unknowns": int(mine.sum()) - wanted,
                "accuracy": share(right[mine]),
                **_link_figures((right & is_named)[mine].sum(), is_named[mine].sum(), wanted),
            }
        )
    return rows


def bag_quality(show: Show, true_name: dict[int, str]) -> Rows:
    """Table 3 of Haurilet et al. Only tracks with a true name count, and only bags that hold one."""
    index = {name: i for i, name in enumerate(show.names)}
    has_truth, owner = np.zeros(show.track_count, dtype=bool), np.full(show.track_count, -1)
    has_truth[list(true_name)], owner[list(true_name)] = True, [index.get(name, -1) for name in true_name.values()]
    rows = []
    for bagging in BAGGINGS:
        bags = [bag for bag in mention_bags(show, bagging) if has_truth[bag.rows].any()]
        for label, is_positive in (("positive", True), ("negative", False)):
            hits = [owner[b.rows[has_truth[b.rows]]] == b.name for b in bags if b.is_positive == is_positive]
            if hits:
                rows.append(
                    {
                        "bagging": bagging,
                        "label": label,
                        "bags": len(hits),
                        "correct": share(np.array([hit.any() == is_positive for hit in hits])),
                        "tracks": sum(map(len, hits)),
                        "density": share(np.concatenate(hits)),
                    }
                )
    return rows
