import base64
import http.client
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facenamer.cli.main import run as command
from facenamer.review.server import listen
from tests.review.videos import filmed, seconds_shown


def request(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(server.address.removeprefix("http://"))
    headers = {key.replace("_", "-"): value for key, value in {"Content_Type": "application/json", **headers}.items()}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, content


def naming(server, **more):
    return {"layout": server.live.snapshot.layout, "action": "name", "rows": [0], "name": "One", **more}


def test_listens_on_loopback_only():
    with listen(0) as socket:
        assert socket.getsockname()[0] == "127.0.0.1"


def test_other_sites_are_refused(serve, folder):
    server = serve(folder)
    for headers in [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ]:
        assert request(server, "/api/state", **headers)[0] == 403
        assert request(server, "/api/changes", naming(server), **headers)[0] == 403
    assert request(server, "/api/changes", naming(server), Content_Type="text/plain")[0] == 403
    assert not (folder / "corrections.csv").exists()
    assert request(server, "/", Host="localhost:9000", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200
    assert request(server, "/api/changes", naming(server), Origin=server.address)[0] == 200


def test_bad_requests_get_a_reason_and_change_nothing(serve, folder):
    server = serve(folder)
    for path in [
        "/tracks.csv",
        "/../run/tracks.csv",
        "/api/episodes/9/video",
        "/api/episodes/0/video",
        "/api/thumbnails/0",
    ]:
        assert request(server, path)[0] == 404
    assert request(server, "/api/episodes/0/faces?start=nan&seconds=1")[0] == 400
    for more in [
        {"rows": [-1]},
        {"rows": [10**6]},
        {"rows": []},
        {"name": " "},
        {"name": "x" * 101},
        {"action": "merge"},
    ]:
        status, reason = request(server, "/api/changes", naming(server, **more))
        assert (status, len(reason) > 10) == (400, True)
    assert request(server, "/api/changes", naming(server, layout="old"))[0] == 409
    assert not (folder / "corrections.csv").exists()


@pytest.mark.parametrize(
    ("file", "start_s", "mode"),
    [("a.mp4", 0, "video"), ("a.mkv", 0, "video"), ("a.ts", 0, "frames"), ("a.mkv", 7, "frames")],
)
def test_frames_keep_true_time_whether_or_not_a_browser_would(serve, made_up, folder, file, start_s, mode):
    server = serve(filmed(replace(made_up, folder=folder), folder.parent / file, start_s))
    assert json.loads(request(server, "/api/episodes/0")[1])["mode"] == mode
    assert request(server, "/api/episodes/0/video", Range="bytes=0-9")[0] == (206 if mode == "video" else 404)
    frames = json.loads(request(server, "/api/episodes/0/frames?start=4&seconds=2")[1])["frames"]
    shown = [seconds_shown(np.mean(Image.open(io.BytesIO(base64.b64decode(frame["jpeg"]))))) for frame in frames]
    assert shown == [4] * 8 + [5] * 8
    (folder.parent / file).unlink()
    assert file in json.loads(request(server, "/api/episodes/0")[1])["note"]


def test_mistakes_on_the_command_line_get_one_line(folder, tmp_path, capsys):
    with listen(0) as taken:
        for arguments, cause in [
            ([tmp_path], "not a finished run"),
            ([folder, "port=high"], "should be a number"),
            ([folder, f"port={taken.getsockname()[1]}"], "cannot be used"),
            ([folder, "host=0.0.0.0"], "unknown key host"),
        ]:
            assert command(["review", *map(str, arguments)]) == 1
            assert cause in capsys.readouterr().err
