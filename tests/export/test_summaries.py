"""Stats, scenes and the network, against counts made from a run's CSV files; and the same tables in Python."""

import csv
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

import facenamer
from facenamer.cli import main
from facenamer.cli.summary import print_summary
from facenamer.errors import InputError
from facenamer.export import export_run
from facenamer.export.notebook import Results
from facenamer.script import Line, Mention, Reference, Script
from tests.export.videos import with_episode
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    home = tmp_path_factory.mktemp("season")
    return facenamer.name(write_show(home)[0], output=home / "run")


def milliseconds_covered(rows):
    spans = (rows[["start_s", "end_s"]] * 1000).round().astype(int).to_numpy()
    return len({moment for start, end in spans for moment in range(start, end)})


def tracks_with_scenes(run):
    tracks = pd.read_csv(run.folder / "tracks.csv")
    shots = {id: pd.read_csv(run.settings.input / f"{id}.shots.csv") for id in tracks.episode.unique()}
    middles = zip(tracks.episode, (tracks.start_s + tracks.end_s) / 2, strict=True)
    return tracks.assign(scene=[shots[id].scene[shots[id].start_s <= time_s].nunique() for id, time_s in middles])


def test_stats_agree_with_tracks_csv_and_lines_csv(season):
    stats = pd.read_csv(export_run(season, "stats")[0])
    tracks = tracks_with_scenes(season)
    lines = pd.read_csv(season.folder / "lines.csv")
    assert ",".join(stats.columns) == "episode,name,screen_s,speaking_s,lines,words,scenes,first_s"
    assert len(stats) == len(tracks.groupby(["episode", "name"])) > 8
    for row in stats.itertuples():
        seen = tracks[(tracks.episode == row.episode) & (tracks.name == row.name)]
        said = lines[(lines.episode == row.episode) & (lines.speaker.fillna("unknown") == row.name)]
        assert row.screen_s == pytest.approx(milliseconds_covered(seen) / 1000, abs=0.02)
        assert row.speaking_s == pytest.approx(milliseconds_covered(said) / 1000, abs=0.02)
        assert (row.lines, row.words) == (len(said), len(" ".join(said.text).split()))
        assert (row.scenes, row.first_s) == (seen.scene.nunique(), seen.start_s.min())


def test_scenes_and_shared_scenes_agree_with_tracks_csv(season):
    named = tracks_with_scenes(season).query("name != 'unknown'")
    people = named.groupby(["episode", "scene"]).name.agg(set)
    scenes = pd.read_csv(export_run(season, "scenes")[0], index_col=["episode", "scene"])
    assert scenes.people.map(lambda names: set(names.split("; "))).to_dict() == people.to_dict()
    assert set(scenes.lines) == {8}
    shared = Counter((one, other) for names in people for one in names for other in names - {one})
    edges = pd.read_csv(export_run(season, "network")[0], index_col=["source", "target"])
    assert edges.scenes.to_dict() == shared
    # Each scene is two people who take turns.
    assert edges.lines.sum() == len(season.table("lines"))
    assert (edges.lines == edges.lines.swaplevel().reindex(edges.index)).all()


def test_a_line_goes_to_whom_it_names_or_else_to_who_answers_in_its_scene(run):
    import networkx

    first, second, third, fourth = run.show.names[:4]
    turns = [(0.1, first), (0.2, first), (0.3, second), (0.4, third), (1.5, fourth), (1.6, "")]
    lines = tuple(Line(time_s, time_s + 0.1, "Hm", speaker) for time_s, speaker in turns)
    mentions = (Mention(0, fourth, Reference.ADDRESSEE), Mention(1, third, Reference.THIRD_PERSON))
    graph = networkx.read_gexf(export_run(with_episode(run, script=Script(lines, mentions)), "network")[1])
    said = {(one, other): (edge["lines"], edge["addresses"]) for one, other, edge in graph.edges(data=True)}
    assert {pair: counts for pair, counts in said.items() if any(counts)} == {
        (first, fourth): (1, 1),
        (first, second): (1, 0),
        (second, third): (1, 0),
        (third, second): (1, 0),
    }
    assert set(graph) == {first, second, third, fourth}
    assert (graph.nodes[first]["screen_s"], graph.edges[first, second]["scenes"]) == (1.0, 1)


def test_two_faces_of_one_person_count_once_and_non_faces_not_at_all(run, capsys):
    stats = {row["name"]: row for row in csv.DictReader(export_run(run, "stats")[0].read_text().splitlines())}
    assert [float(stats[name]["screen_s"]) for name in ("<script>", "'=1+1", "unknown")] == [1.0, 0.8, 0.2]
    tracks = run.show.episodes[0].footage.tracks
    slower = replace(tracks, start_s=100 * tracks.start_s, end_s=100 * tracks.end_s)
    print_summary(with_episode(run, footage=replace(run.show.episodes[0].footage, tracks=slower)))
    assert capsys.readouterr().out.splitlines()[1].split()[:3] == ["<script>", "0:01:40", "2"]


def test_the_stats_command_adds_up_the_season(season, capsys):
    assert main.run(["stats", str(season.folder)]) == 0
    rows = [row.split() for row in capsys.readouterr().out.splitlines()]
    alba = season.table("stats").query("name == 'Alba'")
    [total] = [row for row in rows if row[:2] == ["(all)", "Alba"]]
    assert (float(total[2]), int(total[4])) == (pytest.approx(alba.screen_s.sum(), abs=0.06), alba.lines.sum())


def test_frames_hold_what_the_files_hold(season):
    for name in ("tracks", "faces", "lines", "mentions"):
        written = pd.read_csv(season.folder / f"{name}.csv", keep_default_na=False)
        pd.testing.assert_frame_equal(facenamer.open_run(season.folder).table(name), written, check_dtype=False)
    with pytest.raises(InputError, match="choose from"):
        season.table("track")


def test_a_notebook_shows_faces_and_names_as_text(run):
    footage = run.show.episodes[0].footage
    tracks = replace(footage.tracks, thumbnail=(b"jpeg",) * len(footage.tracks))
    results = Results.of(with_episode(run, footage=replace(footage, tracks=tracks)))
    page = results._repr_html_()
    assert page.count("<img") == 6
    assert "&lt;script&gt;" in page and "<script" not in page
    assert results.faces("<script>", "../x", count=1)._repr_html_().count("<img") == 2


def test_the_summary_repeats_the_jobs_notes(run, capsys):
    print_summary(replace(run, notices=("a.srt: out of step\x1b", "b.mkv: cut"), problems={"b": "b.mkv: cut"}))
    printed = capsys.readouterr().out
    assert "Notes:\n  a.srt: out of step \n" in printed
    assert printed.count("b.mkv: cut") == 1
