"""Everything that shapes an extraction's result, and so its keys in the cache. Imports neither torch nor PyAV."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import Any

from facenamer.errors import InputError
from facenamer.faces.embedders import BOX_FACENET
from facenamer.faces.protocols import Detector, Embedder
from facenamer.faces.weights import Pretrained
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.parts import Part
from facenamer.support.cache_folder import checksum

EXTRACTION_VERSION = 2  # rises with every change that gives other tracks or descriptors
# Of the built-in parts. They change no result, or enter the key as the label and checksum of the weights.
UNKEYED_ARGUMENTS = ("hardware_decoding", "weights", "pretrained")
PROTOCOLS: dict[str, dict[str, Any]] = {
    "decoder": {"check": Callable, "segments": Callable, "side_by_side": bool},
    "detector": {"load": Callable, "kept_score": Real, "sure_score": Real},
    "embedder": {"load": Callable},
}


@dataclass(frozen=True)
class Preset:
    per_second: float  # frames sampled
    search_s: float  # between searches of the whole frame
    glance_s: float  # between coarse searches, for faces of twice the least size and more
    min_face: float  # as a share of the height of a 16:9 picture of the same area
    samples: float  # a track of n faces has this many times the root of n embedded
    most_pixels: int  # a larger picture is scaled down
    rough_decoding: bool = False

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        divisor = math.ceil(math.sqrt(width * height / self.most_pixels))
        return max(1, width // divisor), max(1, height // divisor)

    def min_face_px(self, width: int, height: int) -> float:
        """Never under 16 pixels, where nothing tells one face from another."""
        return max(16.0, self.min_face * math.sqrt(width * height * 9 / 16))


PRESETS = {
    "fast": Preset(6, 4.0, 1.33, 0.09, 0.7, 2048 * 1088, rough_decoding=True),
    "balanced": Preset(8, 3.0, 1.0, 0.06, 1.0, 2048 * 1088),
    "thorough": Preset(12, 1.0, 0.33, 0.035, 1.5, 4096 * 2176),
}


@dataclass(frozen=True)
class Recipe:
    preset: Preset
    detector: Detector
    embedder: Embedder
    embedder_label: str  # see `footage.comparable`
    identities: dict[str, dict[str, Any]]  # of the parts, by kind
    has_own_parts: bool

    @staticmethod
    def of(settings: ExtractionSettings) -> "Recipe":
        """For settings whose embedder is not `auto`."""
        parts = {kind: settings.part(kind) for kind in PROTOCOLS}
        identities = {kind: _identity(part) for kind, part in parts.items()}
        built = {kind: build_part(parts[kind]) for kind in ("detector", "embedder")}
        if settings.embedder == "facenet_aligned":  # its label tells it apart, and its footage is cached by this name
            identities["embedder"]["name"] = "facenet"
        for kind, part in built.items():
            if isinstance(part, Pretrained) and (own := part.own_weights()):
                identities[kind]["sha256"] = checksum(
                    own / "model.safetensors" if own.is_dir() else own, settings.cache
                )
        embedder = built["embedder"]
        if type(embedder).__module__.startswith("facenamer."):
            label = embedder.label(identities["embedder"].get("sha256"))
        else:
            label = f"{parts['embedder'].name}:{_digest(identities['embedder'])}"
        preset = PRESETS[settings.preset]
        preset = replace(preset, min_face=settings.min_face or preset.min_face)
        has_own_parts = any(part.kind in parts for part in settings.own_parts())
        return Recipe(preset, built["detector"], embedder, label, identities, has_own_parts)

    def tracks_key(self, kind: str = "video", version: int = EXTRACTION_VERSION) -> str:
        """Of shots and tracks. `kind` is how the file is read: FFmpeg would take a photo for a video of one frame."""
        decoder = self.identities["decoder"]
        detector = self.identities["detector"]
        return f"tracks-{_digest([version, kind, asdict(self.preset), decoder, detector])}"

    def key(self, kind: str = "video", version: int = EXTRACTION_VERSION) -> str:
        """Of the whole footage."""
        name = re.sub(r"\W", "_", self.embedder_label.partition(":")[0])[-40:]
        return f"{name}-{_digest([self.tracks_key(kind, version), self.embedder_label, self.identities['embedder']])}"

    def key_of_release_0_1(self, kind: str = "video") -> str | None:
        """Where that release kept the same footage, if it could make it."""
        if self.has_own_parts or self.embedder_label.startswith(BOX_FACENET):
            return None
        names = {part: identity["name"] for part, identity in self.identities.items()}
        own_weights = {each["name"]: each["sha256"] for each in self.identities.values() if "sha256" in each}
        recipe = {**names, "preset": asdict(self.preset), "own_weights": own_weights}
        return f"{names['embedder']}-{_digest([1, kind, recipe])}"


def build_part(part: Part) -> Any:
    """A part that lacks something of its protocol is refused now, and not in a worker."""
    built = part.build()
    for name, kind in PROTOCOLS[part.kind].items():
        if not isinstance(getattr(built, name, None), kind):
            wanted = "a method" if kind is Callable else f"a {kind.__name__.lower()} value"
            raise InputError(f"{part}: its `{name}` must be {wanted}")
    return built


def _identity(part: Part) -> dict[str, Any]:
    identity = part.identity()
    if part.is_built_in:
        identity["arguments"] = {k: v for k, v in identity["arguments"].items() if k not in UNKEYED_ARGUMENTS}
    return identity


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
