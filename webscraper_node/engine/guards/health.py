"""The health of columns: how many records have a value in each, now and in the last run."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, groupby
from math import sqrt
from operator import is_not
from typing import NamedTuple

from webscraper_node.destinations.report import ALL_HOSTS, Fill
from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.model.column_types import STRING, Columns, ColumnType
from webscraper_node.model.compact import Values, count_filled, runs
from webscraper_node.model.records import Batch
from webscraper_node.text.urls import host_of

FEW_RECORDS = 20  # below this, a list may halve by chance
WELL_FILLED = 0.5
_ALWAYS_FILLED = 0.98
_FEWEST_JUDGED = 3
MAX_HOSTS = 10_000  # the largest are kept in run.json
_BEYOND_CHANCE = 2.4  # standard errors: 3 of 3 to 0 of 3 is, and 3 of 3 to 0 of 1 is not
_is_not_null = partial(is_not, None)
_DIGIT = re.compile(r"\d")


class Collapse(NamedTuple):
    column: str
    before: float
    now: float
    records: int

    def __str__(self) -> str:
        return f"the column {self.column} was filled in {self.before:.0%} of the records, and now is in {self.now:.0%}"


class FillCounter:
    """Stale records are left out, since they would hide what happened to the fresh ones."""

    def __init__(
        self, columns: Columns, ignored: Collection[str], by_host: bool, had_figures: Collection[str] = ()
    ) -> None:
        """`had_figures` are the columns that held numbers or dates in the last run."""
        self._columns = {
            n: type_ for n, type_ in columns.items() if n not in RESERVED_NAMES and n not in ignored
        }
        self._figures = {n: 0 for n, type_ in self._columns.items() if n in had_figures and type_ == STRING}
        self._by_host = by_host
        self._records: Counter[str] = Counter()
        self._filled: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, batch: Batch, urls: Sequence[str]) -> None:
        if "stale" in batch.get("_change", ()):
            fresh = [change != "stale" for change in batch["_change"]]
            batch = {name: list(compress(batch[name], fresh)) for name in self._columns}
            urls = list(compress(urls, fresh))
        for name in self._figures:
            self._figures[name] += sum(1 for value in batch[name] if value and _DIGIT.search(value))
        start = 0
        for host, count in _runs_of_hosts(urls) if self._by_host else [(ALL_HOSTS, len(urls))]:
            self._records[host] += count
            for name, type_ in self._columns.items():
                values = batch[name] if count == len(urls) else batch[name][start : start + count]
                self._filled[host].update(dict(_filled(name, type_, values)))
            start += count

    def figures(self) -> Fill | None:
        """For the columns that have turned into text: how many of their values still have a digit."""
        return _fill(records, self._figures) if (records := self._records.total()) else None

    def fills(self) -> dict[str, Fill]:
        """Of all the records, and of each host's."""
        if not (records := self._records.total()):
            return {}
        whole: Counter[str] = Counter()
        for filled in self._filled.values():
            whole.update(filled)
        hosts = [(host, n) for host, n in self._records.most_common(MAX_HOSTS) if n] if self._by_host else []
        return {ALL_HOSTS: _fill(records, whole)} | {host: _fill(n, self._filled[host]) for host, n in hosts}


def collapses(before: Fill | None, now: Fill | None, max_drop: float) -> list[Collapse]:
    if not (before and now):
        return []
    found: list[Collapse] = []
    for column, old in before.rates.items():
        new = now.rates.get(column, 0)
        if old < WELL_FILLED or old - new <= max_drop * old:
            continue
        share = (old * before.records + new * now.records) / (before.records + now.records)
        error = sqrt(share * (1 - share) * (1 / before.records + 1 / now.records))
        is_wiped_out = (old, new) == (1, 0) and now.records >= before.records
        is_inside_another = any(column.startswith(f"{each.column}.") for each in found)
        if (is_wiped_out or old - new >= _BEYOND_CHANCE * error) and not is_inside_another:
            found.append(Collapse(column, old, new, round((old - new) * now.records)))
    return found


def expected_of_increment(before: Mapping[str, Fill], now: Mapping[str, Fill]) -> dict[str, Fill]:
    """The rows that changed are no fair sample: new orders all lack a shipping date.

    So only a column that nearly every row has is expected, and of a few rows only that the answers still name it.
    """
    expected = {}
    for host, fill in now.items():
        if (old := before.get(host)) and fill.records >= _FEWEST_JUDGED:
            rates = {
                column: rate
                for column, rate in old.rates.items()
                if rate >= _ALWAYS_FILLED and (fill.records >= FEW_RECORDS or _is_absent(column, fill))
            }
            expected[host] = Fill(records=old.records, rates=rates)
    return expected


def _is_absent(column: str, fill: Fill) -> bool:
    return column not in fill.rates and "." not in column


def pooled(before: Mapping[str, Fill], now: Mapping[str, Fill]) -> dict[str, Fill]:
    """The rates of all increments together."""
    together = dict(now)
    for host in now.keys() & before.keys():
        old, new = before[host], now[host]
        filled = {
            column: round(old.rates.get(column, 0) * old.records + new.rates.get(column, 0) * new.records)
            for column in old.rates | new.rates
        }
        together[host] = _fill(old.records + new.records, filled)
    return together


def collapsed_hosts(
    before: Mapping[str, Fill], now: Mapping[str, Fill], max_drop: float
) -> dict[str, Collapse]:
    found = (
        (host, collapses(before.get(host), fill, max_drop)) for host, fill in now.items() if host != ALL_HOSTS
    )
    return {host: each[0] for host, each in found if each}


def _runs_of_hosts(urls: Sequence[str]) -> Iterator[tuple[str, int]]:
    pages = ((host_of(url) or url.partition("/")[0] or "file:", count) for url, count in runs(urls))
    return ((host, sum(count for _, count in run)) for host, run in groupby(pages, lambda page: page[0]))


def _filled(name: str, type_: ColumnType, values: Values) -> Iterator[tuple[str, int]]:
    """With the fields of a struct, as `customer.name`."""
    yield name, count_filled(values, bool if type_.kind == "string" or type_.fields else _is_not_null)
    for field, inner in type_.fields if type_.kind == "struct" else ():
        yield from _filled(f"{name}.{field}", inner, [value.get(field) for value in values if value])


def _fill(records: int, filled: Mapping[str, int]) -> Fill:
    return Fill(records=records, rates={name: round(count / records, 6) for name, count in filled.items()})
