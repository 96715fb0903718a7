"""Find a run's videos again after they have moved. They are known by their content, whatever they are called now."""

from pathlib import Path

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.errors import InputError
from facenamer.support.wording import printable


def run(arguments: list[str]) -> int:
    from facenamer.cli.shows import INCOMPLETE
    from facenamer.pipeline.reopening import relink
    from facenamer.run.videos import video_fault

    words, keys = split_arguments(arguments, valid=("cache",))
    if len(words) != 2:
        raise InputError("give a run's folder, and then the folder that holds its videos")
    cache = settings_from(keys).cache
    episodes = [each for each in relink(Path(words[0]), Path(words[1]), cache).show.episodes if each.video]
    missing = [episode.id for episode in episodes if video_fault(episode, cache)]
    print(f"{len(episodes) - len(missing)} of {len(episodes)} videos found")
    if missing:
        print(f"Not in {printable(words[1])}: {printable(', '.join(missing))}")
    return INCOMPLETE if missing else 0
