"""A published dataset, for reading."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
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


@contextmanager
def _needing(library: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise ConfigError(f"to_{library} needs {library}; install it with: pip install {library}") from None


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
        table = self.to_arrow()
        with _needing("pandas"):
            import pandas as pd
        # pandas would make integers floats where there are nulls, at any depth, and round the large ones.
        frame = table.to_pandas(maps_as_pydicts="strict", integer_object_nulls=True)
        for name, type_ in self.columns.items():
            if type_.kind == "integer" and table[name].null_count:
                frame[name] = pd.Int64Dtype().__from_arrow__(table[name])
        return frame

    def to_polars(self) -> "pl.DataFrame":
        with _needing("polars"):
            import polars as pl
        return pl.DataFrame(self.to_arrow())

    def read_image(self, path: str) -> bytes:
        """The bytes of an image, by the `path` that a record's `images` gives."""
        with self._folder.open(path) as file:
            return file.read()
