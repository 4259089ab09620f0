"""`mode: replace`: the records as one file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.dataset import Dataset, data_file, read_files
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.stores.manifest import MANIFEST, refuse_other_packages
from webscraper_node.destinations.stores.store import Delivery, Store
from webscraper_node.model.column_types import parse_type


class OneFile(Store):
    def __init__(self, folder: Folder, format_: str) -> None:
        self._folder = folder
        self._format = format_
        self._name = data_file(format_)

    def check(self, previous: RunReport | None) -> None:
        refuse_other_packages(self._folder)

    @contextmanager
    def writing(
        self, delivery: Delivery, report: RunReport, previous: RunReport | None, is_repeat: bool
    ) -> Iterator[None]:
        from webscraper_node.destinations.stores.formats import FORMATS

        with self._folder.create(self._name) as file:
            FORMATS[self._format].write(file, delivery.columns, delivery.batches())
            yield

    def leftovers(self, previous: RunReport) -> list[str]:
        if previous.table:
            return [MANIFEST]
        return [data_file(previous.format)] if previous.format != self._format else []

    def dataset(self, report: RunReport, partitions: Collection[date] | None, newest_first: bool) -> Dataset:
        columns = {name: parse_type(type_) for name, type_ in report.columns.items()}
        read = partial(read_files, self._folder, [self._name], self._format, columns)
        return Dataset(self._folder, self._folder.location(self._name), columns, read)
