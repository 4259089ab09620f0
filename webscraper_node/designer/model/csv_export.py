"""A dataset as CSV, a part at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO

from webscraper_node.destinations.dataset import Dataset
from webscraper_node.model.records import Batch


def csv_parts(dataset: Dataset) -> Iterator[bytes]:
    """As `destination.format: csv` writes it, so no text can run as a formula.

    The first part has rows too, so whoever takes it knows that the data can be read.
    """
    from webscraper_node.destinations.stores.formats import FORMATS

    def written(*batches: Batch) -> bytes:
        FORMATS["csv"].write(file := BytesIO(), dataset.columns, batches)
        return file.getvalue()

    heading = written()
    rows = (
        written(batch.to_pydict(maps_as_pydicts="strict"))[len(heading) :] for batch in dataset.iter_batches()
    )
    yield BOM_UTF8 + heading + next(rows, b"")  # without the mark, Excel does not read it as UTF-8
    yield from rows
