"""`all=true`: the rows of several tables as one table."""

from collections.abc import Sequence

from webscraper_node.extract.html.grid import MAX_CELLS
from webscraper_node.extract.rows.records import RESERVED_NAMES, hash_of
from webscraper_node.extract.rows.tables.roles.evidence import weigh
from webscraper_node.extract.rows.tables.table import Aside, FoundTable, NotRead, distinct_names, shown
from webscraper_node.model.compact import concatenated
from webscraper_node.model.records import MAX_COLUMNS, Batch, ByColumn, batch_of, constant_columns, is_compact
from webscraper_node.model.values import Extraction, failed
from webscraper_node.text.criteria import squashed

TABLE_COLUMN = "_table"


def doubt_header(table: FoundTable, before: FoundTable) -> None:
    """An export that is cut into files may have its header only in the first."""
    if (
        all(each.raw.member and each.raw.is_file and len(each.header) == 1 for each in (table, before))
        and table.width == before.width
        and set(map(squashed, table.names)).isdisjoint(map(squashed, before.names))
        and not weigh(table.header[0], table.rows).for_header
    ):
        table.unclear = table.unclear or Aside("header", shown(table.header[0]))


class Combiner:
    """Aligns columns by name. Names that differ only in letter case and white space take the first spelling."""

    def __init__(self) -> None:
        self._batches: list[tuple[Batch, int]] = []
        self._large_cells = 0
        self._names: dict[str, None] = {}
        self._spellings: dict[str, str] = {}
        self._hashes: list[tuple[str, int]] = []
        self._length = 0

    def add(self, label: str, table: Extraction) -> None:
        count, renamed = len(table.records), self._renamed(table.names)
        self._names |= dict.fromkeys(renamed.values())
        width = len(self._names) or 1
        batch = {renamed.get(name, name): values for name, values in batch_of(table.records).items()}
        # A large file's cells are bounded by its bytes. Aligning may add as many again.
        self._large_cells += count * len(renamed) * is_compact(batch)
        if width > MAX_COLUMNS or width * (self._length + count) > MAX_CELLS + 2 * self._large_cells:
            raise NotRead(
                failed(
                    "too_large",
                    f"the tables together have over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells; pick fewer of them",
                )
            )
        self._batches.append((batch | constant_columns({TABLE_COLUMN: label}, count, batch), count))
        self._length += count
        self._hashes += [] if table.text_hash is None else [(label, table.text_hash)]

    def extraction(self) -> Extraction:
        names = dict.fromkeys(name for batch, _ in self._batches for name in batch)
        columns = {
            name: concatenated([batch.get(name, ()) or [None] * count for batch, count in self._batches])
            for name in names
        }
        text_hash = hash_of(repr(self._hashes)) if self._hashes else None
        return Extraction(ByColumn(columns), text_hash=text_hash, names=list(self._names))

    def _renamed(self, names: Sequence[str]) -> dict[str, str]:
        known = [self._spellings.setdefault(squashed(name), name) for name in names]
        wanted = known if len(set(known)) == len(known) else names
        return dict(zip(names, distinct_names(wanted, {*RESERVED_NAMES, TABLE_COLUMN}), strict=True))
