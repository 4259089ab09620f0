"""A table as a destination's store. Each run is one transaction, and the table itself is never replaced."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import islice
from typing import TYPE_CHECKING

from webscraper_node.config.sections.destination import Destination, Table
from webscraper_node.connections.catalog import Connections
from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.dataset import Dataset, data_file
from webscraper_node.destinations.ledger import LEDGER, read_ledger
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.stores.manifest import Manifest, refuse_other_packages
from webscraper_node.destinations.stores.sql.cells import cells_of, read_rows
from webscraper_node.destinations.stores.sql.columns import column_for, fit_table, held_types, known_names
from webscraper_node.destinations.stores.sql.dialect import Dialect
from webscraper_node.destinations.stores.sql.duckdb import DuckDb
from webscraper_node.destinations.stores.sql.merge import VALID_FROM, Merge
from webscraper_node.destinations.stores.sql.ownership import (
    OWNER,
    UNMARKED,
    how_to_delete,
    mark_earlier_rows,
    refuse_namesake,
    rows_of,
)
from webscraper_node.destinations.stores.sql.postgresql import PostgreSql
from webscraper_node.destinations.stores.sql.sqlite import Sqlite
from webscraper_node.destinations.stores.store import Delivery
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.model.column_types import STRING, Columns
from webscraper_node.text.sql import literal, matching, quoted

if TYPE_CHECKING:
    import pyarrow as pa

_DIALECTS: dict[str, type[Dialect]] = {"postgresql": PostgreSql, "duckdb": DuckDb, "sqlite": Sqlite}
_READ_ROWS = 4096


class SqlTable:
    def __init__(
        self,
        folder: Folder,
        connections: Connections,
        table: Table,
        settings: Destination,
        node: str,
        is_partitioned: bool,
    ) -> None:
        if (kind := connections.database_kind(table.connection)) and kind not in _DIALECTS:
            raise ConfigError(
                f"destination.table.connection: {table.connection} is {kind}, and a table can be only in "
                "postgresql://, duckdb:// or sqlite://; name one of those, or remove destination.table and "
                "load the files in data/ from a downstream asset"
            )
        self._folder = folder
        self._database = connections.database(table.connection)
        self._table = table
        self._settings = settings
        self._node = node
        self._is_partitioned = is_partitioned
        self._mask = connections.secrets.mask

    def check(self, previous: RunReport | None) -> None:
        refuse_other_packages(self._folder)

    def rehearse(self, previous: RunReport | None) -> None:
        with self._transaction() as table:
            if not (existing := {name.lower() for name in table.declared()}):
                table.create({"url": STRING})
                return
            is_for_scraped_data = existing & {"url", "_url", OWNER} or self._manifest().columns
            if self._settings.mode != "append" and not is_for_scraped_data and table.has_rows():
                raise ConfigError(
                    f"destination.table.name: {self._table.name} has rows that no node wrote, and no column url; "
                    "name another table, or empty this one first"
                )
            self._refuse_to_drop_history(table, previous)

    def _refuse_to_drop_history(self, table: Dialect, previous: RunReport | None) -> None:
        """What an earlier mode kept, and this one would delete."""
        mode = self._settings.mode
        if mode == "append" and not self._is_partitioned:
            return
        existing, manifest = table.declared(), self._manifest()
        kept = {} if self._is_partitioned else {"_package_id": "`mode: append`", "_partition": "`partitions`"}
        if mode != "history":
            kept[VALID_FROM] = "`mode: history`"
        ours = {OWNER, *kept, *known_names(manifest).values()}
        earlier = previous.node["destination"]["mode"] if previous else None
        if mode == "replace" and earlier in ("merge", "upsert") and not self._is_partitioned:
            kept |= {name: f"`mode: {earlier}`" for name in existing if name not in ours}
        with_unmarked = self._has_unmarked_rows(manifest, previous)
        own = rows_of(self._node, existing, with_unmarked)
        for column, setting in kept.items():
            if column in existing and table.has_rows(f"{own} AND {quoted(column)} IS NOT NULL"):
                what = "the rows of earlier runs" if column in ours else f"your values in {column}"
                raise ConfigError(
                    f"destination.mode: {self._settings.mode} would delete {what}, which {self._table} still has. "
                    f"Put {setting} back, or name another table. If you do not need those rows, "
                    + how_to_delete(table, self._node, with_unmarked)
                )

    def earlier_columns(self, previous: RunReport | None) -> Columns:
        with self._transaction() as table:
            manifest, kinds = self._checked_manifest(table), table.kinds()
            names = known_names(manifest)
            names |= {name: name for name in kinds if name not in {*names, *names.values()}}
            return held_types(table, manifest, names)

    @contextmanager
    def writing(
        self, delivery: Delivery, report: RunReport, previous: RunReport | None, is_repeat: bool
    ) -> Iterator[None]:
        roles = (
            delivery.roles if self._settings.by_key and report.records else delivery.roles._replace(key=[])
        )
        # The few rows of a run may all have an empty list.
        known = {*delivery.columns, *(name for name in self._manifest().columns if name in roles.items)}
        if missing := [name for name in roles.key if name not in known]:
            raise RunError(
                f"destination.key: there is no column {missing[0]}; use some of {', '.join(delivery.columns)}"
            )
        with self._transaction() as table:
            manifest = self._checked_manifest(table)
            self._refuse_to_drop_history(table, previous)
            before = {name: type_ for name, type_ in manifest.types.items() if name not in manifest.untyped}
            names = fit_table(table, manifest, delivery, report, self._settings)
            self._take_ownership(table, manifest, delivery, report, previous)
            shared = manifest.types
            # JSON needs no widening, and would only gain keys that the site did not send.
            types = shared | {n: t for n, t in delivery.columns.items() if t.fields and shared[n].fields}
            columns = {names[name]: type_ for name, type_ in types.items()} | {OWNER: STRING}
            versioned_at = report.started_at if self._settings.mode == "history" else None
            cells = (
                [*part, [self._node] * len(part[0])]
                for part in cells_of(manifest.batches(delivery, types), types, is_compared=bool(versioned_at))
            )
            untyped = manifest.untyped
            scope = {OWNER: self._node}
            if report.partition:
                scope["_partition"] = str(report.partition)
            elif self._settings.mode == "append":
                scope["_package_id"] = report.run_id
            if self._settings.by_key:
                stored = {name: names[name] for name in types}
                merge = Merge(table, columns, roles.renamed(stored), scope, versioned_at)
                widened = {names[n]: type_ for n, type_ in before.items() if shared.get(n, type_) != type_}
                merge.apply(cells, delivery.has_all_rows, widened)
            else:
                # Looking for a package that cannot be there would read the whole table at every poll.
                if is_repeat or "_package_id" not in scope:
                    table.execute(f"DELETE FROM {table.name} WHERE {matching(scope)}")
                table.load(table.name, columns, cells)
            report.remarks += table.remarks
            manifest.first_filled = [name for name in untyped if name not in manifest.untyped]
            manifest.write(self._folder)
            yield
            table.execute("COMMIT")

    def has_rows_since(self, report: RunReport, time: datetime) -> bool:
        with self._transaction() as table:
            existing, stamp = table.declared(), column_for(self._manifest(), report, "fetched_at")
            conditions = [rows_of(self._node, existing)]
            if report.partition:
                conditions.append(
                    f"_partition = '{report.partition}'" if "_partition" in existing else "false"
                )
            if stamp in existing:
                conditions.append(f"{quoted(stamp)} >= {literal(time.isoformat())}")
            return bool(existing) and table.has_rows(" AND ".join(conditions))

    @contextmanager
    def renaming(self, name: str) -> Iterator[None]:
        """The node's rows get the new name when the block ends."""
        with self._transaction() as table:
            if OWNER in table.declared():
                if table.has_rows(matching({OWNER: name})):
                    raise ConfigError(
                        f"{self._table} has rows of another node called {name}; choose another name"
                    )
                table.execute(
                    f"UPDATE {table.name} SET {OWNER} = {literal(name)} WHERE {matching({OWNER: self._node})}"
                )
            yield
            table.execute("COMMIT")

    def leftovers(self, previous: RunReport) -> list[str]:
        return [] if previous.table else [data_file(previous.format)]

    def dataset(self, report: RunReport, partitions: Collection[date] | None, newest_first: bool) -> Dataset:
        manifest = self._manifest()
        columns, names = manifest.types, known_names(manifest)

        def read() -> Iterator["pa.RecordBatch"]:
            from webscraper_node.columns.arrow import typed_batch

            with self._database.driver(to_read=True) as connection:
                table = _DIALECTS[self._database.kind](connection, self._table)
                table.execute("BEGIN")
                if not (existing := table.declared()):
                    raise RunError(f"the table {self._table} is gone; run {report.name} again")
                present = {name: type_ for name, type_ in columns.items() if names[name] in existing}
                days = ", ".join([*(f"'{day}'" for day in partitions or ()), "NULL"])
                where = rows_of(self._node, existing, self._has_unmarked_rows(manifest, report))
                where += "" if partitions is None else f" AND _partition IN ({days})"
                stamps = ("_package_id", VALID_FROM, column_for(manifest, report, "fetched_at"))
                if newest_first and (stamp := next((each for each in stamps if each in existing), None)):
                    where += f" ORDER BY {quoted(stamp)} DESC NULLS LAST"
                rows = read_rows(table, {names[name]: type_ for name, type_ in present.items()}, where)
                while part := list(islice(rows, _READ_ROWS)):
                    yield typed_batch([dict(zip(present, row, strict=True)) for row in part], columns)

        return Dataset(self._folder, str(self._table), columns, read)

    def _has_unmarked_rows(self, manifest: Manifest, last: RunReport | None) -> bool:
        return manifest.has_unmarked_rows or bool(last and last.table == str(self._table) and not last.owner)

    def _take_ownership(
        self,
        table: Dialect,
        manifest: Manifest,
        delivery: Delivery,
        report: RunReport,
        previous: RunReport | None,
    ) -> None:
        """Adds the column that names a row's node, and marks the rows that the node wrote before there was one."""
        report.owner = self._node
        if OWNER not in table.declared():
            table.add(OWNER, STRING)
        has_written = previous is not None and previous.table == str(self._table)
        if previous and has_written and previous.owner:
            return
        last = previous if previous and has_written else report
        url, stamp = (column_for(manifest, last, name) for name in ("url", "fetched_at"))
        if not has_written:
            if url and (self._settings.mode != "append" or self._is_partitioned):
                refuse_namesake(table, self._node, url, delivery.hosts())
                if stamp and table.has_rows(f"{UNMARKED} AND {quoted(stamp)} IS NOT NULL"):
                    report.remarks.append(
                        f"{self._table} has scraped rows that name no node in {OWNER}. They stay; "
                        "if they are this node's old rows, delete them"
                    )
        elif last.node["destination"]["mode"] == "append" and not last.partition:
            manifest.has_unmarked_rows = True  # no run deletes them, so it need not be known whose they are
        elif url:
            homes = [
                "",
                *(
                    name.removesuffix(LEDGER)
                    for name in self._folder.names("partitions")
                    if name.endswith(LEDGER)
                ),
            ]
            ledger = (line for home in homes for line in read_ledger(self._folder, home))
            mark_earlier_rows(table, self._node, url, stamp, ledger, self._mask)

    def _manifest(self) -> Manifest:
        manifest, holder = Manifest.read(self._folder), f"the table {self._table}"
        return manifest if manifest and manifest.holder == holder else Manifest(holder=holder, is_table=True)

    def _checked_manifest(self, table: Dialect) -> Manifest:
        """The commit that was to give a column its first values may have failed."""
        manifest, existing = self._manifest(), table.declared()
        for name, stored in known_names(manifest).items():
            if (
                name in manifest.first_filled
                and stored in existing
                and not table.has_rows(f"{quoted(stored)} IS NOT NULL")
            ):
                manifest.untyped.append(name)
        return manifest

    @contextmanager
    def _transaction(self) -> Iterator[Dialect]:
        """Unless the block commits, closing the connection undoes it."""
        with self._database.driver() as connection:
            table = _DIALECTS[self._database.kind](connection, self._table)
            table.begin()
            yield table
