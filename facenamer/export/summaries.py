"""Tables to hand in: each character's totals, the scenes, and the network of characters."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer import __version__
from facenamer.appearances.network import find_network
from facenamer.appearances.people import find_people
from facenamer.appearances.scenes import find_scenes, presence
from facenamer.appearances.stats import cast_stats
from facenamer.export import EXPORTS, Options
from facenamer.export.contract import Columns
from facenamer.export.markup import DECLARATION, add, add_fields, as_text
from facenamer.footage import Bools
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.files import write_text
from facenamer.support.tables import write_table

BETWEEN_NAMES = "; "
NODE_VALUES = ("screen_s", "speaking_s", "lines")
EDGE_VALUES = ("scenes", "lines", "addresses")


def write_stats(run: Run, options: Options) -> Iterator[Path]:
    yield write_table(run.folder / EXPORTS / "stats.csv", stats_columns(run))


def write_scenes(run: Run, options: Options) -> Iterator[Path]:
    yield write_table(run.folder / EXPORTS / "scenes.csv", scene_columns(run))


def write_network(run: Run, options: Options) -> Iterator[Path]:
    edges = network_columns(run)
    yield write_table(run.folder / EXPORTS / "network.csv", edges)
    yield write_text(run.folder / EXPORTS / "network.gexf", DECLARATION + as_text(_gexf(run, edges)))


def stats_columns(run: Run) -> Columns:
    stats = cast_stats(run)
    episode, name = cells = np.nonzero(stats.takes_part)
    return {
        "episode": _episode_ids(run)[episode],
        "name": np.array(stats.names, dtype=object)[name],
        "screen_s": stats.screen_s[cells].round(3),
        "speaking_s": stats.speaking_s[cells].round(3),
        "lines": stats.lines[cells],
        "words": stats.words[cells],
        "scenes": stats.scenes[cells],
        "first_s": stats.first_s[cells].round(3),
    }


def scene_columns(run: Run) -> Columns:
    people = find_people(run)
    scenes = find_scenes(run.show)
    is_seen = presence(scenes, people.of_track, len(people.names) + 1)
    lines = np.zeros(is_seen.shape, int)
    np.add.at(lines, (scenes.of_line, people.of_line), 1)
    names = np.array(people.names, dtype=object)

    def listed(takes_part: Bools) -> list[str]:
        return [BETWEEN_NAMES.join(names[np.flatnonzero(row)]) for row in takes_part[:, : people.unknown]]

    return {
        "episode": _episode_ids(run)[scenes.episode],
        "scene": scenes.number,
        "start_s": scenes.start_s.round(3),
        "end_s": scenes.end_s.round(3),
        "people": listed(is_seen),
        "speakers": listed(lines > 0),
        "lines": lines.sum(axis=1),
    }


def network_columns(run: Run) -> Columns:
    """A row for each direction of each pair. Gephi drops an edge of weight 0, so those who only talk weigh 1."""
    network = find_network(run)
    source, target = pairs = np.nonzero(network.scenes + network.lines)
    names = np.array(network.names, dtype=object)
    return {
        "source": names[source],
        "target": names[target],
        "weight": network.scenes[pairs].clip(min=1),
        "scenes": network.scenes[pairs],
        "lines": network.lines[pairs],
        "addresses": network.addresses[pairs],
    }


def _episode_ids(run: Run) -> np.ndarray:
    return np.array([episode.id for episode in run.show.episodes], dtype=object)


def _gexf(run: Run, edges: Columns) -> Element:
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    add_fields(root, "meta", creator=f"facenamer {__version__}")
    graph = add(root, "graph", defaultedgetype="directed", mode="static")
    for owner, keys in {"node": NODE_VALUES, "edge": EDGE_VALUES}.items():
        attributes = add(graph, "attributes", **{"class": owner})
        for key in keys:
            add(attributes, "attribute", id=key, title=key, type="double" if key.endswith("_s") else "integer")

    stats = cast_stats(run)
    totals = {key: dict(zip(stats.names, getattr(stats, key).sum(axis=0), strict=True)) for key in NODE_VALUES}
    nodes = add(graph, "nodes")
    # Somebody who is only called by name is a target, and has no totals.
    for name in dict.fromkeys([*stats.names, *edges["target"]]):
        if name != UNKNOWN:
            values = {key: round(totals[key].get(name, 0), 3) for key in NODE_VALUES}
            _add_values(add(nodes, "node", id=name, label=name), values)
    links = add(graph, "edges")
    for row in range(len(edges["source"])):
        edge = add(links, "edge", id=row, **{key: edges[key][row] for key in ("source", "target", "weight")})
        _add_values(edge, {key: edges[key][row] for key in EDGE_VALUES})
    return root


def _add_values(owner: Element, values: dict[str, float]) -> None:
    listed = add(owner, "attvalues")
    for key, value in values.items():
        add(listed, "attvalue", **{"for": key}, value=value)
