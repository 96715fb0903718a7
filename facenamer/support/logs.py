"""For work that is done again and again, and would say the same each time."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def saying_once(*outlets: logging.Filterer) -> Iterator[None]:
    """Within the block, these loggers or handlers let each message through only once."""
    first: dict[str, logging.LogRecord] = {}

    def is_new(record: logging.LogRecord) -> bool:
        return first.setdefault(record.getMessage(), record) is record

    with ExitStack() as filters:
        for outlet in outlets:
            outlet.addFilter(is_new)
            filters.callback(outlet.removeFilter, is_new)
        yield
