"""How runs and saved models record a tuned embedder, so that its descriptors are compared with no others."""

MARK = "+tuned:"


def tuned_label(base: str, digest: str) -> str:
    return f"{base}{MARK}{digest}"


def is_tuned(label: str) -> bool:
    return MARK in label
