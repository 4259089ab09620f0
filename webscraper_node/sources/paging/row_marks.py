"""A page's rows as numbers, so that the next page can be compared with it. They last for one process."""

from array import array

from webscraper_node.extract.rows.hidden_rows import IDENTIFIES
from webscraper_node.model.compact import as_list
from webscraper_node.model.records import Packed, batch_of
from webscraper_node.model.values import Extraction, Problem, RowMarks


def marks_of(result: Extraction | Problem) -> RowMarks:
    """There are none for an output without columns."""
    if isinstance(result, Problem) or result.text_hash is None or not result.names:
        return RowMarks()
    records = result.records
    batch = batch_of(records.read() if isinstance(records, Packed) else records)
    columns = {name: as_list(batch[name]) for name in sorted(result.names) if name in batch}
    # Pages may differ in the columns that they leave empty.
    cells = ([None if value is None else (name, repr(value)) for value in columns[name]] for name in columns)
    rows = array("q", [hash(tuple(filter(None, row))) for row in zip(*cells, strict=True)])
    for name in filter(IDENTIFIES.fullmatch, columns):
        ids = array("q", [hash((name, repr(value))) for value in columns[name]])
        if len(set(ids)) == len(ids) and None not in columns[name]:
            return RowMarks(rows, ids)
    return RowMarks(rows)
