import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest

import facenamer
from facenamer.review.live import LiveRun
from facenamer.review.server import ReviewServer, listen
from tests.synthetic import write_show

QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    """A finished run of a made-up show. Tests that change it take `folder`."""
    home = tmp_path_factory.mktemp("made-up")
    show, _ = write_show(home, scenes=6)
    return facenamer.name(show, output=home / "run", device="cpu")


@pytest.fixture
def folder(made_up, tmp_path):
    return shutil.copytree(made_up.folder, tmp_path / "run")


@contextmanager
def serving(folder):
    with listen(0) as socket, LiveRun(folder) as live:
        server = ReviewServer(live)
        thread = threading.Thread(target=server.run, args=[[socket]])
        server.address = f"http://127.0.0.1:{socket.getsockname()[1]}"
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


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not program:
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, an alert, or a request that leaves the machine."""
    page, faults = browser.new_page(viewport={"width": 1360, "height": 860}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:", "data:")) or faults.append(sent))
    yield page
    page.close()
    assert not faults
