"""Which columns play which part in a load by key."""

from collections.abc import Callable, Collection

from webscraper_node.destinations.stores.store import ColumnRoles
from webscraper_node.engine.build.plan import Plan
from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.model.column_types import TIMESTAMP, Columns
from webscraper_node.text.criteria import squashed

_OF_A_RESPONSE = frozenset(("fetched_at", "status", "depth"))


def column_roles(
    plan: Plan, columns: Columns, parameters: Collection[str], is_item_column: Callable[[str], bool]
) -> ColumnRoles:
    def taken_from(sources: Collection[str]) -> list[str]:
        return [name for name in columns if plan.source_of(name) in sources]

    own = RESERVED_NAMES if plan.output.gives_rows else RESERVED_NAMES | _OF_A_RESPONSE
    stamps = taken_from(own & {"_fetched_at", "fetched_at"})
    since = squashed(plan.source_of(plan.source.since.column)) if plan.source.since else None
    return ColumnRoles(
        key=plan.destination.key,
        items=list(filter(is_item_column, {*columns, *plan.destination.key} - {*taken_from(parameters)})),
        parameters=taken_from(parameters),
        bookkeeping=[*RESERVED_NAMES, *taken_from(own)],
        since=next((name for name in columns if squashed(plan.source_of(name)) == since), None),
        fetched_at=next((name for name in stamps if columns[name] == TIMESTAMP), None),
    )
