"""Guards on real tracks and text. The shipped weights have seen these shows, so these are not fair figures."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from facenamer.naming.model import pick_exemplars


@pytest.mark.parametrize(
    ("show", "transcripts", "floor"),
    [("bbt", "ignore", 0.98), ("bbt", "use", 0.98), ("buffy", "ignore", 0.93), ("buffy", "use", 0.97)],
)
def test_accuracy_and_groups(kit, show, transcripts, floor):
    made = kit[show, transcripts]
    given = made.given()
    assert np.mean(np.where(np.isin(given, kit[show, "ignore"].show.names), given, "unknown") == made.name) >= floor
    assert normalized_mutual_info_score(made.person, made.naming().group) >= 0.95


@pytest.mark.parametrize(("transcripts", "precision", "recall"), [("ignore", 0.9, 0.5), ("use", 0.95, 0.88)])
def test_a_large_cast(kit, transcripts, precision, recall):
    made = kit["got", transcripts]
    given = made.given()
    right = (given == made.name)[np.isin(given, kit["got", "ignore"].show.names[:-1])]
    assert right.mean() >= precision
    assert right.sum() / (made.name != "unknown").sum() >= recall


def test_less_evidence_gives_more_unknown_and_not_more_mistakes(kit):
    recalls = []
    for alone in map(kit["bbt", "ignore"].episodes, range(6)):
        right = (alone.given() == alone.name)[alone.given() != "unknown"]
        assert right.mean() >= 0.88
        recalls.append(right.sum() / (alone.name != "unknown").sum())
    assert np.mean(recalls) >= 0.7


def test_models_of_three_episodes_name_the_leads_of_the_next_three(kit):
    early, late = kit["bbt", "ignore"].episodes(0, 1, 2), kit["bbt", "ignore"].episodes(3, 4, 5).silent()
    right = late.given(exemplars=pick_exemplars(early.show, early.naming())) == late.name
    assert right[np.isin(late.name, ["Leonard", "Sheldon", "Penny", "Howard", "Raj"])].mean() >= 0.95


def test_tags_of_unseen_speakers_do_not_name_the_listener(kit):
    made = kit["buffy", "use"]
    names = {episode.id: made.name[made.show.rows(index)] for index, episode in enumerate(made.show.episodes)}

    def for_the_deaf(episode):
        tracks, lines = episode.footage.tracks, []
        for line in episode.script.lines:
            seen = (names[episode.id] == line.speaker) & (tracks.start_s < line.end_s) & (tracks.end_s > line.start_s)
            lines.append(replace(line, speaker="" if seen.any() else line.speaker, off_screen=False))
        return replace(episode, script=replace(episode.script, lines=tuple(lines), directions=()))

    given = made.each(for_the_deaf).given()
    assert np.mean((given == made.name)[(given != "unknown") & (made.name != "unknown")]) >= 0.95
