"""Where each model's weights come from: the user's folder first, then its maker or the model hub. Imports no torch."""

import importlib.util
import logging
import os
from pathlib import Path

from facenamer.errors import InputError

FACENET_FILE = "20180402-114759-vggface2.pt"
FACENET_URL = f"https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/{FACENET_FILE}"
FACENET_FILES = {"vggface2": FACENET_FILE, "casia-webface": "20180408-102900-casia-webface.pt"}
FACENET_SHA256 = {
    "vggface2": "281cebca8662831adb987a874bdcb36e73f5b1c6dc5ee5878f305e985625d99b",
    "casia-webface": "7a67afdbbc995fce5e10128675e318799a70698c2f433ba75dd7eb9a2f096e7d",
}
DLIB_FILE = "dlib_face_recognition_resnet_model_v1.dat"
DINOV2_REPOSITORY = "facebook/dinov2-small"
YUNET_REPOSITORY, YUNET_FILE = "opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx"
DOWNLOAD_TIMEOUT_S = 5

HOW_TO_GET = {
    "facenet": f"put {FACENET_FILE} (from {FACENET_URL}) in a folder and pass weights=FOLDER",
    "dlib": f"install facenamer's `offline` extra, or put {DLIB_FILE} (from dlib.net/files) in a folder and pass "
    "weights=FOLDER",
    "dinov2": f"copy the hub's {DINOV2_REPOSITORY} to FOLDER/dinov2-small and pass weights=FOLDER",
    "onnx": "pass onnx_model=FILE, an ArcFace-style network",
    "yunet": f"put {YUNET_FILE} (from the hub's {YUNET_REPOSITORY}) in a folder and pass weights=FOLDER",
}
log = logging.getLogger(__name__)


def find_weights(model: str, folder: Path | None, download: bool = True) -> Path | None:
    """The file or folder that holds a model's weights, or None when they cannot be had."""
    elsewhere = {
        "facenet": _facenet,
        "dlib": lambda download: packaged_file("face_recognition_models", f"models/{DLIB_FILE}"),
        "dinov2": _dinov2,
        "yunet": lambda download: _from_hub(YUNET_REPOSITORY, YUNET_FILE, download),
    }
    return weights_in(folder, model) or elsewhere[model](download)


def weights_in(folder: Path | None, model: str) -> Path | None:
    """The model's weights, if the user's folder has them."""
    if folder is not None and not folder.is_dir():
        raise InputError(f"weights={folder}: no such folder")
    names = {"facenet": FACENET_FILES.values(), "dlib": [DLIB_FILE], "dinov2": ["dinov2-small"], "yunet": [YUNET_FILE]}
    return next((folder / name for name in names.get(model, ()) if folder and (folder / name).exists()), None)


def facenet_id(file: Path | None, sha256: str) -> str:
    """The training set of the user's file or of the download, and the checksum of a file that is not the published."""
    if file is None:
        return "facenet:vggface2"
    trained_on = next(key for key, name in FACENET_FILES.items() if name == file.name)
    return f"facenet:{trained_on}" + ("" if sha256 == FACENET_SHA256[trained_on] else f":{sha256[:12]}")


def require_weights(model: str, folder: Path | None) -> Path:
    path = find_weights(model, folder, download=False) or find_weights(model, folder)
    if path is None:
        raise InputError(f"the weights of {model} cannot be had here: {HOW_TO_GET[model]}")
    return path


def packaged_file(package: str, name: str) -> Path | None:
    """A data file of an installed package, found without importing it."""
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent / name if spec and spec.origin else None


def _facenet(download: bool) -> Path | None:
    """Kept where facenet-pytorch keeps it, so that neither downloads it twice."""
    import shutil
    import urllib.request
    from http.client import HTTPException

    from facenamer.support.files import atomic

    home = os.environ.get("TORCH_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "torch")
    path = Path(home).expanduser() / "checkpoints" / FACENET_FILE
    if download and not path.exists() and not os.environ.get("HF_HUB_OFFLINE"):
        try:
            with urllib.request.urlopen(FACENET_URL, timeout=DOWNLOAD_TIMEOUT_S) as reply, atomic(path) as scratch:
                log.info("Downloading FaceNet's weights (107 MB) to %s", path.parent)
                with scratch.open("wb") as file:
                    shutil.copyfileobj(reply, file)
                if reply.length:
                    raise HTTPException("the download was cut off")
        except (OSError, HTTPException) as error:
            log.debug("FaceNet's weights cannot be downloaded: %s", error)
    return path if path.exists() else None


def _dinov2(download: bool) -> Path | None:
    config = _from_hub(DINOV2_REPOSITORY, "config.json", download)
    return config.parent if config and _from_hub(DINOV2_REPOSITORY, "model.safetensors", download) else None


def _from_hub(repository: str, name: str, download: bool) -> Path | None:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, name, local_files_only=not download))
    except Exception as error:  # the hub's client raises those of whichever HTTP library it stands on
        log.debug("%s cannot be had from the hub: %s", repository, error)
        return None
