"""Which rows of a table are a node's. Several nodes may share a table, and the user may have rows there too."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import STRING
from webscraper_node.text.sql import literal, quoted
from webscraper_node.text.urls import host_of

OWNER = "_scraped_by"
UNMARKED = f"{OWNER} IS NULL"

_URLS = "webscraper_urls"
_SAMPLE = 100


def rows_of(node: str, columns: Collection[str], with_unmarked: bool = False) -> str:
    """The condition for a node's rows in a table with these columns."""
    if OWNER not in columns:
        return "true" if with_unmarked else "false"
    own = f"{OWNER} = {literal(node)}"
    return f"({own} OR {UNMARKED})" if with_unmarked else own


def mark_earlier_rows(
    table: Dialect,
    node: str,
    url: str,
    stamp: str | None,
    ledger: Iterable[dict[str, Any]],
    mask: Callable[[str], str],
) -> None:
    """Release 0.2 marked no rows. Its rows are those of the URLs in its ledger. `url` and `stamp` are columns.

    It also left typed passwords in URLs. They are masked now, or a merge by URL would not find those rows again.
    """

    def batches() -> Iterator[Cells]:
        urls = (line["url"] for line in ledger if line["outcome"] == "scraped" or line["change"] == "stale")
        while part := list(islice(urls, 10_000)):
            yield [part, list(map(mask, part))]

    text = table.TYPES["string"]
    table.execute(f"CREATE TEMP TABLE {_URLS} (stored {text}, masked {text})")
    table.load(_URLS, {"stored": STRING, "masked": STRING}, batches())
    table.prepare_for_joins(_URLS, ["stored"])
    table.execute(
        f"UPDATE {table.name} AS kept SET {OWNER} = {literal(node)}, {quoted(url)} = urls.masked "
        f"FROM (SELECT DISTINCT stored, masked FROM {_URLS}) AS urls "
        f"WHERE kept.{quoted(url)} = urls.stored AND kept.{UNMARKED} AND kept.{quoted(stamp or url)} IS NOT NULL"
    )


def refuse_namesake(table: Dialect, node: str, url: str, hosts: Collection[str]) -> None:
    """For a node that has no record of writing here. It may have lost its folder, or be another of the same name."""
    query = f"SELECT DISTINCT {quoted(url)} FROM {table.name} WHERE {OWNER} = {literal(node)} LIMIT {_SAMPLE}"
    theirs = {host_of(each or "") for (each,) in table.execute(query).fetchall()}
    if theirs and "" not in theirs and theirs.isdisjoint(hosts):
        raise ConfigError(
            f"name: the table has rows of {min(theirs)} from another node called {node}, which this run would "
            "delete. Give this node another name. If they are this node's old rows, "
            f"{how_to_delete(table, node)}"
        )


def how_to_delete(table: Dialect, node: str, with_unmarked: bool = False) -> str:
    return (
        f"delete them first: DELETE FROM {table.name} WHERE {rows_of(node, table.declared(), with_unmarked)}"
    )
