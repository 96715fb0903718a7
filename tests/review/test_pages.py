"""What the review and the report show, and how the player behaves, on a season with video."""

import math
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import facenamer
from facenamer.episode import Hints, PhotoMatch
from facenamer.script import Character
from tests.review.conftest import serving
from tests.review.videos import GREYS, LOUD_SECOND, filmed, seconds_shown, write_video
from tests.synthetic import write_show

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

WINDOWS = [(420, 800), (800, 800), (1366, 650)]
VIDEOS = [("a.webm", "libvpx-vp9", None), ("b.ts", "libx264", "mp2"), ("c.mkv", "libvpx-vp9", "ac3")]
FACELESS = "Captain Bartholomew Featherstonehaugh"
# Those elements that reach out of the window, are cut off, or lie under another.
NOT_PLAIN_TO_SEE = """(elements, scroll) => elements.filter((element) => {
    if (scroll) element.scrollIntoView({ block: "nearest" });
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isWhole = left >= 0 && right <= innerWidth && element.scrollWidth <= element.clientWidth + 1;
    return !isWhole || !element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}).map((element) => element.outerHTML)"""
CAN_PLAY_SOUND = """new Promise((answer) => {
    new AudioContext().resume().then(() => answer(true));
    setTimeout(answer, 2000);
})"""


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """Three episodes with long names. Dmitri is only guessed at, and one of the cast has no face."""
    home = tmp_path_factory.mktemp("season")
    run = facenamer.name(write_show(home, episodes=3, scenes=3)[0], output=home / "run", device="cpu")
    episodes = [replace(each, id=f"Season 1/The Harbour - {each.id.upper()} - A Title") for each in run.show.episodes]
    show = replace(run.show, episodes=tuple(episodes), cast=(*run.show.cast, Character(FACELESS)))
    probability = np.insert(run.naming.probability, -1, 0, axis=1)
    probability[np.array(run.name) == "Dmitri"] = [0, 0, 0, 0.4, 0.1, 0.5]
    reasons = {name: [replace(each, kind="addressed") for each in lines] for name, lines in run.naming.reasons.items()}
    naming = replace(run.naming, names=show.names, probability=probability, reasons=reasons)
    photo = PhotoMatch("cast/Alba/hidden.jpg", "Alba", run.name.index("Boris"))
    run = replace(run, show=show, naming=naming, hints=Hints(photos=(photo,)))
    videos = [
        write_video(home / file, math.ceil(episode.footage.source.duration_s), codec=codec, sound=sound)
        for episode, (file, codec, sound) in zip(episodes, VIDEOS, strict=True)
    ]
    filmed(run, *videos)
    return run


@pytest.fixture(scope="module")
def review(season, tmp_path_factory):
    """The address of a review in which nothing is changed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        with serving(season.folder) as server:
            yield server.url


@pytest.fixture
def report(season):
    return (season.folder / "report.html").as_uri()


def all_plain_to_see(page, selector, scroll=True):
    assert all(page.locator(part).count() for part in selector.split(", "))
    assert page.locator(selector).evaluate_all(NOT_PLAIN_TO_SEE, scroll) == []


def type_time(page, text, episode=0):
    field = page.locator(f"#timeline [data-episode='{episode}'] .time")
    field.fill(text)
    field.press("Enter")


def picture_has_come(page):
    page.wait_for_function(
        """() => !stage.matches('.waiting') && !pendingDraw
            && (player.mode === 'frames' ? player.frame : video.readyState > 1 && !video.seeking)"""
    )


def second_in_picture(page):
    picture_has_come(page)
    grey = page.evaluate(
        """() => {
            const pen = el('canvas').getContext('2d');
            pen.drawImage(player.mode === 'video' ? video : player.frame.image, 0, 0);
            return pen.getImageData(20, 20, 1, 1).data[1];
        }"""
    )
    return seconds_shown(grey)


@pytest.mark.parametrize(("width", "height"), WINDOWS)
def test_nothing_is_hidden_or_cut_off(page, review, report, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(review)
    page.evaluate("say('1 track → Alba; 13 others followed', {canUndo: true})")
    all_plain_to_see(page, ".message button, .answer .grow, .answers + .tools button", scroll=False)
    page.locator("#timeline canvas").last.click()
    all_plain_to_see(page, ".stage, .status, nav a", scroll=False)
    page.locator("#characters .card").first.click()
    page.locator(".tile").last.click()
    all_plain_to_see(page, ".stage, .status", scroll=False)
    for address in (review, report):
        page.goto(f"{address}#timeline")
        expect(page.locator("#timeline .ticks span").first).to_be_visible()
        all_plain_to_see(page, "nav a, #timeline [data-episode='0'] .ticks span, .episodes span, th[scope=col] a")
        all_plain_to_see(page, "nav, #timeline h3")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.goto(f"{address}#name=Alba")
        page.get_by_text("Least sure first").click()
        assert page.locator(".tile .caption").first.inner_text().startswith("1x0")
        all_plain_to_see(page, ".person .heading h2, .choice button, .tile:first-child .caption span")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("which", ["review", "report"])
def test_a_typed_time_lists_who_is_on_screen_and_the_timeline_zooms(page, request, season, which):
    page.goto(request.getfixturevalue(which))
    tracks = season.show.episodes[1].footage.tracks
    names = np.array(season.name[season.show.rows(1)])
    for seconds in (12.5, 65.25):
        type_time(page, f"{seconds // 60:.0f}:{seconds % 60:05.2f}", episode=1)
        there = names[(tracks.start_s <= seconds) & (seconds <= tracks.end_s)]
        chips = page.locator("#timeline [data-episode='1'] .there .chip > :last-child")
        expect(chips).to_have_text([re.compile("Group" if name == "unknown" else name) for name in there])
    type_time(page, "soon", episode=1)
    assert page.evaluate("cursor") == {"episode": 1, "seconds": 65.25}

    panel = page.locator("#timeline [data-episode='1']")
    for _ in range(2):
        panel.get_by_label("Zoom in").click()
    stretch = page.evaluate("stretches.get(1)")
    assert stretch["from"] < 65.25 < stretch["from"] + stretch["span"] < stretch["from"] + 12
    width = panel.locator("canvas").bounding_box()["width"]
    for x in (40, 200):
        panel.locator("canvas").click(position={"x": x, "y": 33})
        clicked_s = stretch["from"] + stretch["span"] * x / width
        page.wait_for_function("seconds => Math.abs(cursor.seconds - seconds) < 0.1", arg=clicked_s)


def test_scenes_can_be_clicked(page, report, season):
    page.goto(report)
    shots = season.show.episodes[0].footage.shots
    canvas = page.locator("#timeline canvas").first
    canvas.click(position={"x": canvas.bounding_box()["width"] / 2, "y": 10})
    assert page.evaluate("cursor.seconds") == pytest.approx(shots.start_s[shots.scene == 1][0], abs=0.05)
    cell = page.locator("td.shared button").first
    cell.click()
    expect(page.locator(".scenes button.chip")).to_have_count(int(cell.inner_text()))
    page.locator(".scenes button.chip").last.click()
    there = page.locator(f"[data-episode='{page.evaluate('cursor.episode')}'] .there")
    expect(there).to_contain_text("on screen")


def test_guesses_reasons_photos_and_the_faceless_are_shown(page, review, report):
    for address in (report, review):
        page.goto(address)
        expect(page.locator("#unnamed .guess").first).to_have_text("Dmitri? 40%")
        expect(page.locator(".faceless .chip")).to_have_text(["Dmitri", FACELESS])
        expect(page.locator(".card .kind").first).to_have_text("Said to")
        expect(page.locator(".photo")).to_have_text(
            re.compile(r"cast/Alba/hidden.jpgMost like the face at 1x01.*Boris")
        )
        expect(page.locator("#season .label")).to_have_count(3)
    expect(page.locator(".answer .grow")).to_contain_text(["Dmitri", FACELESS])
    assert page.evaluate("tagOf(run.people[0].rows[0], true) === `${run.people[0].name}?`")
    page.locator("#unnamed .card").first.click()
    page.locator(".tile").first.click()
    page.keyboard.press("m")
    expect(page.locator(".option .grow").first).to_have_text("Dmitri")
    expect(page.locator(".option", has_text=FACELESS)).to_be_visible()


@pytest.mark.parametrize(("episode", "mode"), [(0, "video"), (1, "frames")])
def test_a_tile_opens_at_its_start_and_space_plays_it(page, review, season, episode, mode):
    start_s = season.show.column("start_s")
    row = int(((season.show.track_episode == episode) & (start_s > 5) & (abs(start_s % 1 - 0.5) < 0.4)).argmax())
    page.goto(f"{review}#track={row}")
    tile = page.locator(f".tile[data-row='{row}']")
    tile.click()
    page.wait_for_function("row => player.boxes.some(box => box.row === row)", arg=row)
    assert page.evaluate("player.seconds") == pytest.approx(start_s[row], abs=0.05)
    assert (second_in_picture(page), page.evaluate("player.mode")) == (int(start_s[row]) % GREYS, mode)
    page.keyboard.press("Space")
    page.wait_for_function("seconds => player.seconds > seconds + 0.3", arg=float(start_s[row]))
    expect(tile).to_have_attribute("aria-pressed", "true")

    page.evaluate("seek(1e6)")
    page.wait_for_function("() => !player.playing")
    page.keyboard.press("Space")
    page.wait_for_function("() => player.playing && player.seconds > 0.1 && player.seconds < 30")


@pytest.mark.parametrize("episode", [1, 2])
def test_sound_that_the_browser_lacks_comes_from_the_server(browser, page, review, episode):
    page.goto(review)
    if browser.browser_type.name == "firefox" and not page.evaluate(CAN_PLAY_SOUND):
        pytest.skip("Firefox needs a sound device")
    page.evaluate(f"show({episode}, {LOUD_SECOND - 1})")
    page.keyboard.press("Space")
    page.wait_for_function(
        """() => sound.sources.get(0)?.buffer.getChannelData(0).some((sample) => sample > 0.2)
            && Math.abs(sound.context.currentTime - sound.zero - player.seconds) < 0.2"""
    )
    page.keyboard.press("Space")
    page.wait_for_function("() => !sound.sources.size")


def test_the_position_outlives_a_reload_and_the_video_a_restart(page, season, tmp_path):
    folder = shutil.copytree(season.folder, tmp_path / "run")
    with serving(folder) as server:
        page.goto(server.url)
        type_time(page, "0:31.5", episode=2)
        page.reload()
        assert page.evaluate("[player.episode, player.seconds]") == [2, 31.5]
        picture_has_come(page)
    expect(page.locator(".status")).to_contain_text("The server has stopped")
    page.evaluate("video.src += '&more'")  # as when the browser asks for more of the file
    page.wait_for_function("() => player.mode === 'frames'")
    with serving(folder, server.port):
        expect(page.locator(".status")).to_have_text("No changes yet")
        page.wait_for_function("() => player.mode === 'video'")
        assert second_in_picture(page) == 31 % GREYS
        expect(page.locator(".note")).to_be_empty()
