from codecs import BOM_UTF8
from decimal import Decimal

from webscraper_node.columns.arrow import typed_batch
from webscraper_node.designer.model.csv_export import csv_parts
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.model.column_types import parse_type

COLUMNS = {"=name": parse_type("string"), "price": parse_type("decimal"), "tags": parse_type("list<string>")}
HEADING = BOM_UTF8 + b'"\'=name","price","tags"\n'


def test_a_part_is_read_only_when_it_is_asked_for_and_text_stays_text():
    rows = [[{"=name": "=A1", "price": Decimal("-1.5"), "tags": ["x"]}], [], [{"=name": "a\nb"}]]
    batches = (typed_batch(rows.pop(0), COLUMNS) for _ in range(3))
    parts = csv_parts(Dataset(None, "", COLUMNS, lambda: batches))
    assert (next(parts), len(rows)) == (HEADING + b'"\'=A1",-1.5,"[""x""]"\n', 2)
    assert b"".join(parts) == b'"a\nb",,\n'
    assert list(csv_parts(Dataset(None, "", COLUMNS, lambda: iter(())))) == [HEADING]
