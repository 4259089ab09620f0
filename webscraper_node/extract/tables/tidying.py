"""From the table that was picked to its data, with an account of what was left out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from webscraper_node.criteria import Criteria, squashed
from webscraper_node.extract.tables.odd_rows import OddRow, total_rows, units_row
from webscraper_node.extract.tables.table import Row, Table, as_text
from webscraper_node.values import Problem, failed

Kind = Literal["title", "units", "totals", "note"]


class Aside(NamedTuple):
    """A row that is taken for something other than data. A doubtful one stays among the data."""

    kind: Kind
    text: str
    is_doubtful: bool = False


class Contents(NamedTuple):
    names: list[str]
    rows: list[Row]
    asides: list[Aside]


def contents_of(
    table: Table, skipped_rows: int | None = None, with_footer: bool = False, as_displayed: bool = False
) -> Contents:
    """`as_displayed` keeps units and totals, for those who count on the position of each cell."""
    rows = [row for row in table.rows if row not in table.header]  # long tables repeat their header
    rows = rows[skipped_rows:]
    asides = [Aside("title", title) for title in table.titles]

    def set_aside(kind: Kind, found: list[OddRow]) -> list[Row]:
        asides.extend(Aside(kind, shown(rows[at]), not is_certain) for at, is_certain in found)
        gone = {at for at, is_certain in found if is_certain}
        return [row for at, row in enumerate(rows) if at not in gone] if gone else rows

    if table.header and not as_displayed:
        if skipped_rows is None and (units := units_row(rows)):
            rows = set_aside("units", [units])
        if not with_footer:
            rows = set_aside("totals", list(total_rows(rows)))
    if with_footer:
        rows += table.footer + table.notes
    else:
        asides += [Aside("note", shown(note)) for note in table.notes]
    return Contents(table.names, rows, asides)


def shown(row: Row) -> str:
    return " | ".join(as_text(cell) for cell in row if cell is not None)


def tidied(table: Table, criteria: Criteria, with_footer: bool, as_displayed: bool) -> Contents | Problem:
    """What is left once the criteria's other terms have been applied."""
    names, rows, asides = contents_of(table, criteria.skipped_rows, with_footer, as_displayed)
    positions = {squashed(name): position for position, name in enumerate(names)}
    for name in _listed(criteria.copied_down, positions):
        if squashed(name) not in positions:
            return failed(
                "no_column", f"copywhenblank names {name}, but the columns are {', '.join(names):.500}"
            )
        position, above = positions[squashed(name)], None
        for row in rows:
            above = row[position] = above if row[position] is None else row[position]
    excluded = {positions.get(squashed(name)) for name in _listed(criteria.excluded, positions)}
    if excluded - {None}:
        kept = [position for position in range(len(names)) if position not in excluded]
        names, rows = [names[at] for at in kept], [[row[at] for at in kept] for row in rows]
    return Contents(names, rows, asides)


def _listed(terms: Sequence[str], positions: dict[str, int]) -> list[str]:
    """A term lists names with commas between them, unless it is itself one column's name."""
    return [
        name.strip()
        for term in terms
        for name in ([term] if squashed(term) in positions else term.split(","))
        if name.strip()
    ]
