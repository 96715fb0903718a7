import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import av
import pytest

import facenamer
from facenamer.review.live import LiveRun
from facenamer.review.server import ReviewServer, listen
from tests.synthetic import write_show

QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PROGRAMS = {"chromium": ["chromium", "google-chrome"], "firefox": ["firefox", "firefox-esr"]}
LAUNCH_OPTIONS = {
    "chromium": {"args": QUIET_BROWSER},
    "firefox": {"channel": "moz-firefox"},  # Mozilla's own build, over WebDriver BiDi
}
FILM_EXCERPT_S = 45


@pytest.fixture(autouse=True)
def own_review_key(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    """A finished run of a made-up show. Tests that change it take `folder`."""
    home = tmp_path_factory.mktemp("made-up")
    show, _ = write_show(home, scenes=6)
    return facenamer.name(show, output=home / "run", device="cpu")


@pytest.fixture
def folder(made_up, tmp_path):
    return shutil.copytree(made_up.folder, tmp_path / "run")


@pytest.fixture(scope="session")
def film(shared, tmp_path_factory):
    """A finished run of the film's opening."""
    whole = shared / "data/film/tears_of_steel"
    home = tmp_path_factory.mktemp("film")
    excerpt = home / "input" / "tears_of_steel.mp4"
    shutil.copytree(whole, excerpt.parent, ignore=shutil.ignore_patterns("*.mp4"), copy_function=shutil.copyfile)
    with av.open(whole / excerpt.name) as source, av.open(excerpt, "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts * packet.time_base > FILM_EXCERPT_S:
                break
            packet.stream = stream
            copy.mux(packet)
    return facenamer.name(excerpt, output=home / "run", embedder="dlib", transcripts="ignore", device="cpu")


@contextmanager
def serving(folder, port=0):
    with listen(port) as socket, LiveRun(folder) as live:
        server = ReviewServer(live)
        thread = threading.Thread(target=server.run, args=[[socket]])
        server.port = socket.getsockname()[1]
        server.url = server.address(socket)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@pytest.fixture
def serve():
    """Start the review of a run's folder in this process, until the test ends."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(serving(folder))


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    """Each browser that is installed. The variables CHROMIUM and FIREFOX may name their programs."""
    kind = request.param
    program = os.environ.get(kind.upper()) or next(filter(None, map(shutil.which, PROGRAMS[kind])), None)
    if not program:
        pytest.skip(f"needs {kind}")
    driver = pytest.importorskip("playwright.sync_api")
    with driver.sync_playwright() as playwright:
        browser = getattr(playwright, kind).launch(executable_path=program, **LAUNCH_OPTIONS[kind])
        try:
            browser.new_context().close()
        except driver.Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(f"this Playwright is too new for this {kind}: {error.message.splitlines()[0]}")
        yield browser


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, an alert, or a request that leaves the machine."""
    page = browser.new_page(viewport={"width": 1366, "height": 650})
    faults = []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:", "data:")) or faults.append(sent))
    yield page
    page.close()
    assert not faults
