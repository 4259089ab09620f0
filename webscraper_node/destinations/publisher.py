"""A destination folder, and the order of writes that keeps it whole whenever the process dies."""

import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from datetime import UTC, date, datetime
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from webscraper_node.config.sections.destination import Destination
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.destinations.dataset import Dataset, data_file
from webscraper_node.destinations.ledger import LEDGER, read_ledger, write_ledger
from webscraper_node.destinations.marks import Marks
from webscraper_node.destinations.report import FORMAT_VERSION, RUN_ID, RunReport
from webscraper_node.destinations.saved_work import read_compressed, write_compressed
from webscraper_node.destinations.stores.manifest import Manifest
from webscraper_node.destinations.stores.one_file import OneFile
from webscraper_node.destinations.stores.packages import Packages
from webscraper_node.destinations.stores.store import Delivery, EditableStore, Store, taken
from webscraper_node.errors import StorageError
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Settled
from webscraper_node.model.values import LedgerLine

KEPT_RUNS = 20

_KEPT_BASELINES = 10
_REPORT, _FILE_LIST = "run.json", "files.txt"
_FILE_LISTS = (_FILE_LIST, "images.txt")  # earlier releases wrote the second
_STATE = "state.sqlite.zst"
_RUN_FILE = re.compile(rf"runs/({RUN_ID})/(?:urls\.jsonl|run\.json|files\.txt|images\.txt)")
_STORED_FILE = re.compile(r"(?:images|files)/[0-9a-f]{64}(?:\.\w+)*")


class Target(NamedTuple):
    """Who publishes, and where."""

    name: str
    settings: Destination
    path: str
    partition: date | None
    is_partitioned: bool
    fingerprint: Callable[..., str]
    shown_settings: Callable[[], dict[str, Any]]
    file: Path | None

    @property
    def adds_a_package(self) -> bool:
        """And so replaces nothing."""
        return self.settings.mode == "append" and not self.partition


class Publisher:
    """The ledger, the reports, the images, the files and the state. The records are the store's."""

    def __init__(self, target: Target, connections: Connections) -> None:
        self.folder = connections.folder(target.path, target.settings.connection)
        self._target = target
        self._name = target.name
        self._settings = target.settings
        self._partition = target.partition
        self._connections = connections
        self._store = self._store_for(target.settings, target.is_partitioned)
        # Each partition has a report, a ledger and a state of its own.
        self._home = f"partitions/{target.partition}/" if target.partition else ""

    @property
    def location(self) -> str:
        return self.folder.location()

    def ledger_location(self, run_id: str) -> str:
        return self.folder.location(f"runs/{run_id}/{LEDGER}")

    def last_published(self) -> RunReport | None:
        """Also refuses a folder whose files this node would overwrite without having written them."""
        if self.folder.exists(_REPORT):
            return self._own_report(_REPORT)
        # A first run that died after its commit left its data, and its report only under runs/.
        runs = (self._own_report(name) for name in self._run_files() if name.endswith(_REPORT))
        if not any(report.status != "failed" for report in runs):
            for name in (data_file(self._settings.format), LEDGER):
                if self.folder.exists(name):
                    raise taken(self.folder, f"{name}, which this node did not write")
        return None

    def last_here(self) -> RunReport | None:
        """The last run that published, of this partition if there is one."""
        return self._report_at(self._home + _REPORT) if self._partition else self.last_published()

    def partitions(self) -> set[str]:
        """Those that were published here."""
        return {name.split("/")[1] for name in self.folder.names("partitions") if name.endswith(_REPORT)}

    def baseline(self) -> Baseline:
        """The last run with the same settings. If there is none, a run with the same output still shows what each URL gives."""
        secrets, last = self._connections.secrets, self.last_here()
        if last is None:
            other = self.last_published() if self._partition else None
            return Baseline(neighbour=other if other and self._reads_like(other) else None)
        fingerprint, ledger = self._target.fingerprint(), partial(read_ledger, self.folder, self._home)
        if last.fingerprint == fingerprint:
            return Baseline(last, ledger, secrets)
        run = f"runs/{last.baselines.get(fingerprint)}/"
        if same := self._report_at(run + _REPORT):
            return Baseline(same, partial(read_ledger, self.folder, run), secrets)
        return Baseline(None, ledger, secrets) if self._reads_like(last) else Baseline()

    def marks(self, remarks: list[str]) -> Marks | None:
        """Of `source.since`, unless the rows that they stand for are gone."""
        last = self.last_here()
        last = max(self._runs_after(last.run_id if last else ""), key=lambda run: run.run_id, default=last)
        if not (last and last.since):
            return None
        written_at, store = last.since.written_at, self._store
        if written_at and isinstance(store, EditableStore) and not store.has_rows_since(last, written_at):
            remarks.append(
                "the table lacks the rows of the last run, so source.since began again at its start"
            )
            return None
        return last.since

    def _runs_after(self, run_id: str) -> Iterator[RunReport]:
        """Those of this partition that have or may have committed. One that died just then is only under runs/."""
        for name in self._run_files():
            if name.endswith(_REPORT) and name.split("/")[1] > run_id:
                run = self._report_at(name)
                if run and run.status != "failed" and run.partition == self._partition:
                    yield run

    def _reads_like(self, report: RunReport) -> bool:
        pins = self._target.shown_settings()["columns"]
        return self._has_output_of(report) and report.node["columns"].keys() == pins.keys()

    def _has_output_of(self, report: RunReport) -> bool:
        output = self._target.shown_settings()["output"]
        return all(report.node["output"].get(name, value) == value for name, value in output.items())

    def check(self) -> None:
        """Fail before the crawl, not after it, if the destination cannot be used."""
        with self.folder.lock():
            self._store.check(self.last_published())

    def rehearse(self) -> None:
        self._store.rehearse(self.last_published())

    def earlier_spellings(self) -> Settled:
        manifest = Manifest.read(self.folder)
        return manifest.spellings if manifest else {}

    def earlier_paths(self) -> dict[str, str]:
        """A column keeps its meaning for as long as records of earlier runs stay beside the new ones."""
        last = self.last_published() if self._keeps_columns else None
        return last.column_paths if last and self._has_output_of(last) else {}

    @property
    def _keeps_columns(self) -> bool:
        return not isinstance(self._store, OneFile)

    def earlier_columns(self) -> Columns:
        return self._store.earlier_columns(self.last_published())

    @property
    def state_location(self) -> str:
        return self.folder.location(self._home + _STATE)

    def read_state(self, path: Path) -> None:
        """Copy the last incremental run's state to `path`, if there was one."""
        if self.folder.exists(self._home + _STATE):
            read_compressed(self.folder, self._home + _STATE, path)

    def stored_files(self) -> set[str]:
        return {*self.folder.names("images"), *self.folder.names("files")}

    def publish(self, delivery: Delivery, report: RunReport, on_commit: Callable[[], None]) -> RunReport:
        """Gives the report as stored: that of the first time if this run has committed before, or of a newer run."""
        run = f"runs/{report.run_id}"
        with self.folder.lock():
            previous = self.last_published()
            if previous and previous.run_id == report.run_id:
                return previous
            self._store.check(previous)
            attempt = self._report_at(f"{run}/{_REPORT}")
            if attempt and attempt.status == "published":
                report = attempt
            else:
                last = self.last_here()
                if newer := self._overtaken_by(report, last):
                    newer.remarks.append(
                        f"the run {report.run_id} published nothing, as this one started later and ended first"
                    )
                    return newer
                report.baselines = _baselines(report, last)
                if previous and self._keeps_columns:
                    report.remarks += _no_longer_filled(previous, report, delivery.columns)
                is_repeat = report.resumed or attempt is not None
                # The end of this block is the commit point.
                with self._store.writing(delivery, report, previous, is_repeat):
                    undecided = {"status": "publishing", "since": delivery.earlier_marks}
                    self._write_run(report.model_copy(update=undecided), delivery.ledger)
                    self._write_files(run, delivery)
                on_commit()
                report.finished_at = datetime.now(UTC)
                self._write_report(f"{run}/{_REPORT}", report)
            for home in dict.fromkeys((self._home, "")):
                last = self._report_at(home + _REPORT) if home else previous
                if report is not attempt or last is None or last.finished_at < report.finished_at:
                    self._announce(home, delivery, report, last)
            with suppress(StorageError):  # the data is out; the next run tidies up
                if (
                    report is not attempt
                    and self._settings.mode in ("replace", "merge")
                    and not self._partition
                ):
                    self._remove_unused_files(run, delivery.file_names)
                self._remove_old_runs(report)
        return report

    def _overtaken_by(self, report: RunReport, last: RunReport | None) -> RunReport | None:
        if self._target.adds_a_package:
            return None
        for other in (last, *self._runs_after(report.run_id)):
            if other and report.started_at < other.started_at <= datetime.now(UTC):
                return other
        return None

    def _announce(self, home: str, delivery: Delivery, report: RunReport, last: RunReport | None) -> None:
        with (
            self.folder.open(f"runs/{report.run_id}/{LEDGER}") as ledger,
            self.folder.create(home + LEDGER) as copy,
        ):
            shutil.copyfileobj(ledger, copy)
        if home == self._home and delivery.state:
            write_compressed(self.folder, home + _STATE, delivery.state)
        elif home == self._home and last and last.changes is not None:
            self.folder.delete([home + _STATE])
        if last and not home:
            self.folder.delete(self._store.leftovers(last))
        self._write_report(home + _REPORT, report)

    def record_failure(self, report: RunReport, ledger: Iterable[LedgerLine]) -> None:
        with self.folder.lock():
            attempt = self._report_at(f"runs/{report.run_id}/{_REPORT}")
            if attempt is None or attempt.status != "published":
                self._write_run(report, ledger)
            self._remove_old_runs(self.last_published())

    def dataset(
        self, report: RunReport, partitions: Collection[date] | None = None, newest_first: bool = False
    ) -> Dataset:
        """As that run stored it, whatever the node says now."""
        return self._store_of(report).dataset(report, partitions if report.partition else None, newest_first)

    def rename(self, name: str, location: str) -> None:
        """Give all that this node has stored to the node `name`, whose folder this is about to be, at `location`.

        The reports change first. If the process dies, they refuse the old node's runs, and renaming can be repeated.
        """
        files = [
            *self._run_files(),
            *self.folder.names("partitions"),
            *[_REPORT] * self.folder.exists(_REPORT),
        ]
        if not (files := [each for each in files if each.endswith(_REPORT)]):
            return
        with self.folder.lock(), ExitStack() as undo:
            reports = {each: self._own_report(each, or_of=name) for each in files}
            published = [report for report in reports.values() if report.status != "failed"]
            last = max(published, key=lambda report: report.run_id, default=None)
            with self._store_of(last).renaming(name) if last else nullcontext():
                for file, report in reports.items():
                    undo.callback(self._write_report, file, report)
                    self._write_report(file, _renamed(report, name, location))
            undo.pop_all()

    def _store_of(self, report: RunReport) -> Store:
        return self._store_for(Destination.model_validate(report.node["destination"]), bool(report.partition))

    def _store_for(self, settings: Destination, is_partitioned: bool) -> Store:
        if settings.table:
            from webscraper_node.destinations.stores.sql.table import SqlTable

            return SqlTable(
                self.folder, self._connections, settings.table, settings, self._name, is_partitioned
            )
        if settings.mode == "append" or is_partitioned:
            return Packages(self.folder, settings.format, is_partitioned)
        return OneFile(self.folder, settings.format)

    def _report_at(self, name: str) -> RunReport | None:
        return self._own_report(name) if self.folder.exists(name) else None

    def _own_report(self, name: str, or_of: str | None = None) -> RunReport:
        with self.folder.open(name) as file:
            try:
                report = RunReport.model_validate_json(file.read())
            except ValidationError:
                raise taken(self.folder, f"a {name} that this release cannot read") from None
        if report.format_version > FORMAT_VERSION:
            raise taken(self.folder, "a dataset of a later release of webscraper-node")
        if report.name not in (self._name, or_of):
            raise taken(self.folder, f"the dataset of the node {report.name}")
        return report

    def _write_run(self, report: RunReport, ledger: Iterable[LedgerLine]) -> None:
        write_ledger(self.folder, f"runs/{report.run_id}/", ledger)
        self._write_report(f"runs/{report.run_id}/{_REPORT}", report)

    def _write_report(self, name: str, report: RunReport) -> None:
        with self.folder.create(name) as file:
            file.write(f"{report.model_dump_json(indent=2)}\n".encode())

    def _write_files(self, run: str, delivery: Delivery) -> None:
        """The list goes first: it is how a later run knows which images and files are this node's to delete."""
        if not delivery.file_names:
            return
        with self.folder.create(f"{run}/{_FILE_LIST}") as file:
            file.writelines(f"{name}\n".encode() for name in delivery.file_names)
        present, large = self.stored_files(), []

        def small() -> Iterator[tuple[str, bytes]]:
            for name in filterfalse(present.__contains__, delivery.file_names):
                first, *more = islice(self._pieces(name, delivery), 2)
                if more:
                    large.append(name)
                else:
                    yield name, first

        self.folder.write_all(small())
        for name in large:
            with self.folder.create(name) as file:
                file.writelines(self._pieces(name, delivery))

    def _pieces(self, name: str, delivery: Delivery) -> Iterator[bytes]:
        try:
            yield from delivery.read_file(name)
        except KeyError:
            raise StorageError(
                f"{self.folder.location(name)} was deleted during the run; run again with --fresh"
            ) from None

    def _remove_unused_files(self, run: str, in_use: Collection[str]) -> None:
        for name in self._run_files():
            if name.endswith(_FILE_LISTS) and not name.startswith(run):
                with self.folder.open(name) as file:
                    written = (each for line in file for each in _STORED_FILE.findall(line.decode()))
                    self.folder.delete(filterfalse(in_use.__contains__, written))
                self.folder.delete([name])

    def _remove_old_runs(self, last: RunReport | None) -> None:
        names = self._run_files()
        recent = sorted({name.split("/")[1] for name in names})[-KEPT_RUNS:]
        recent += [last.run_id, *last.baselines.values()] if last else []
        self.folder.delete(n for n in names if n.split("/")[1] not in recent and not n.endswith(_FILE_LISTS))

    def _run_files(self) -> list[str]:
        return [name for name in self.folder.names("runs") if _RUN_FILE.fullmatch(name)]


def _renamed(report: RunReport, name: str, location: str) -> RunReport:
    names = {"name": name, "owner": report.owner and name, "node": report.node | {"name": name}}
    return report.model_copy(update=names | {"location": location})


def _no_longer_filled(previous: RunReport, report: RunReport, columns: Columns) -> list[str]:
    """With the same settings, the guards judge a column that goes missing."""
    if previous.fingerprint == report.fingerprint or not report.records or previous.table != report.table:
        return []
    found = set(map(str.casefold, columns))
    return [
        f"the node no longer gives the column {name}. It stays in the destination, and is empty in the rows "
        "that are written from now on. If you renamed it, update what reads it"
        for name in previous.columns
        if previous.fill_rates.get(name) and name.casefold() not in found
    ]


def _baselines(report: RunReport, last: RunReport | None) -> dict[str, str]:
    earlier = last.baselines or {last.fingerprint: last.run_id} if last else {}
    latest = sorted((earlier | {report.fingerprint: report.run_id}).items(), key=lambda each: each[1])
    return dict(latest[-_KEPT_BASELINES:])
