"""`mode: append` and `partitions`: a file for each run or partition, all with one schema."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import partial
from typing import IO, Any

from webscraper_node.columns.widening import shared_columns
from webscraper_node.connections.storage.folder import Create, Folder
from webscraper_node.destinations.dataset import Dataset, read_files
from webscraper_node.destinations.report import RUN_ID, RunReport
from webscraper_node.destinations.stores.manifest import Manifest, refuse_other_packages
from webscraper_node.destinations.stores.store import Delivery, Store, taken
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Batch


class Packages(Store):
    def __init__(self, folder: Folder, format_: str, is_partitioned: bool) -> None:
        self._folder = folder
        self._format = format_
        self._is_partitioned = is_partitioned
        self._holder = f"{format_} {'partitions' if is_partitioned else 'packages'}"
        # A dataset that was replaced at each run until now is the first package.
        stem = r"\d{4}-\d\d-\d\d" if is_partitioned else f"records|{RUN_ID}"
        self._file = re.compile(rf"data/({stem})\.{format_}")

    def check(self, previous: RunReport | None) -> None:
        refuse_other_packages(self._folder, self._holder)
        if manifest := Manifest.read(self._folder):
            if manifest.is_rewriting and (files := self._files()):  # a run died at its commit
                with self._folder.together("data") as create:
                    self._rewrite(files, manifest.types, create)
                self._end_rewriting(manifest)
            return
        if previous and (self._is_partitioned or previous.format != self._format):
            raise taken(self._folder, f"a {previous.format} dataset, which {self._holder} cannot add to")
        if not previous and (files := self._files()):
            raise taken(self._folder, f"{files[0]}, which this node did not write")

    def earlier_columns(self, previous: RunReport | None) -> Columns:
        manifest = self._manifest(previous)
        return {name: type_ for name, type_ in manifest.types.items() if name not in manifest.untyped}

    @contextmanager
    def writing(
        self, delivery: Delivery, report: RunReport, previous: RunReport | None, is_repeat: bool
    ) -> Iterator[None]:
        own = f"data/{report.partition or report.run_id}.{self._format}"
        files = self._files()
        manifest = self._manifest(previous)
        stored = manifest.types
        earlier = self.earlier_columns(previous) if files else {}

        def earlier_values(column: str) -> Iterator[Any]:
            for batch in read_files(self._folder, files, self._format, {column: stored[column]}):
                yield from batch.column(0).to_pylist(maps_as_pydicts="strict")

        untyped = {name: delivery.columns.get(name, stored[name]) for name in manifest.untyped if files}
        in_order = {name: (earlier | untyped)[name] for name in stored if files}
        shared = shared_columns(in_order, delivery.columns, earlier_values, delivery.values)
        manifest.spellings |= delivery.spellings
        manifest.adopt(shared, earlier, report)
        manifest.is_rewriting = bool(files) and list(shared.items()) != list(stored.items())
        with ExitStack() as commit:
            create: Create = self._folder.create
            if manifest.is_rewriting:
                create = commit.enter_context(self._folder.together("data"))
                self._rewrite([name for name in files if name != own], shared, create)
            self._write(commit.enter_context(create(own)), shared, manifest.batches(delivery, shared))
            yield
            manifest.write(self._folder)
        self._end_rewriting(manifest)

    def dataset(self, report: RunReport, partitions: Collection[date] | None, newest_first: bool) -> Dataset:
        files = self._files()[:: -1 if newest_first else 1]
        if partitions is not None:
            wanted = {f"data/{day}.{self._format}" for day in partitions}
            files = [name for name in files if name in wanted]
        columns = self._manifest(report).types  # after the listing, so that it covers every file listed
        read = partial(read_files, self._folder, files, self._format, columns)
        return Dataset(self._folder, self._folder.location("data"), columns, read)

    def _write(self, file: IO[bytes], columns: Columns, batches: Iterable[Batch]) -> None:
        from webscraper_node.destinations.stores.formats import FORMATS

        FORMATS[self._format].write(file, columns, batches)

    def _rewrite(self, names: list[str], columns: Columns, create: Create) -> None:
        """The same values, in wider columns."""
        for name in names:
            batches = read_files(self._folder, [name], self._format, columns)
            with create(name) as file:
                self._write(file, columns, (batch.to_pydict(maps_as_pydicts="strict") for batch in batches))

    def _end_rewriting(self, manifest: Manifest) -> None:
        if manifest.is_rewriting:
            manifest.is_rewriting = False
            manifest.write(self._folder)

    def _manifest(self, previous: RunReport | None) -> Manifest:
        manifest = Manifest.read(self._folder)
        if manifest and manifest.holder == self._holder:
            return manifest
        return Manifest(
            holder=self._holder, columns=previous.columns if previous and not previous.table else {}
        )

    def _files(self) -> list[str]:
        """Oldest first."""
        names = filter(self._file.fullmatch, self._folder.names("data"))
        return sorted(names, key=lambda name: not name.startswith("data/records"))
