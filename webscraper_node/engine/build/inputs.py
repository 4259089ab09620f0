"""Reading `source.urls` and `source.parameters` from wherever the node says that they are."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from operator import call
from typing import Any

from webscraper_node.columns.numbers import unpadded
from webscraper_node.config.files.loading import find_node
from webscraper_node.config.node import Node
from webscraper_node.config.sections.inputs import FromFile, FromNode, FromQuery, FromS3
from webscraper_node.connections.catalog import Connections
from webscraper_node.engine.published import open_dataset
from webscraper_node.errors import ConfigError, WebScraperError
from webscraper_node.journal.results import Results
from webscraper_node.model.nested import map_leaves
from webscraper_node.model.values import Rows
from webscraper_node.sources.inputs.listing import column_entries, local_files, s3_files, typed_entries
from webscraper_node.sources.inputs.url_list import Entry, read_list
from webscraper_node.text.urls import WEB_SCHEMES, origin_of


class Inputs:
    """Nothing is read until it is asked for."""

    def __init__(self, node: Node, place: Any) -> None:
        self._node = node
        self._place = place
        self.folder = node.folder
        self.are_the_users_own = not isinstance(place, FromNode)  # another node's output was scraped

    def urls(self, connections: Connections, results: Results) -> Iterator[Entry]:
        return _entries(self._node, self._place, connections, results.input_rows)

    def named_upstream(self, connections: Connections) -> set[str]:
        """The origins that the user named in the node that this one reads, and in those that it reads in turn."""
        node, place, met = self._node, self._place, set()
        origins: set[str] = set()
        with suppress(WebScraperError):  # a list that cannot be read here names no host
            while isinstance(place, FromNode) and (node.folder, place.node) not in met:
                met.add((node.folder, place.node))
                node = find_node(place.node, node)
                place = node.source.traits().input
                origins.update(map(origin_of, _named_in(node.for_sampling(), connections.at(node.folder))))
        return {origin for origin in origins if origin.startswith(WEB_SCHEMES)}

    def parameters(self, connections: Connections) -> Rows:
        node, place = self._node, self._place
        if place is None:
            return Rows([], iter([{}]))
        if isinstance(place, list):
            return Rows(list(dict.fromkeys(name for row in place for name in row)), iter(place))
        if isinstance(place, FromFile | FromS3):
            from webscraper_node.sources.inputs.parameters import rows_of_files  # slow to import

            return rows_of_files(_files(node, place, "source.parameters", connections))
        return _rows(node, place, "source.parameters", connections)


def _entries(
    node: Node, urls: Any, connections: Connections, keep: Callable[[Callable[[], Rows]], Rows]
) -> Iterator[Entry]:
    if isinstance(urls, list):
        yield from typed_entries(urls, node.folder, connections.secrets)
    elif isinstance(urls, FromFile | FromS3):
        for name, data in _files(node, urls, "source.urls", connections):
            yield from read_list(data, name)
    else:
        rows = keep(lambda: _rows(node, urls, "source.urls", connections))
        yield from column_entries(rows, urls.node if isinstance(urls, FromNode) else urls.connection)


def _named_in(node: Node, connections: Connections) -> Iterator[str]:
    traits = node.source.traits()
    if traits.finds_pages_by == "template":
        # Only a host that no placeholder is part of.
        if fixed := re.match(
            r"(?:https?://)?+(?:[^/?#{]|(?<=\$)\{)+(?=[/?#]|$)", getattr(node.source, "url", "")
        ):
            yield from (entry.text for entry in typed_entries([fixed[0]], node.folder, connections.secrets))
    elif not isinstance(traits.input, FromNode):
        entries = _entries(node, traits.input, connections, call)
        yield from (entry.text for entry in entries if entry.kind not in ("other", "unclear"))


def _files(
    node: Node, place: FromFile | FromS3, setting: str, connections: Connections
) -> Iterator[tuple[str, bytes]]:
    if isinstance(place, FromFile):
        return local_files(node.path_to(place.file), setting)
    return s3_files(connections.s3_folder(place.connection, place.bucket), place.path, setting)


def _rows(node: Node, place: FromQuery | FromNode, setting: str, connections: Connections) -> Rows:
    if isinstance(place, FromQuery):
        names, rows = connections.database(place.connection).rows(place.query)
    else:
        other = find_node(place.node, node)
        dataset = open_dataset(
            other, partitions=_same_days(other, node), connections=connections.at(other.folder)
        )
        # Its bookkeeping is not a parameter, unless it is asked for.
        names = [name for name in dataset.columns if not name.startswith("_") or name == place.column]
        rows = (row for batch in dataset.iter_batches() for row in _as_dicts(batch, names, place.column))
    if place.column is None:
        return Rows(names, rows)
    if place.column not in names:
        raise ConfigError(
            f"{setting}.column: there is no column {place.column}; use one of {', '.join(names)}"
        )
    return Rows([place.column], ({place.column: row[place.column]} for row in rows))


def _same_days(other: Node, node: Node) -> list[date] | None:
    """A partition reads the other node's partitions for its own days, as Dagster pairs them."""
    if not (other.partitions and node.partitions and node.partition):
        return None
    days = other.partitions.overlapping(node.partitions, node.partition)
    return [day for day in days if day >= other.partitions.start]


def _as_dicts(batch: Any, names: list[str], only: str | None) -> Any:
    """A decimal loses the zeros that storing gave it, as they would be sent in a request."""
    batch = batch.select([only] if only else names)
    rows = batch.to_pylist(maps_as_pydicts="strict")
    has_decimals = any("decimal" in str(field.type) for field in batch.schema)
    return map_leaves(rows, unpadded) if has_decimals else rows
