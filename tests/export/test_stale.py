from dataclasses import replace

import facenamer
from facenamer.cli import main
from facenamer.episode import Hints
from facenamer.export import Options, export_run
from facenamer.export.stale import STALE_NOTE, mark_stale, recording
from tests.synthetic import write_csv, write_show


def listed(run):
    note = run.folder / STALE_NOTE
    return note.read_text().splitlines()[2:] if note.exists() else []


def test_a_changed_run_marks_its_exports_and_one_command_renews_them(tmp_path, capsys):
    show = write_show(tmp_path, episodes=1)[0]
    run = facenamer.name(show, output=tmp_path / "run")
    assert main.run(["export", str(run.folder), "format=stats,mot", "fps=25"]) == 0
    before = (run.folder / "exports/stats.csv").read_text()
    facenamer.name(show, output=run.folder)
    assert listed(run) == []

    write_csv(tmp_path / "labels.csv", "track,name", [(0, "Zed")])
    assert main.run(["name", str(show), f"output={run.folder}", f"labels={tmp_path / 'labels.csv'}"]) == 0
    assert "now stale" in capsys.readouterr().out
    assert listed(run) == ["s01e01.mot.names.csv", "s01e01.mot.txt", "stats.csv"]
    assert (run.folder / "exports/stats.csv").read_text() == before

    assert main.run(["export", str(run.folder)]) == 0
    assert listed(run) == []
    assert all("Zed" in (run.folder / "exports" / name).read_text() for name in ("stats.csv", "s01e01.mot.names.csv"))


def test_an_undo_or_a_deletion_takes_the_mark_away(run):
    corrected = replace(run, hints=Hints())
    [path] = export_run(run, "json")
    mark_stale(corrected)
    assert listed(run) == ["names.json"]
    mark_stale(run)
    assert listed(run) == []
    path.unlink()
    mark_stale(corrected)
    assert listed(run) == []


def test_a_correction_during_a_long_export_leaves_it_stale(run):
    (run.folder / "exports").mkdir(parents=True)
    with recording(run, "video", Options()) as written:
        mark_stale(replace(run, hints=Hints()))
        written.append(run.folder / "exports/long.mp4")
        written[0].touch()
    assert listed(run) == ["long.mp4"]


def test_exports_from_before_the_record_are_stale_until_they_are_made_again(run):
    (run.folder / "exports/faces/Thom").mkdir(parents=True)
    for file in ("names.json", "faces/Thom/1.jpg"):
        (run.folder / "exports" / file).touch()
    assert list(mark_stale(run)) == ["faces", "names.json"]
    export_run(run, "json")
    assert list(mark_stale(run)) == ["faces"]
