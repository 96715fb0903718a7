import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from facenamer.errors import InputError
from facenamer.faces import embedders, weights
from facenamer.faces.detectors import YuNet
from facenamer.faces.embedders import FACENET_FILES, Dlib, FaceNet

PUBLISHED = b"weights"


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A server in the place of FaceNet's. Its `reply` is a status, a stated length and a body, or None for silence."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if server.reply is None:
                finished.wait(5)
                return
            status, length, body = server.reply
            self.send_response(status)
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    finished = threading.Event()
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reply = (200, 7, PUBLISHED)
        server.folder = tmp_path / "checkpoints"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(embedders, "FACENET_RELEASE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(embedders.FACENET_SHA256, "vggface2", hashlib.sha256(PUBLISHED).hexdigest())
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(weights, "DOWNLOAD_TIMEOUT_S", 0.3)
        monkeypatch.setenv("TORCH_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        finished.set()
        server.shutdown()
    weights.from_url.cache_clear()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, 6, b"<html>"), "not the published file"),
        ((200, 7, b"wei"), "cut off"),
        ((404, 7, PUBLISHED), "Not Found"),
        (None, "timed out"),
    ],
)
def test_a_bad_download_is_not_kept_and_says_why(publisher, reply, cause):
    publisher.reply = reply
    with pytest.raises(InputError, match=rf"{cause}.*put 20180402-114759-vggface2\.pt .* weights=FOLDER$"):
        FaceNet().find_weights()
    assert [file for file in publisher.folder.iterdir() if file.suffix != ".lock"] == []


def test_a_page_that_was_saved_as_weights_is_replaced_and_leftovers_go(publisher):
    publisher.folder.mkdir()
    (publisher.folder / FACENET_FILES["vggface2"]).write_text("<html>")
    (leftover := publisher.folder / f"{FACENET_FILES['vggface2']}.0f.partial").touch()
    assert FaceNet().find_weights().read_bytes() == PUBLISHED and not leftover.exists()
    weights.from_url.cache_clear()
    publisher.reply = (404, 0, b"")
    assert FaceNet().find_weights().read_bytes() == PUBLISHED


def test_offline_is_what_the_hubs_library_takes_for_it(publisher, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    FaceNet().find_weights().unlink()
    weights.from_url.cache_clear()
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        FaceNet().find_weights()


def test_facenet_is_labelled_by_its_file(tmp_path):
    assert FaceNet(tmp_path).label(None) == "facenet:box:vggface2"
    (casia := tmp_path / FACENET_FILES["casia-webface"]).touch()
    assert FaceNet(tmp_path).find_weights() == casia
    assert FaceNet(tmp_path).label(embedders.FACENET_SHA256["casia-webface"]) == "facenet:box:casia-webface"
    assert FaceNet(tmp_path).label("ab" * 32) == "facenet:box:casia-webface:abababababab"
    (vggface2 := tmp_path / FACENET_FILES["vggface2"]).touch()
    assert FaceNet(tmp_path).find_weights() == vggface2 and FaceNet(tmp_path, "casia-webface").find_weights() == casia
    with pytest.raises(InputError, match="choose from vggface2, casia-webface"):
        FaceNet(pretrained="casia")


def test_the_users_folder_comes_first_and_must_exist(tmp_path):
    assert Dlib(tmp_path).find_weights().parent != tmp_path
    (tmp_path / Dlib.file_name).touch()
    assert Dlib(tmp_path).find_weights().parent == tmp_path
    with pytest.raises(InputError, match="no such folder"):
        Dlib(tmp_path / "mistyped").find_weights()


def test_weights_that_the_hub_does_not_give_say_why_and_what_to_put_where(tmp_path, monkeypatch):
    def refuse(*_):
        raise ValueError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(InputError, match=f"403 Forbidden.*put {YuNet.file_name} .* weights=FOLDER"):
        YuNet(tmp_path).find_weights()
