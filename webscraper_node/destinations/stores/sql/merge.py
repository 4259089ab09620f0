"""`merge`, `upsert` and `history`: keeping a table in step by key, and leaving the user's own columns alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from webscraper_node.columns.ordinals import as_ordinal, rank_of
from webscraper_node.columns.respelling import is_respelled
from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect
from webscraper_node.destinations.stores.sql.ownership import OWNER
from webscraper_node.destinations.stores.store import ColumnRoles
from webscraper_node.errors import RunError
from webscraper_node.model.column_types import INTEGER, STRING, ColumnType
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.plurals import counted
from webscraper_node.text.sql import listed, literal, matching, quoted

VALID_FROM, VALID_TO = "_valid_from", "_valid_to"

_NEW, _ORDER, _RANKS = "webscraper_new", "webscraper_order", "webscraper_ranks"
_MANY_ROWS = 20
_ROWS_AT_ONCE = 20_000


class Merge:
    """`scope` has the columns and values of the rows that this run answers for.

    With `versioned_at`, a row that is gone or has changed is closed at that time, and stays.
    """

    def __init__(
        self,
        table: Dialect,
        columns: Mapping[str, ColumnType],
        roles: ColumnRoles,
        scope: Mapping[str, str],
        versioned_at: datetime | None,
    ) -> None:
        self._table = table
        self._columns = columns
        self._roles = roles
        self._scope = scope
        self._now = literal(versioned_at.isoformat()) if versioned_at else None
        self._parent = [name for name in roles.key if name not in roles.items]
        # A parent without items has one row, where the item's part of the key is null.
        self._nullable = [name for name in roles.key if name in roles.items and self._parent]
        self._required = [name for name in roles.key if name not in self._nullable]
        self._ids = [name for name in columns if name.lower() == "id" and name not in roles.parameters]
        self._same_parent = _equal(self._parent)
        if self._ids and set(roles.key) - set(roles.parameters) <= set(roles.items):
            # The items have ids of their own. Two shops may still number their orders alike.
            self._parent = [*self._ids, *roles.parameters]
            self._same_parent = f"{_equal(self._ids)} AND {self._alike(roles.parameters)}"
        self._data = [name for name in columns if name not in roles.bookkeeping and name != OWNER]
        self._current = matching(scope, "kept.") + (f" AND kept.{VALID_TO} IS NULL" if self._now else "")
        self._same_key = f"{_equal(self._required)} AND {self._alike(self._nullable)}"

    def apply(self, batches: Iterable[Cells], has_all_rows: bool, widened: Mapping[str, ColumnType]) -> None:
        """Unless the run `has_all_rows`, a row that it lacks is not gone. `widened` has the last run's types."""
        table, columns = self._table, self._columns
        table.execute(
            f"CREATE TEMP TABLE {_NEW} AS SELECT {listed(columns)}, 0 AS {_ORDER} FROM {table.name} LIMIT 0"
        )
        table.load(_NEW, {**columns, _ORDER: INTEGER}, _numbered(batches))
        if self._now:
            self._open_earlier_rows()
        if not self._roles.key:  # there are no records, and so the key may have no columns
            if has_all_rows:
                self._remove("true")
            return
        table.prepare_for_joins(_NEW, [*self._required, *self._nullable])
        self._settle_repeats(may_repeat=not has_all_rows)
        is_missing = f"NOT {_in_run(self._same_key)}"
        if has_all_rows:
            self._warn_if_most(is_missing)
            self._remove(is_missing)
        elif self._has_items:
            self._remove_items(f"{_in_run(self._same_parent)} AND {is_missing}")
        if self._now:
            for name in widened.keys() & {*self._data} - {*self._roles.key}:
                self._respell(name, widened[name])
            self._remove(_in_run(f"{self._same_key} AND NOT ({self._alike(self._data)})"))
        self._update_and_insert()

    def _respell(self, name: str, earlier: ColumnType) -> None:
        """The float 4.5 became the text `4.5`. If the site writes `4.50`, that is no new version."""
        table, column, same = self._table, quoted(name), f"{self._current} AND {self._same_key}"
        differing = table.stream(
            f"SELECT {_ORDER}, CAST(kept.{column} AS TEXT), CAST({_NEW}.{column} AS TEXT) "
            f"FROM {table.name} AS kept JOIN {_NEW} ON {same} WHERE NOT ({self._alike([name])})"
        )
        rows = [order for order, stored, new in differing if is_respelled(name, stored, new, earlier)]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            table.execute(
                f"UPDATE {table.name} AS kept SET {column} = {_NEW}.{column} FROM {_NEW} "
                f"WHERE {same} AND {_ORDER} IN ({', '.join(map(str, rows[start : start + _ROWS_AT_ONCE]))})"
            )

    def _update_and_insert(self) -> None:
        table, columns = self._table, self._columns
        same = f"{self._current} AND {self._same_key}"
        fixed = {*self._roles.key, *self._scope, *((*self._data, VALID_FROM) if self._now else ())}
        changes = ", ".join(
            f"{quoted(name)} = {_NEW}.{quoted(name)}" for name in columns if name not in fixed
        )
        table.execute(f"UPDATE {table.name} AS kept SET {changes} FROM {_NEW} WHERE {same}")
        table.execute(
            f"INSERT INTO {table.name} ({listed(columns)}) SELECT {listed(columns, f'{_NEW}.')} FROM {_NEW} "
            f"LEFT JOIN {table.name} AS kept ON {same} WHERE kept.{OWNER} IS NULL"
        )

    def _remove(self, condition: str) -> None:
        name, where = self._table.name, f"WHERE {self._current} AND {condition}"
        if self._now:
            self._table.execute(f"UPDATE {name} AS kept SET {VALID_TO} = {self._now} {where}")
        else:
            self._table.execute(f"DELETE FROM {name} AS kept {where}")

    def _open_earlier_rows(self) -> None:
        """The rows that another mode left are the first versions."""
        start = quoted(self._roles.fetched_at) if self._roles.fetched_at else "NULL"
        self._table.execute(
            f"UPDATE {self._table.name} AS kept SET {VALID_FROM} = coalesce({start}, {self._now}) "
            f"WHERE {self._current} AND {VALID_FROM} IS NULL"
        )

    def _count(self, condition: str) -> int:
        query = f"SELECT count(*) FROM {self._table.name} AS kept WHERE {self._current} AND {condition}"
        return int(self._table.execute(query).fetchall()[0][0])

    def _warn_if_most(self, is_missing: str) -> None:
        if not self._now and _MANY_ROWS <= (held := self._count("true")) < 2 * (
            gone := self._count(is_missing)
        ):
            self._table.remarks.append(
                f"the merge deleted {gone:,} of {held:,} rows. If the source gives only what changed, use mode: upsert"
            )

    @property
    def _has_items(self) -> bool:
        """Whether a parent that changed comes with all its items. It does not if the items are what is new."""
        roles = self._roles
        names_a_parent = any(name not in roles.parameters for name in self._parent)
        names_an_item = any(name in roles.items for name in roles.key)
        return bool(names_an_item and names_a_parent and roles.since and roles.since not in roles.items)

    @cached_property
    def _is_parent_known(self) -> bool:
        """Not if the key has only a column that parents share, such as the account of an order and its line's id."""
        roles = self._roles
        if self._ids:
            return set(self._ids) <= set(self._parent)
        in_one_answer = listed([*self._parent, *filter(None, [roles.fetched_at])])
        return not any(
            self._table.execute(
                f"SELECT 1 FROM {rows} GROUP BY {in_one_answer} HAVING {self._differs_in_time} LIMIT 1"
            ).fetchall()
            for rows in (_NEW, f"{self._table.name} AS kept WHERE {self._current}")
        )

    @property
    def _differs_in_time(self) -> str:
        return f"count(DISTINCT {quoted(self._roles.since or '')}) > 1"

    def _remove_items(self, is_gone: str) -> None:
        if gone := self._count(is_gone):
            if self._is_parent_known:
                self._remove(is_gone)
            else:
                self._table.remarks.append(
                    f"{counted(gone, 'row')} may belong to items that were removed from their list. They "
                    "stay, because destination.key does not have the id of the row that holds the list"
                )

    def _settle_repeats(self, may_repeat: bool) -> None:
        """A row that changes during a run may come twice. Rows that differ in another way have a wrong key."""
        roles = self._roles
        if self._has_items:
            query = (
                f"SELECT 1 FROM {_NEW} GROUP BY {listed(self._parent)} HAVING {self._differs_in_time} LIMIT 1"
            )
            if self._table.execute(query).fetchall() and self._is_parent_known:
                self._keep_the_latest(self._parent)
        if may_repeat and self._bad_key():
            if roles.since:
                self._keep_the_latest(roles.key)
            data = (name for name in self._data if name in roles.key or name not in roles.parameters)
            self._keep_the_first(", ".join(self._comparable(name) for name in data), f"{_ORDER} DESC")
        if problem := self._bad_key():
            raise RunError(
                f"destination.key: {problem}; "
                "name columns that always have a value, and that together identify a record"
            )

    def _keep_the_latest(self, key: Sequence[str]) -> None:
        """Among the rows of one request: those of two requests may be different things with the same id."""
        group = ", ".join(map(self._comparable, dict.fromkeys([*key, *self._roles.parameters])))
        self._keep_the_first(group, f"{self._recency} DESC NULLS LAST")

    @cached_property
    def _recency(self) -> str:
        """What sorts the rows by `since`. As text, 999 would follow 1000, and Saturday the next Monday."""
        table, name = self._table, self._roles.since or ""
        if self._columns[name] != STRING:
            return quoted(name)
        text, ranked = f"CAST({_NEW}.{quoted(name)} AS TEXT)", []
        for (value,) in table.execute(f"SELECT DISTINCT {text} FROM {_NEW} WHERE {text} <> ''").fetchall():
            with suppress(ValueError):
                ranked.append((rank_of(as_ordinal(value)), value))
        texts = [value for _, value in sorted(ranked)]
        table.execute(f"CREATE TEMP TABLE {_RANKS} (spelling TEXT PRIMARY KEY, recency BIGINT)")
        table.load(_RANKS, {"spelling": STRING, "recency": INTEGER}, [[texts, list(range(len(texts)))]])
        return f"(SELECT recency FROM {_RANKS} WHERE spelling = {text})"

    def _keep_the_first(self, group: str, order: str) -> None:
        ranked = f"SELECT {_ORDER}, rank() OVER (PARTITION BY {group} ORDER BY {order}) AS place FROM {_NEW}"
        self._table.execute(
            f"DELETE FROM {_NEW} WHERE {_ORDER} IN (SELECT {_ORDER} FROM ({ranked}) AS ranked WHERE place > 1)"
        )

    def _bad_key(self) -> str | None:
        key = self._roles.key
        is_null = " OR ".join(f"{quoted(name)} IS NULL" for name in self._required)
        query = f"SELECT count(*), {listed(key)} FROM {_NEW} GROUP BY {listed(key)} HAVING count(*) > 1 OR {is_null}"
        for count, *values in self._table.execute(f"{query} LIMIT 1").fetchall():
            shown = ", ".join(
                f"{name} = {excerpt(repr(value), 80)}" for name, value in zip(key, values, strict=True)
            )
            return f"{count:,} of the records {'has' if count == 1 else 'have'} {shown}"
        return None

    def _alike(self, names: Sequence[str]) -> str:
        """Two nulls are alike."""
        old, new = (
            ", ".join(self._comparable(name, side) for name in names) for side in ("kept.", f"{_NEW}.")
        )
        return f"({old}) {self._table.IS_ALIKE} ({new})" if names else "true"

    def _comparable(self, name: str, side: str = "") -> str:
        """PostgreSQL's `json` cannot be compared."""
        return f"CAST({side}{quoted(name)} AS TEXT)" if self._columns[name].fields else side + quoted(name)


def _equal(names: Sequence[str]) -> str:
    return " AND ".join(f"kept.{name} = {_NEW}.{name}" for name in map(quoted, names))


def _in_run(condition: str) -> str:
    return f"EXISTS (SELECT 1 FROM {_NEW} WHERE {condition})"


def _numbered(batches: Iterable[Cells]) -> Iterator[Cells]:
    count = 0
    for batch in batches:
        yield [*batch, list(range(count, count := count + len(batch[0])))]
