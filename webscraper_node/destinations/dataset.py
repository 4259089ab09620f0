"""A published dataset, for reading."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def data_file(format_: str) -> str:
    return f"data/records.{format_}"


def read_files(
    folder: Folder, names: Iterable[str], format_: str, columns: Columns
) -> Iterator["pa.RecordBatch"]:
    from webscraper_node.destinations.stores.formats import FORMATS

    for name in names:
        with folder.open(name) as file:
            yield from FORMATS[format_].read(file, columns)


class Dataset:
    """The records at a destination, with the same types whatever holds them.

    `location` is the path or s3:// address of the data file, or of the folder of packages, or a table's name.
    """

    def __init__(
        self, folder: Folder, location: str, columns: Columns, read: Callable[[], Iterator["pa.RecordBatch"]]
    ) -> None:
        self._folder = folder
        self._read = read
        self.location = location
        self.columns = columns

    def __repr__(self) -> str:
        return f"Dataset({self.location!r})"

    def iter_batches(self) -> Iterator["pa.RecordBatch"]:
        """The records a part at a time, for a dataset that does not fit in memory."""
        return self._read()

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        from webscraper_node.columns.arrow import arrow_schema

        batches = list(self.iter_batches())
        return pa.Table.from_batches(batches) if batches else arrow_schema(self.columns).empty_table()

    def to_pandas(self) -> "pd.DataFrame":
        try:
            return self.to_arrow().to_pandas(maps_as_pydicts="strict")
        except ImportError:
            raise ConfigError("to_pandas needs pandas; install it with: pip install pandas") from None

    def read_image(self, path: str) -> bytes:
        """The bytes of an image, by the `path` that a record's `images` gives."""
        with self._folder.open(path) as file:
            return file.read()
