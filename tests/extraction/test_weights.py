import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from facenamer.errors import InputError
from facenamer.faces import weights


@pytest.mark.parametrize(("status", "stated_length", "kept"), [(200, 7, True), (200, 100, False), (404, 7, False)])
def test_only_a_whole_download_is_kept(tmp_path, monkeypatch, status, stated_length, kept):
    class Maker(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Length", stated_length)
            self.end_headers()
            self.wfile.write(b"weights")

    with HTTPServer(("127.0.0.1", 0), Maker) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setattr(weights, "FACENET_URL", f"http://127.0.0.1:{server.server_port}/file")
        monkeypatch.setenv("TORCH_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        found = weights.find_weights("facenet", None)
    assert [file.read_bytes() for file in tmp_path.glob("checkpoints/*")] == [b"weights"] * kept
    assert (found is not None) == kept and weights.find_weights("facenet", None, download=False) == found


def test_the_users_folder_comes_first_and_must_exist(tmp_path):
    assert weights.require_weights("dlib", tmp_path).parent != tmp_path
    (tmp_path / weights.DLIB_FILE).touch()
    assert weights.require_weights("dlib", tmp_path).parent == tmp_path
    with pytest.raises(InputError, match="no such folder"):
        weights.require_weights("dlib", tmp_path / "mistyped")


def test_missing_weights_say_what_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "_from_hub", lambda *_: None)
    with pytest.raises(InputError, match=f"put {weights.YUNET_FILE} .* weights=FOLDER"):
        weights.require_weights("yunet", tmp_path)
