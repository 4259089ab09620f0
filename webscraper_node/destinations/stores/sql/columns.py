"""A table's columns: their names and types, and fitting them to a run's."""

from collections.abc import Iterator, Sequence
from typing import Any

from webscraper_node.columns.convert import fitter
from webscraper_node.columns.numbers import NUMBERS
from webscraper_node.columns.widening import shared_columns
from webscraper_node.config.sections.destination import Destination
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.stores.manifest import Manifest
from webscraper_node.destinations.stores.sql.cells import read_rows
from webscraper_node.destinations.stores.sql.dialect import FEWER_COLUMNS, Dialect, kind_of
from webscraper_node.destinations.stores.sql.names import table_names
from webscraper_node.destinations.stores.sql.ownership import (
    OWNER,
)
from webscraper_node.destinations.stores.store import Delivery
from webscraper_node.errors import RunError
from webscraper_node.model.column_types import SCALAR_KINDS, STRING, Columns, ColumnType
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.sql import quoted


def fit_table(
    table: Dialect, manifest: Manifest, delivery: Delivery, report: RunReport, settings: Destination
) -> dict[str, str]:
    """Create the table, or add and widen columns. Gives the table's name for each column."""
    kinds = table.kinds()
    known = {name: stored for name, stored in known_names(manifest).items() if stored in kinds}
    # A column that the node now spells in another letter case goes on in its old place.
    respelled = {name.casefold() for name in delivery.columns if name not in known}
    known = {n: s for n, s in known.items() if n in delivery.columns or n.casefold() not in respelled}
    names = table_names(delivery.columns, known, kinds, table)
    # Another node may have given a column its first values.
    manifest.untyped = [
        name
        for name in manifest.untyped
        if name not in known
        or kinds[known[name]] == kind_of(delivery.columns.get(name, manifest.types[name]))
        or not table.has_rows(f"{quoted(known[name])} IS NOT NULL")
    ]
    earlier = held_types(table, manifest, names)

    def earlier_values(name: str) -> Iterator[Any]:
        fit = fitter(earlier[name])
        return (fit(value) for (value,) in read_rows(table, {names[name]: earlier[name]}))

    shared = shared_columns(earlier, delivery.columns, earlier_values, delivery.values)
    shared |= {name: type_ for name, type_ in manifest.types.items() if name in known and name not in shared}
    if settings.by_key and (settings.mode == "history" or not delivery.has_all_rows):
        _refuse_keys_as_text(delivery.roles.key, earlier, shared)
    count = len({*kinds, OWNER, *(names[name] for name in shared)})
    if table.MAX_COLUMNS and count > table.MAX_COLUMNS:
        raise RunError(
            f"destination.table: {settings.table} would have {count:,} columns, and its database allows at most "
            f"{table.MAX_COLUMNS:,}; {FEWER_COLUMNS}"
        )
    if not kinds:
        table.create({names[name]: type_ for name, type_ in shared.items()})
    for name, type_ in shared.items() if kinds else ():
        kind = kinds.get(names[name])
        if names[name] not in kinds:
            table.add(names[name], type_)
        elif name in earlier or name in manifest.untyped:
            is_held = kind in (None, kind_of(type_)) or (kind == "number" and type_.kind in NUMBERS)
            if not is_held:
                table.alter(names[name], earlier.get(name, STRING), type_)
    users = {
        name: type_ for name, type_ in shared.items() if names[name] in kinds and name not in manifest.untyped
    }
    manifest.spellings |= delivery.spellings
    manifest.adopt(shared, users | earlier, report)
    manifest.table_names = {name: stored for name, stored in names.items() if name != stored}
    report.remarks += [
        f"{excerpt(repr(name), 80)} is the table's column {stored}"
        for name, stored in manifest.table_names.items()
        if stored not in kinds
    ]
    return names


def _refuse_keys_as_text(key: Sequence[str], earlier: Columns, shared: Columns) -> None:
    """The table no longer knows how the site wrote a time or a fraction, so its rows would be added again."""
    for name in key:
        old = earlier.get(name)
        if old and old.kind in ("float", "decimal", "date", "timestamp") and shared.get(name) == STRING:
            raise RunError(
                f"destination.key: {name} has been {old}, but this run has a value of another type. If "
                f"the column became text, the keys in the table might no longer match. Set columns.{name} "
                f"to {old} to see that value, "
                "or set it to string and load a new table"
            )


def known_names(manifest: Manifest) -> dict[str, str]:
    return {name: manifest.table_names.get(name, name) for name in manifest.columns}


def column_for(manifest: Manifest, report: RunReport, own: str) -> str | None:
    """The table's name for one of the columns that every format has, which a pin may have renamed."""
    renamed = {pin.get("from") or name: name for name, pin in report.node["columns"].items()}
    names = (renamed.get(source, source) for source in (f"_{own}", own))
    return next((known_names(manifest)[name] for name in names if name in manifest.columns), None)


def held_types(table: Dialect, manifest: Manifest, names: dict[str, str]) -> Columns:
    """The types that the table holds these columns in. Only the manifest knows what is inside JSON."""
    kinds, noted, earlier = table.kinds(), manifest.types, {}
    for name, stored in names.items():
        kind, type_ = kinds.get(stored), noted.get(name)
        if name in manifest.untyped:
            continue
        if kind in SCALAR_KINDS:
            earlier[name] = ColumnType(kind)
        elif type_ and ((kind == "json" and type_.fields) or (kind == "number" and type_.kind in NUMBERS)):
            earlier[name] = type_
    return earlier
