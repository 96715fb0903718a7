import base64
import hashlib
import http.client
import io
import json
import re
import shutil
import stat
import wave
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facenamer.cli.main import run as command
from facenamer.review.guard import token_for
from facenamer.review.server import listen
from tests.review.videos import LOUD_SECOND, filmed, seconds_shown, write_video


def request(server, path, body=None, token=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    path += f"{'&' if '?' in path else '?'}token={server.token if token is None else token}"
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
    assert request(server, "/api/changes", naming(server), Origin=f"http://127.0.0.1:{server.port}")[0] == 200


def test_every_address_needs_the_token(serve, folder):
    server = serve(folder)
    paths = [re.sub(r"{.*?}", "0", route.path) for route in server.config.app.routes]
    assert {"/", "/api/episodes/0/video", "/api/changes"} < set(paths)
    for token in ["", server.token[:-1], "%C3%A9"]:
        assert {request(server, path, token=token)[0] for path in paths} == {403}
        assert request(server, "/api/changes", naming(server), token=token)[0] == 403
    assert not (folder / "corrections.csv").exists()


def test_the_token_lasts_and_is_nobody_elses(folder, tmp_path, monkeypatch):
    token = token_for(folder)
    assert token_for(folder) == token != token_for(shutil.copytree(folder, tmp_path / "copy"))
    assert stat.S_IMODE(next((tmp_path / "state").rglob("review.key")).stat().st_mode) == 0o600
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    assert token_for(folder) != token


def test_bad_requests_get_a_reason_and_change_nothing(serve, folder):
    server = serve(folder)
    for path in [
        "/tracks.csv",
        "/../run/tracks.csv",
        "/api/episodes/9/video",
        "/api/thumbnails/0",
    ]:
        assert request(server, path)[0] == 404
    assert request(server, "/api/episodes/0/video")[0] == 400
    assert request(server, "/api/episodes/0/faces?start=nan&seconds=1")[0] == 400
    for more in [
        {"rows": [-1]},
        {"rows": [10**6]},
        {"rows": []},
        {"name": " "},
        {"name": "x" * 101},
        {"action": "merge"},
        {"action": "rename", "was": "Nobody"},
        {"action": "speaker", "line": [0, 10**6]},
        {"action": "speaker"},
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
    server = serve(filmed(replace(made_up, folder=folder), write_video(folder.parent / file, start_s=start_s)))
    assert json.loads(request(server, "/api/episodes/0")[1])["mode"] == mode
    assert request(server, "/api/episodes/0/video", Range="bytes=0-9")[0] == (206 if mode == "video" else 404)
    frames = json.loads(request(server, "/api/episodes/0/frames?start=4&seconds=2")[1])["frames"]
    shown = [seconds_shown(np.mean(Image.open(io.BytesIO(base64.b64decode(frame["jpeg"]))))) for frame in frames]
    assert shown == [4] * 8 + [5] * 8
    (folder.parent / file).unlink()
    assert file in json.loads(request(server, "/api/episodes/0")[1])["note"]


@pytest.mark.parametrize(("file", "start_s"), [("a.ts", 3), ("a.mkv", 0)])
def test_decoded_sound_keeps_true_time(serve, made_up, folder, file, start_s):
    video = write_video(folder.parent / file, start_s=start_s, sound="ac3")
    server = serve(filmed(replace(made_up, folder=folder), video))
    playback = json.loads(request(server, "/api/episodes/0")[1])
    assert (playback["hasSound"], playback["browserHasSound"]) == (True, False)
    with wave.open(io.BytesIO(request(server, "/api/episodes/0/sound?start=4&seconds=4")[1])) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
        loud_s = 4 + np.flatnonzero(np.abs(samples) > 5000) / sound.getframerate()
    assert loud_s[[0, -1]] == pytest.approx([LOUD_SECOND, LOUD_SECOND + 1], abs=0.05)


def test_a_video_that_was_replaced_is_not_shown_under_the_old_boxes(serve, made_up, folder):
    video = write_video(folder.parent / "a.mp4")
    episode, *others = made_up.show.episodes
    checksum = f"sha256:{hashlib.sha256(video.read_bytes()).hexdigest()}"
    footage = replace(episode.footage, source=replace(episode.footage.source, checksum=checksum, detector="mtcnn"))
    show = replace(made_up.show, episodes=(replace(episode, footage=footage), *others))
    server = serve(filmed(replace(made_up, folder=folder, show=show), video))
    assert json.loads(request(server, "/api/episodes/0")[1])["mode"] == "video"
    write_video(video, seconds=3)
    playback = json.loads(request(server, "/api/episodes/0")[1])
    assert (playback["mode"], "a.mp4: is not the video" in playback["note"]) == ("none", True)
    assert {request(server, f"/api/episodes/0/{part}?start=0&seconds=1")[0] for part in ("video", "frames")} == {400}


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
