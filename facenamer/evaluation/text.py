"""How well a run reads the subtitles: who is mentioned how, and who speaks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facenamer.episode import Show
from facenamer.evaluation.metrics import mean_share, share
from facenamer.evaluation.result import Evaluation
from facenamer.evaluation.spelling import Spellings
from facenamer.evaluation.truth import names_in
from facenamer.footage import Bools, Ints
from facenamer.run import Run
from facenamer.script import UNKNOWN, Character, Line, Mention, Reference
from facenamer.support.tables import Table

SAME_CUE_S = 0.05
NOT_THE_CHARACTER = 0
NO_LINE = "(no line)"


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
        lines = show.episodes[index].script.lines
        pool = unused[index, name]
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


def score_speakers(run: Run, table: Table, episodes: Ints, listed: Sequence[Character] = ()) -> Evaluation:
    """Lines whose speaker a person corrected are left out."""
    true = names_in(table, "speaker", run.show)
    spellings = Spellings(run.show, true, listed)
    given = np.full(len(table), NO_LINE, dtype=object)
    is_told = np.zeros(len(table), bool)
    for index in np.unique(episodes):
        speakers = spellings.as_in_truth(run.speakers(index))
        for row, line in _same_lines(table, episodes == index, run.show.episodes[index].script.lines):
            given[row] = speakers[line]
            is_told[row] = (index, line) in run.hints.speakers
    true = true[~is_told]
    given = given[~is_told]
    right = given == true
    is_wanted = true != UNKNOWN
    figures = {
        "speaker_accuracy": share(right),
        "speaker_precision": share(right[(given != UNKNOWN) & (given != NO_LINE)]),
        "speaker_recall": mean_share(right[is_wanted], true[is_wanted]),
    }
    return Evaluation(figures)


def _same_lines(table: Table, is_asked: Bools, lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Rows of the table, each with the line, among those at its time, that shares most of its words."""
    true_start_s = table.numbers("start_s")
    true_end_s = table.numbers("end_s")
    true_texts = table.texts("text")
    start_s = np.round([line.start_s for line in lines], 3)
    end_s = np.round([line.end_s for line in lines], 3)
    spoken = [_words(line.text) for line in lines]
    for row in np.flatnonzero(is_asked).tolist():
        near = np.flatnonzero((start_s < true_end_s[row]) & (end_s > true_start_s[row])).tolist()
        true_words = _words(true_texts[row])
        fit = {line: (len(spoken[line] & true_words), -len(spoken[line])) for line in near}
        if fit:
            yield row, max(fit, key=fit.__getitem__)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower().replace("'", "")))
