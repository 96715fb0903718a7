"""Hydra imports every package under `hydra_plugins`, and so finds our configs without --config-dir."""

from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.search_path_plugin import SearchPathPlugin


class MyPartsConfigs(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        search_path.append("my_parts", "pkg://my_parts.conf")
