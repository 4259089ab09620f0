"""What the user's own IO manager is given.

Dagster's database IO managers make a table once. After that they delete its rows and insert the new ones, often by
position, and the database casts them: 4.5 becomes 4 in a column of integers.
"""

import json
from typing import TYPE_CHECKING, Any

from webscraper_node.columns.convert import column_fitter
from webscraper_node.columns.widening import shared_columns
from webscraper_node.config.sections.dagster import FrameType
from webscraper_node.connections.storage.folder import Folder
from webscraper_node.dagster import frames, metadata, names
from webscraper_node.dagster.launchpad import ACCEPT_COLUMNS
from webscraper_node.dagster.step import Step
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.published import open_dataset
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns, parse_type
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:
    import pyarrow as pa

_COLUMNS = "columns_handed_over"
_FILE = "handed_over.json"


def handed_type(step: Step) -> FrameType | None:
    """None if the node has no IO manager of the user's."""
    if not step.node.dagster.io_manager_key:
        return None
    frame_type = step.node.dagster.io_type or frames.type_taken_by(_io_manager(step))
    frames.require(frame_type)
    return frame_type


def table_to_hand_over(step: Step, reports: list[RunReport]) -> tuple["pa.Table", dict[str, Any]]:
    """Also the metadata by which the next run knows its columns."""
    days = [report.partition for report in reports if report.partition] or None
    dataset = open_dataset(step.node, partitions=days, connections=step.connections)
    table, found = dataset.to_arrow(), dataset.columns
    earlier = _last_handed(step)
    filled = {name: type_ for name, type_ in found.items() if table[name].null_count < table.num_rows}
    if not (earlier and frames.is_database(_io_manager(step))):
        columns = {name: found[name] for name in earlier | found if name in found}
    elif step.context.op_config[ACCEPT_COLUMNS]:
        columns = earlier | {name: found[name] for name in found if name in filled or name not in earlier}
    else:
        _refuse_changes(step, table, filled, earlier)
        columns = earlier
    # No table is made for no rows. Pairs keep their order, as the keys of metadata do not.
    kept = columns if table.num_rows else earlier
    return _fitted(table, found, columns), {_COLUMNS: [[name, str(type_)] for name, type_ in kept.items()]}


def remember(step: Step, facts: dict[str, Any]) -> None:
    """Also in the destination, as Dagster forgets its runs when it has no DAGSTER_HOME."""
    folder = _folder(step)
    with folder.lock(), folder.create(_FILE) as file:
        file.write(json.dumps(facts).encode())


def _last_handed(step: Step) -> Columns:
    facts = metadata.last_facts(step.context.instance, names.dataset_key(step.node))
    if _COLUMNS not in facts and (folder := _folder(step)).exists(_FILE):
        with folder.open(_FILE) as file:
            facts = json.load(file)
    return {name: parse_type(type_) for name, type_ in facts.get(_COLUMNS, [])}


def _folder(step: Step) -> Folder:
    return step.connections.folder(step.node.destination_path, step.node.destination.connection)


def _io_manager(step: Step) -> object:
    return getattr(step.context.resources, names.io_manager_key(step.node))


def _refuse_changes(step: Step, table: "pa.Table", filled: Columns, earlier: Columns) -> None:
    needed = shared_columns(earlier, filled, lambda name: (), lambda name: _values(table, name))
    changes = [
        f"{excerpt(name)} was {earlier[name]} and is now {type_}"
        if name in earlier
        else f"{excerpt(name)} is new"
        for name, type_ in filled.items()
        if needed[name] != earlier.get(name)
    ]
    if changes:
        raise ConfigError(
            f"dagster.io_manager_key: the records are published, but do not fit the table of "
            f"{names.io_manager_key(step.node)}, which was left as it was: {'; '.join(changes[:10])}. "
            f"Alter or drop that table, then launch a run with `{ACCEPT_COLUMNS}: true`"
        )


def _fitted(table: "pa.Table", found: Columns, columns: Columns) -> "pa.Table":
    import pyarrow as pa

    from webscraper_node.columns.arrow import arrow_type

    def column(name: str) -> Any:
        type_ = columns[name]
        if name not in found:
            return pa.nulls(table.num_rows, arrow_type(type_))
        if found[name] == type_:
            return table[name]
        return pa.array(column_fitter(type_)(_values(table, name)), arrow_type(type_))

    return pa.table({name: column(name) for name in columns})


def _values(table: "pa.Table", name: str) -> list[Any]:
    values: list[Any] = table[name].to_pylist(maps_as_pydicts="strict")
    return values
