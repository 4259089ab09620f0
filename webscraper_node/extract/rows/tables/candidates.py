"""The tables that a response holds, and the one that the criteria pick."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from webscraper_node.extract.rows.tables.contents import UNREADABLE
from webscraper_node.extract.rows.tables.roles.arranging import arranged
from webscraper_node.extract.rows.tables.table import FoundTable, Reader, as_text
from webscraper_node.text.criteria import Criteria, squashed
from webscraper_node.text.excerpts import excerpt

_LISTED_TABLES, _LISTED_COLUMNS = 10, 12
_ROWS_GLANCED_AT = 5
_ROWS_OF_A_LARGE_SHEET = 1000


class Picked(NamedTuple):
    number: int
    table: FoundTable
    others: Sequence[str] = ()  # the later tables that match too, in words

    @property
    def label(self) -> str:
        """As short as tells it from the other tables of its file. A page's heading may stand above several."""
        raw = self.table.raw
        if raw.sheet or (raw.member and raw.is_file and not raw.page):
            return self.table.title + (f"/{self.table.caption or f'table {raw.part}'}" if raw.part else "")
        own = (self.table.caption if raw.part else raw.caption) or f"table {self.number}" + (
            f", page {raw.page}" if raw.page else ""
        )
        return f"{raw.member}/{own}" if raw.member else own


def pick(readers: Iterable[Reader], criteria: Criteria) -> Picked | list[FoundTable]:
    """The first table that matches, or else all the tables. Of those after it, only the top is read."""
    passed: list[FoundTable] = []
    fallback = None
    numbered = enumerate(readers, 1)
    for number, read in numbered:
        table = arranged(read(None), criteria.header_rows, criteria.row_names)
        if fallback and not fallback.table.is_layout and table.raw.is_commented_out:
            break  # an empty table is a true answer, and the one in the comment may be out of date
        if match := _match(table, number, criteria):
            return Picked(number, match, _other_matches(numbered, criteria, match))
        if not criteria.picks_a_table and (table.header or table.rows):
            is_better = fallback is None or (fallback.table.is_layout and not table.is_layout)
            fallback = Picked(number, table) if is_better else fallback
        passed.append(table)
    return fallback or passed


def pick_all(readers: Iterable[Reader], criteria: Criteria, passed: list[FoundTable]) -> Iterator[Picked]:
    """Every table that matches, one at a time. The others go to `passed`, which is for describing them."""
    has_live_tables = False
    for number, read in enumerate(readers, 1):
        table = arranged(read(None), criteria.header_rows, criteria.row_names)
        if has_live_tables and table.raw.is_commented_out:
            return
        is_only_a_header = not criteria.picks_a_table and table.header and not table.is_layout
        if match := _match(table, number, criteria) or (table if is_only_a_header else None):
            has_live_tables = not table.raw.is_commented_out
            yield Picked(number, match)
        else:
            passed.append(table)


def _match(table: FoundTable, number: int, criteria: Criteria) -> FoundTable | None:
    if not criteria.picks_a_table:
        return table if table.rows and not table.is_layout else None
    if not _is_in_place(table, number, criteria):
        return None
    names_columns = bool(criteria.column_names or criteria.column_patterns)
    if names_columns and criteria.header_rows is None and _may_lack_header(table):
        # The criteria may name a header that nothing marks as one.
        headed = arranged(table.raw, 1, criteria.row_names)
        if _has_columns(headed, criteria):
            return headed
    return table if _has_columns(table, criteria) else None


def _may_lack_header(table: FoundTable) -> bool:
    return len(table.header) == bool(table.unclear and table.unclear.role in ("header", "row names"))


def _other_matches(
    numbered: Iterator[tuple[int, Reader]], criteria: Criteria, first: FoundTable
) -> list[str]:
    if not criteria.picks_a_table and first.raw.sheet and len(first.rows) > _ROWS_OF_A_LARGE_SHEET:
        # A sheet can only be loaded whole, which takes too long just to name its columns.
        sheets = islice(numbered, _LISTED_TABLES)
        return [f"table {number}{_title(arranged(read(0)))}" for number, read in sheets]
    others: list[str] = []
    with suppress(*UNREADABLE):  # a table that is not wanted must not fail the page
        if criteria.sheets:
            numbered = takewhile(lambda each: each[1](0).sheet == first.raw.sheet, numbered)
        for number, read in () if criteria.numbers else numbered:
            table = arranged(read(_ROWS_GLANCED_AT), criteria.header_rows)
            if table.raw.is_commented_out > first.raw.is_commented_out:
                break
            if match := _match(table, number, criteria):
                if len(others) == _LISTED_TABLES:
                    return [*others, "and more"]
                others.append(f"table {number}{_title(match)}: {_columns(match)}")
    return others


def _is_in_place(table: FoundTable, number: int, criteria: Criteria) -> bool:
    return (
        all(number == wanted for wanted in criteria.numbers)
        and all(wanted in squashed(table.caption) for wanted in criteria.captions)
        and all(wanted == squashed(table.raw.sheet or "") for wanted in criteria.sheets)
        and all(map(table.raw.matches, criteria.selectors))
    )


def names_to_match(table: FoundTable) -> list[str]:
    """All that `columnname` can find the table by."""
    return _names_and_labels(table) + ([] if table.header else _names_and_labels(arranged(table.raw, 1)))


def _names_and_labels(table: FoundTable) -> list[str]:
    return [*table.names, *(label for labels in table.labels for label in labels)]


def _has_columns(table: FoundTable, criteria: Criteria) -> bool:
    names = _names_and_labels(table)
    return set(criteria.column_names) <= set(map(squashed, names)) and all(
        any(map(pattern.search, names)) for pattern in criteria.column_patterns
    )


def describe(tables: Sequence[FoundTable]) -> str:
    """For the ledger line of a response where nothing matched."""
    if not tables:
        return "there is no table here"
    lines = [
        f"table {number}{_title(table)}, {len(table.rows):,} rows: {_columns(table)}"
        for number, table in enumerate(tables[:_LISTED_TABLES], 1)
    ]
    more = f"; and {len(tables) - _LISTED_TABLES} more" if len(tables) > _LISTED_TABLES else ""
    return f"no table matches output.criteria; there are {'; '.join(lines)}{more}"


def _title(table: FoundTable) -> str:
    title = table.title
    return f" {excerpt(title, 60)!r}" if title else ""


def _columns(table: FoundTable) -> str:
    names = table.names if table.header or not table.rows else list(map(as_text, table.rows[0]))
    return ", ".join(excerpt(name, 40) for name in names[:_LISTED_COLUMNS]) + ", …" * (
        len(names) > _LISTED_COLUMNS
    )
