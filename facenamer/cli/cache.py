"""Show the cached extractions, or remove them with `clear`. Runs and their corrections do not depend on the cache."""

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.cli.console import clock, print_table
from facenamer.errors import InputError


def run(arguments: list[str]) -> int:
    from facenamer.extraction.cache import clear, list_entries, size_bytes
    from facenamer.support.cache_folder import cache_folder

    words, keys = split_arguments(arguments, valid=("cache",))
    settings = settings_from(keys)
    if words == ["clear"]:
        print(f"{cache_folder(settings.cache)}: freed {clear(settings) / 1e6:.1f} MB")
        return 0
    if words not in ([], ["show"]):
        raise InputError(f"cache {' '.join(words)}: choose from show, clear")
    if entries := list_entries(settings):
        rows = [
            (
                each.video or "?",
                each.embedder or "?",
                each.state,
                clock(each.duration_s),
                each.tracks,
                f"{each.size_bytes / 1e6:.1f}",
            )
            for each in entries
        ]
        print_table(("Video", "Embedder", "State", "Length", "Tracks", "MB"), rows, text_columns=3)
    print(f"{cache_folder(settings.cache)}: {len(entries)} cached, {size_bytes(settings) / 1e6:.1f} MB in all")
    return 0
