"""columns.json: the schema that the records of many runs share.

It is written before a commit and run.json after, so whenever a run dies, its types can read all that is stored.
"""

from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel, ValidationError

from webscraper_node.columns.widening import widened
from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.stores.store import Delivery, taken
from webscraper_node.model.column_types import Columns, parse_type
from webscraper_node.model.records import Batch, Settled

MANIFEST = "columns.json"


class Manifest(BaseModel, defer_build=True):
    holder: str  # in words, such as "parquet packages"
    is_table: bool = False
    columns: dict[str, str] = {}
    untyped: list[str] = []  # these have had only nulls, so their first values may still choose the type
    first_filled: list[str] = []  # these left `untyped` in a table's last transaction
    table_names: dict[str, str] = {}  # where a table calls a column something else
    spellings: Settled = {}  # what decides 1,250 or 03/04/2026 in a later run
    has_unmarked_rows: bool = False  # the table has packages of release 0.2, which do not name their node
    is_rewriting: bool = False  # earlier files may not have these columns yet

    @classmethod
    def read(cls, folder: Folder) -> Self | None:
        if not folder.exists(MANIFEST):
            return None
        with folder.open(MANIFEST) as file:
            try:
                return cls.model_validate_json(file.read())
            except ValidationError:
                raise taken(folder, f"a {MANIFEST} that this release cannot read") from None

    def write(self, folder: Folder) -> None:
        with folder.create(MANIFEST) as file:
            file.write(f"{self.model_dump_json(indent=2)}\n".encode())

    @property
    def types(self) -> Columns:
        return {name: parse_type(type_) for name, type_ in self.columns.items()}

    def adopt(self, shared: Columns, earlier: Columns, report: RunReport) -> None:
        """Take on the shared types, and tell in the report where they are not what the user would expect."""
        pins = {name: pin.get("type") for name, pin in report.node["columns"].items()}
        for name, type_ in shared.items():
            if earlier.get(name, type_) != type_:
                report.remarks.append(f"{name} was widened from {earlier[name]} to {type_}")
            elif pins.get(name) and report.columns[name] != str(type_):
                way_out = "drop that column or the table" if self.is_table else "use another path"
                report.remarks.append(
                    f"{name} is pinned as {pins[name]}, but the destination holds it as {type_}; "
                    f"to start again, {way_out}"
                )
        self.untyped = [name for name in shared if name not in earlier and not pins.get(name)]
        self.columns = report.columns = {name: str(type_) for name, type_ in shared.items()}

    def batches(self, delivery: Delivery, types: Columns) -> Iterator[Batch]:
        """The run's records in these types, noting the columns that get their first values."""
        for batch in delivery.batches():
            self.untyped = [n for n in self.untyped if all(value is None for value in batch.get(n, ()))]
            yield widened(batch, delivery.columns, types)


def refuse_other_packages(folder: Folder, holder: str | None = None) -> None:
    """Packages cannot be fetched again, and cannot all be replaced atomically."""
    manifest = Manifest.read(folder)
    if manifest and not manifest.is_table and manifest.holder != holder:
        raise taken(folder, f"{manifest.holder}, which this format, mode or table would not add to")
