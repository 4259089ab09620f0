"""From the table that was picked to its data, as the criteria want it."""

from collections.abc import Sequence
from typing import NamedTuple

from webscraper_node.extract.rows.tables.roles.arranging import data_of
from webscraper_node.extract.rows.tables.rows import Rows, filled_down, with_columns
from webscraper_node.extract.rows.tables.split_amounts import with_amounts_joined
from webscraper_node.extract.rows.tables.table import Aside, FoundTable
from webscraper_node.model.values import Problem, failed
from webscraper_node.text.criteria import Criteria, squashed
from webscraper_node.text.excerpts import excerpt


class Contents(NamedTuple):
    names: list[str]
    rows: Rows
    asides: list[Aside]


def tidied(
    table: FoundTable, criteria: Criteria, with_footer: bool, as_displayed: bool
) -> Contents | Problem:
    """What is left once the criteria's other terms have been applied."""
    table = table if as_displayed else with_amounts_joined(table)
    names, (rows, asides) = table.names, data_of(table, criteria, with_footer, as_displayed)
    positions = {squashed(name): position for position, name in enumerate(names)}
    for name in _listed(criteria.copied_down, positions):
        if squashed(name) not in positions:
            return failed(
                "no_column",
                f"copywhenblank names {name}, but the columns are {excerpt(', '.join(names), 500)}",
            )
        rows = filled_down(rows, positions[squashed(name)])
    excluded = {positions.get(squashed(name)) for name in _listed(criteria.excluded, positions)}
    if excluded - {None}:
        kept = [position for position in range(len(names)) if position not in excluded]
        names, rows = [names[at] for at in kept], with_columns(rows, kept)
    return Contents(names, rows, asides)


def _listed(terms: Sequence[str], positions: dict[str, int]) -> list[str]:
    """A term lists names with commas between them, unless it is itself one column's name."""
    return [
        name.strip()
        for term in terms
        for name in ([term] if squashed(term) in positions else term.split(","))
        if name.strip()
    ]
