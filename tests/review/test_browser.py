"""The pages, driven in headless Chromium."""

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
from tests.review.videos import filmed, seconds_shown

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

AWKWARD = ["<script>", "=1+1", "../x", "Zoë O'Brien, Jr.", "</script><img src=x onerror=alert(1)>", "$data & #1 100%"]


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
    page.keyboard.press("x")
    expect(page.locator(".toast")).to_contain_text("Not saved")

    facenamer.name(show, output=folder, device="cpu", **keys)
    with (folder / "tracks.csv").open(encoding="utf-8") as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert {names[row] for row in rows} == {"Zoë O'Brien, Jr."}
    page.goto((folder / "report.html").as_uri())
    assert "Zoë O'Brien, Jr." in names_on_cards(page)


def test_a_name_outlives_a_reload_a_kill_and_a_rerun(page, made_up, folder):
    name_reload_kill_rerun(page, made_up.settings.input, folder)


def test_a_name_outlives_them_on_the_film(page, film, tmp_path):
    folder = shutil.copytree(film.folder, tmp_path / "run")
    name_reload_kill_rerun(page, film.settings.input, folder, embedder="dlib", transcripts="ignore")
    page.wait_for_function("() => document.querySelector('#characters .strip img').naturalWidth > 0")


def test_awkward_names_stay_text_in_both_pages(page, serve, made_up, folder):
    verdicts = {row: Verdict(name) for row, name in enumerate(AWKWARD[1:])}
    save(folder / "corrections.csv", made_up.show, verdicts)
    page.goto(serve(folder).address)
    type_name(page, "a", AWKWARD[0])
    saved(page, 2)
    report = write_report(name_again(replace(made_up, folder=folder)))
    for address in (page.url, report.as_uri()):
        page.goto(address)
        for name in AWKWARD:
            page.locator("#characters h3").get_by_text(name, exact=True).click()
            expect(page.locator(".person .who h2")).to_have_text(name)
            page.go_back()
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_every_action_by_keyboard(page, serve, folder):
    server = serve(folder)
    page.goto(server.address)
    press, run = page.keyboard.press, lambda: server.live.snapshot.run
    before = run().name

    press("ArrowRight")
    press("Enter")
    expect(page.locator(".tile").first).to_be_visible()
    name, rows = page.evaluate("[shownPerson().name, shownPerson().rows]")
    for key in ("ArrowRight", "Space", "Shift+ArrowRight", "s"):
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


@pytest.mark.parametrize(
    ("file", "codec", "mode"),
    [("a.webm", "libvpx-vp9", "video"), ("a.ts", "libx264", "frames"), ("a.mp4", "libx265", None)],
)
def test_clicking_an_appearance_shows_that_moment_with_its_box(page, serve, made_up, folder, file, codec, mode):
    page.goto(serve(filmed(replace(made_up, folder=folder), folder.parent / file, codec=codec)).address)
    middle_s = (made_up.show.column("start_s") + made_up.show.column("end_s")) / 2
    row = int((middle_s > 5).argmax())
    page.goto(f"{page.url}#track={row}")
    page.locator(f".tile[data-row='{row}']").click()
    page.wait_for_function(
        """row => player.boxes.some(box => box.row === row) && !stage.matches('.waiting')
            && (player.mode === 'frames' ? lastFrame : video.readyState > 1 && !video.seeking)""",
        arg=row,
    )
    grey = page.evaluate(
        """() => {
            const pen = el('canvas').getContext('2d');
            pen.drawImage(player.mode === 'video' ? video : overlay, 0, 0);
            return pen.getImageData(20, 20, 1, 1).data[1];
        }"""
    )
    assert seconds_shown(grey) == int(middle_s[row])
    assert mode in (None, page.evaluate("player.mode"))  # whether HEVC plays depends on the machine
    page.keyboard.press("k")
    page.wait_for_function("seconds => player.seconds > seconds + 0.3", arg=float(middle_s[row]))
