"""The pages, driven in headless browsers."""

import csv
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

import facenamer
from facenamer.labels.corrections.verdicts import Verdict
from facenamer.pipeline import name_again
from facenamer.report import write_report
from tests.review.helpers import save

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

AWKWARD = ["<script>", "=1+1", "../x", "Zoë O'Brien, Jr.", "</script><img src=x onerror=alert(1)>", "$data & #1 100%"]

in_one_browser = pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # for slow tests of the server


@contextmanager
def review_process(folder):
    """The real command, which is killed without warning when the block ends."""
    command = [sys.executable, "-c", "from facenamer.cli.main import main; main()", "review", folder, "port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def names_on_cards(page):
    return page.locator("#characters h3").all_inner_texts()


def type_name(page, key, name):
    page.keyboard.press(key)
    page.locator("dialog input").fill(name)
    page.keyboard.press("Enter")


def saved(page, changes):
    expect(page.locator(".status")).to_have_text(re.compile(f"^{changes} changes? saved"))


def name_reload_kill_rerun(page, show, folder, **keys):
    with review_process(folder) as address:
        page.goto(address)
        page.locator(".card").last.click()
        expect(page.locator(".tile").first).to_be_visible()
        rows = page.locator(".tile").evaluate_all("tiles => tiles.map(tile => Number(tile.dataset.row))")
        type_name(page, "n", "Zoë O'Brien, Jr.")
        expect(page.locator(".person .who h2")).to_have_text("Zoë O'Brien, Jr.")
        page.reload()
        expect(page.locator(".person .who h2")).to_have_text("Zoë O'Brien, Jr.")
    expect(page.locator(".status")).to_contain_text("The server has stopped")
    type_name(page, "n", "Too late")
    expect(page.locator(".message")).to_contain_text("Not saved")

    facenamer.name(show, output=folder, device="cpu", **keys)
    with (folder / "tracks.csv").open(encoding="utf-8") as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert {names[row] for row in rows} == {"Zoë O'Brien, Jr."}
    page.goto((folder / "report.html").as_uri())
    assert "Zoë O'Brien, Jr." in names_on_cards(page)


@in_one_browser
def test_a_name_outlives_a_reload_a_kill_and_a_rerun(page, made_up, folder):
    name_reload_kill_rerun(page, made_up.settings.input, folder)


@in_one_browser
def test_a_name_outlives_them_on_the_film(page, film, tmp_path):
    folder = shutil.copytree(film.folder, tmp_path / "run")
    name_reload_kill_rerun(page, film.settings.input, folder, embedder="dlib", transcripts="ignore")
    page.wait_for_function("() => document.querySelector('#characters .strip img').naturalWidth > 0")


def test_awkward_names_stay_text_in_both_pages(page, serve, made_up, folder):
    verdicts = {row: Verdict(name) for row, name in enumerate(AWKWARD[1:])}
    save(folder / "corrections.csv", made_up.show, verdicts)
    page.goto(serve(folder).url)
    type_name(page, "a", AWKWARD[0])
    saved(page, 2)
    report = write_report(name_again(replace(made_up, folder=folder)))
    for address in (page.url, report.as_uri()):
        page.goto(address)
        for name in AWKWARD:
            page.locator("#characters h3").get_by_text(name, exact=True).click()
            expect(page.locator(".person .who h2")).to_have_text(name)
            page.evaluate("history.back()")
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_every_action_by_keyboard(page, serve, folder):
    server = serve(folder)
    page.goto(server.url)
    press, run = page.keyboard.press, lambda: server.live.snapshot.run
    before = run().name

    press("ArrowRight")
    press("Enter")
    expect(page.locator(".tile").first).to_be_visible()
    name, rows = page.evaluate("[shownPerson().name, shownPerson().rows]")
    for key in ("ArrowRight", "t", "Shift+ArrowRight", "s"):
        press(key)
    saved(page, 1)
    assert [run().name[row] for row in rows[:3]] == ["unknown", "unknown", name]

    other = next(each for each in before if each not in (name, "unknown"))
    type_name(page, "m", other[:3])
    saved(page, 2)
    assert run().name[rows[2]] == other
    press("x")
    saved(page, 3)
    page.locator(".person .who h2").click()
    assert not run().is_face[rows[3]]

    type_name(page, "n", "Renamed")
    saved(page, 4)
    expect(page.locator(".person .who h2")).to_have_text("Renamed")

    assert run().hints.renames == {name: "Renamed"}

    page.evaluate("show(0, 0)")
    press("2")  # the picture does not show the question's face, so this only brings it back
    asked = page.evaluate("question")
    press("2")
    saved(page, 5)
    assert run().hints.labels[asked["row"]] == asked["options"][1]["name"]
    page.wait_for_function("row => question && question.row !== row", arg=asked["row"])

    assert name not in [option["name"] for option in asked["options"]]

    for left in (4, 3, 2, 1):
        press("z")
        saved(page, left)
        assert left < 4 or page.evaluate("question.row") == asked["row"]
    press("z")
    expect(page.locator(".status")).to_have_text("No changes yet")
    assert run().name == before


def test_stray_keys_change_nothing(page, serve, folder):
    server = serve(folder)
    page.goto(f"{server.url}#name=Alba")
    page.locator(".tile").first.click()
    type_name(page, "m", "Boris")
    saved(page, 1)
    expect(page.locator(".message")).to_contain_text("1 track → Boris")
    page.goto(f"{server.url}#name=Boris")
    expect(page.locator(".person h2").first).to_have_text("Boris")
    for key in ("n", "m", "Backspace", "x"):
        page.keyboard.press(key)
        expect(page.locator("dialog[open]")).to_be_visible()
        page.keyboard.press("Enter")
        if page.locator("dialog[open]").count():
            page.keyboard.press("Escape")
    assert len(server.live.snapshot.changes) == 1
    type_name(page, "n", "Bóris")
    expect(page.locator(".message")).to_have_text("Boris is now BórisUndo")
    page.keyboard.press("Delete")
    page.locator("dialog").get_by_text("Forget", exact=True).click()
    expect(page.locator(".message")).to_have_text("1 track → AlbaUndo")


def test_a_speaker_is_corrected_while_the_line_plays(page, serve, made_up, folder):
    server = serve(folder)
    page.goto(server.url)
    line = made_up.show.episodes[1].script.lines[3]
    page.evaluate("seconds => show(1, seconds)", line.start_s + 1)
    expect(page.locator(".subtitle")).to_contain_text(line.text)
    page.keyboard.press("e")
    assert page.evaluate("player.playing && player.seconds < player.stopAt")
    page.locator("dialog input").fill("Narrator")
    page.keyboard.press("Enter")
    expect(page.locator(".line[aria-current=true] .speaker")).to_have_text("Narrator ✓")
    assert server.live.snapshot.run.speakers(1)[3] == "Narrator"
