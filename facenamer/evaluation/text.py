"""How well a run reads the subtitles: who is mentioned how, and who speaks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facenamer.episode import Show
from facenamer.evaluation.metrics import share
from facenamer.evaluation.result import Evaluation
from facenamer.evaluation.truth import names_in, without_walk_ons
from facenamer.footage import Ints
from facenamer.run import Run
from facenamer.script import Mention, Reference
from facenamer.support.tables import Table

SAME_CUE_S = 0.05
NOT_THE_CHARACTER = 0


@dataclass(frozen=True)
class TrueMention:
    episode: int
    start_s: float  # of its cue
    name: str
    reference: int  # a Reference, or NOT_THE_CHARACTER
    found: Mention | None  # the show's first mention of that name in that cue that no earlier row took


def true_mentions(table: Table, episodes: Ints, show: Show) -> Iterator[TrueMention]:
    references = table.integers("reference")
    if (bad := ~np.isin(references, [NOT_THE_CHARACTER, *Reference])).any():
        raise table.error(int(bad.argmax()), "reference", "not 0, 1, 2 or 3")
    unused = defaultdict(list)
    for index, episode in enumerate(show.episodes):
        for mention in episode.script.mentions:
            unused[index, mention.name].append(mention)
    columns = (episodes.tolist(), table.numbers("start_s").tolist(), names_in(table, "name", show), references.tolist())
    for index, start_s, name, reference in zip(*columns, strict=True):
        lines, pool = show.episodes[index].script.lines, unused[index, name]
        found = next((mention for mention in pool if abs(lines[mention.line].start_s - start_s) < SAME_CUE_S), None)
        if found:
            pool.remove(found)
        yield TrueMention(index, start_s, name, reference, found)


def score_mentions(run: Run, table: Table, episodes: Ints) -> Evaluation:
    """Table 2 of Haurilet et al."""
    truth = list(true_mentions(table, episodes, run.show))
    true = np.array([each.reference for each in truth])
    given = np.array([each.found.reference if each.found else NOT_THE_CHARACTER for each in truth])
    right = true == given
    made = sum(len(run.show.episodes[index].script.mentions) for index in np.unique(episodes))
    figures = {
        "mention_accuracy": share(right),
        **{f"reference_{kind.value}": share(right[true == kind]) for kind in Reference},
        "unlabelled": made - int((given != NOT_THE_CHARACTER).sum()),
    }
    kinds = {kind.name.lower(): kind.value for kind in Reference} | {"not_the_character": NOT_THE_CHARACTER}
    rows = [
        {"reference": name, "mentions": int((true == kind).sum()), "accuracy": share(right[true == kind])}
        for name, kind in kinds.items()
        if (true == kind).any()
    ]
    return Evaluation(figures, {"references": rows})


def score_speakers(run: Run, table: Table, episodes: Ints) -> Evaluation:
    """A true line is compared with the line, among those at its time, that shares most of its words."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower().replace("'", "")))

    true = names_in(table, "speaker", run.show)
    start_s, end_s, texts = table.numbers("start_s"), table.numbers("end_s"), table.texts("text")
    right = np.zeros(len(table), dtype=bool)
    for index in np.unique(episodes):
        lines, speakers = run.show.episodes[index].script.lines, without_walk_ons(run.speakers(index), true, run)
        times = np.array([(line.start_s, line.end_s) for line in lines]).reshape(-1, 2).round(3)
        spoken = [words(line.text) for line in lines]
        for row in np.flatnonzero(episodes == index):
            near = np.flatnonzero((times[:, 0] < end_s[row]) & (times[:, 1] > start_s[row]))
            fit = {line: (len(spoken[line] & words(texts[row])), -len(spoken[line])) for line in near}
            right[row] = bool(fit) and speakers[max(fit, key=fit.__getitem__)] == true[row]
    return Evaluation({"speaker_accuracy": share(right)})
