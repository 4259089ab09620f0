"""Every table of a response, each with the most stable criteria that pick it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import ClassVar

from webscraper_node.extract.rows.records import no_rows
from webscraper_node.extract.rows.tables.accounts import refusal_of
from webscraper_node.extract.rows.tables.archive import is_named
from webscraper_node.extract.rows.tables.candidates import Picked, describe, names_to_match, pick
from webscraper_node.extract.rows.tables.contents import UNREADABLE, problem_of, reject_table_early, tables_of
from webscraper_node.extract.rows.tables.roles.arranging import arranged
from webscraper_node.extract.rows.tables.rows import column_of
from webscraper_node.extract.rows.tables.table import FoundTable
from webscraper_node.extract.rows.tables.tidying import tidied
from webscraper_node.model.column_types import Columns
from webscraper_node.model.compact import ArrowValues, Values, compacted, stored
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.criteria import is_plain_value, parse_criteria, squashed

_CHOSEN_ID = re.compile(r"[A-Za-z][A-Za-z_-]*")  # one with digits was probably made by a program
_NAMES_TRIED = 12
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class TableLister:
    """Gives one record, which holds the tables."""

    with_footer: bool
    as_displayed: bool
    max_bytes: int
    only: str | None = None  # criteria, if just the table that they pick is wanted

    reject_early = staticmethod(reject_table_early)
    columns: ClassVar[Columns] = {}

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := reject_table_early(response.media_type, response.body):
            return problem
        criteria = parse_criteria(self.only or "")
        try:
            readers, tables = [], []
            for read in map(cache, tables_of(response, self.max_bytes, criteria)):
                readers.append(read)
                tables.append(arranged(read(None)))
        except UNREADABLE as error:
            return problem_of(error)
        chosen = list(enumerate(zip(tables, stable_criteria(tables), strict=True), 1))
        if self.only is not None and tables:
            picked = pick(readers, criteria)
            if not isinstance(picked, Picked):
                return no_rows("no_table", describe(tables))
            number, table, _ = picked
            if refusal := refusal_of(table):
                return refusal
            chosen = [(number, (table, self.only or chosen[number - 1][1][1]))]
        listed = []
        for number, (table, terms) in chosen:
            contents = tidied(table, criteria, self.with_footer, self.as_displayed)
            if isinstance(contents, Problem):
                return contents
            if contents.names:
                names, rows, _ = contents
                columns = [_sent(column_of(rows, at)) for at in range(len(names))]
                listed.append(
                    [number, table.title, terms, table.is_layout, names, columns, table.raw.notation]
                )
        return Extraction([{"tables": listed}])


def _sent(column: Values) -> object:
    """Secrets are not masked in a large column, so its reader has to mask what it shows."""
    return stored(compacted(column.array)) if isinstance(column, ArrowValues) else column


def stable_criteria(tables: Sequence[FoundTable]) -> Iterator[str]:
    """What a table says about itself outlasts its position, so that is the last resort."""
    having: dict[str, set[int]] = defaultdict(set)
    for index, table in enumerate(tables):
        for name in names_to_match(table):
            having[squashed(name)].add(index)
    captions = [squashed(table.caption) for table in tables]
    ids = [table.raw.element_id for table in tables]

    def terms(table: FoundTable) -> Iterator[tuple[str, set[int]]]:
        """Each with the tables that it matches."""
        if (member := table.raw.member) and is_plain_value(member):
            yield (
                f"member={member}",
                {i for i, t in enumerate(tables) if is_named(t.raw.member or "", member)},
            )
        if table.raw.sheet and is_plain_value(table.raw.sheet):
            sheet = squashed(table.raw.sheet)
            yield (
                f"sheet={table.raw.sheet}",
                {i for i, t in enumerate(tables) if squashed(t.raw.sheet or "") == sheet},
            )
        # A name with digits, such as "Q3 2026", moves on with the calendar.
        labels = dict.fromkeys(label for labels in table.labels for label in labels if _is_usable(label))
        names = [name for name in labels if not re.search(r"\d", name)][:_NAMES_TRIED]
        for name in names:
            yield f"columnname={name}", having[squashed(name)]
        if (id_ := table.raw.element_id) and _CHOSEN_ID.fullmatch(id_):
            yield f"selector=table#{id_}", {index for index, other in enumerate(ids) if other == id_}
        if _is_usable(table.caption):
            caption = squashed(table.caption)
            yield (
                f"caption={table.caption}",
                {index for index, text in enumerate(captions) if caption in text},
            )

    for index, table in enumerate(tables):
        own = list(terms(table))
        choices = (choice for size in (1, 2) for choice in combinations(own, size))
        unique = (c for c in choices if len(c[0][1] if len(c) == 1 else c[0][1] & c[1][1]) == 1)
        yield " && ".join(term for term, _ in next(unique, ())) or f"tableindex={index + 1}"


def _is_usable(text: str) -> bool:
    return len(text) <= _LONGEST_VALUE and is_plain_value(text)
