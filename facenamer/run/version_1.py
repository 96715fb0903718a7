"""Runs as release 0.1 stored them."""

from typing import Any

from facenamer.settings import Settings

DEFAULTS = {"min_confidence": 0.0, "group_threshold": 2.35}  # that release's, where they may differ now


def from_version_1(header: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """The content of a `StoredRun`."""
    defaults = {**Settings().as_json(), **DEFAULTS}
    defaults.pop("embedder")  # it is stored as `auto` resolved it
    settings = {**header["settings"], "dialogue_weights": None}  # a file of those was for that release's model
    episodes = [
        {**episode, "script": {table: episode[table] for table in ("lines", "mentions", "directions")}}
        for episode in header["episodes"]
    ]
    reasons = {
        name: [{"episode": episode, "line": line, "weight": weight} for episode, line, weight, *_ in lines]
        for name, lines in header["reasons"].items()
    }
    naming = {
        "names": [*(character["name"] for character in header["cast"]), "unknown"],
        "probability": arrays["probability"],
        "group": arrays["group"],
        "reasons": reasons,
        "speakers": header["speakers"],
        "seeds": header["seeds"],
    }
    hints = {key: dict(header[key]) for key in ("labels", "groups", "truth", "renames")}
    if "exemplars" in arrays:
        hints["exemplars"] = {"name": header["exemplars"], "descriptor": arrays["exemplars"]}
    return {
        "settings": settings,
        "given_keys": [key for key, value in settings.items() if value != defaults.get(key, value)],
        "episodes": episodes,
        "cast": header["cast"],
        "typed_names": _typed_names(header),
        "naming": naming,
        "hints": hints,
        "problems": header["problems"],
        "notices": header["notices"],
        "first_group": arrays["group"],
    }


def _typed_names(header: dict[str, Any]) -> list[str]:
    """The names that labels give, and that neither the text nor a photo knows."""
    known = set(header["exemplars"] or ())
    for episode in header["episodes"]:
        known |= {line["speaker"] for line in episode["lines"]}
        known |= {mention["name"] for mention in episode["mentions"]}
    typed = {name for _, name in header["labels"]} - known
    return [each["name"] for each in header["cast"] if each["name"] in typed and not each["aliases"]]
