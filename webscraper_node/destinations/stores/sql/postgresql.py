"""PostgreSQL: loading by COPY."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from webscraper_node.config.sections.destination import Table
from webscraper_node.connections.databases.database import LOCK_WAIT_S
from webscraper_node.destinations.stores.sql.dialect import FEWER_COLUMNS, Cells, Dialect
from webscraper_node.errors import RunError, StorageError
from webscraper_node.model.column_types import ColumnType
from webscraper_node.text.sql import listed, literal

_ESCAPE = re.compile(r"\\u0000|\\.")
_JSON_START = re.compile(r'\s*[\[{"]')
_TRY_S = 1.0  # every new reader queues behind a change that waits for its lock
_LOCK_NOT_AVAILABLE, _LIMIT_EXCEEDED = "55P03", "54000"
_HOLDERS = "SELECT DISTINCT pid FROM pg_locks WHERE relation = to_regclass(%s) AND granted AND pid <> pg_backend_pid()"

# The views that stand on a column, however indirectly, each before those that stand on it. With each, the
# statements that make it again: its definition and options, owner, grants, comments, indexes, triggers and rules.
_VIEWS = """
WITH RECURSIVE uses AS (
    SELECT DISTINCT ev_class AS view, refobjid AS base, refobjsubid AS position
    FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid AND classid = 'pg_rewrite'::regclass
    WHERE refclassid = 'pg_class'::regclass AND rulename = '_RETURN' AND ev_class <> refobjid
), found AS (
    SELECT view, 1 AS depth FROM uses JOIN pg_attribute ON (attrelid, attnum) = (base, position)
    WHERE base = to_regclass(%s) AND attname = %s
    UNION SELECT uses.view, depth + 1 FROM uses JOIN found ON base = found.view WHERE depth < 100
)
SELECT format('DROP %%s', what), ARRAY[
    format('CREATE %%s %%s AS %%s%%s', what, 'WITH (' || array_to_string(reloptions, ', ') || ')',
        rtrim(pg_get_viewdef(c.oid), ';'), CASE WHEN NOT relispopulated THEN ' WITH NO DATA' END),
    format('ALTER %%s OWNER TO %%s', what, relowner::regrole),
    format('COMMENT ON %%s IS %%L', what, obj_description(c.oid, 'pg_class'))
] || ARRAY(
    SELECT format('REVOKE ALL ON %%s FROM %%s', name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_default_acl, aclexplode(defaclacl) WHERE defaclobjtype = 'r' AND grantee <> relowner
) || ARRAY(
    SELECT format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, part, name,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
        CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM (
        SELECT '', relacl UNION ALL SELECT format('(%%I)', attname), attacl FROM pg_attribute WHERE attrelid = c.oid
    ) AS granted (part, acl), aclexplode(acl)
    UNION ALL SELECT format('COMMENT ON COLUMN %%s.%%I IS %%L', name, attname, col_description(c.oid, attnum))
        FROM pg_attribute WHERE attrelid = c.oid AND col_description(c.oid, attnum) IS NOT NULL
    UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid
    UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = c.oid
    UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = c.oid AND rulename <> '_RETURN'
)
FROM (SELECT view, max(depth) AS depth FROM found GROUP BY view) AS views
JOIN pg_class AS c ON c.oid = view,
LATERAL (SELECT c.oid::regclass::text) AS named (name),
LATERAL (SELECT CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW ' ELSE 'VIEW ' END || name) AS titled (what)
ORDER BY depth
"""


class PostgreSql(Dialect):
    TYPES: ClassVar[Mapping[str, str]] = {
        **{"string": "text", "integer": "bigint", "float": "double precision", "decimal": "numeric"},
        **{"boolean": "boolean", "date": "date", "timestamp": "timestamptz", "json": "jsonb"},
    }
    BEGIN = "BEGIN; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3"
    MAX_NAME_BYTES = 63
    MAX_COLUMNS = 1600
    RESERVED = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")

    def __init__(self, connection: Any, table: Table) -> None:
        super().__init__(connection, table)
        self.parts = table.parts(str.lower)
        self._nuls = 0

    def begin(self) -> None:
        """Writers of one table take turns, also before it exists. Readers are not held up."""
        super().begin()
        self.connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [self.parts[-1]])

    def stream(self, query: str) -> Iterator[Sequence[Any]]:
        with self.connection.cursor("earlier_values") as cursor:
            yield from cursor.execute(query)

    def prepare_for_joins(self, temporary: str, key: Sequence[str]) -> None:
        self.execute(f"ANALYZE {temporary}")

    def declared(self) -> dict[str, str]:
        query = (
            "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute "
            "WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        )
        return dict(self.connection.execute(query, [self.name]).fetchall())

    def add(self, column: str, type_: ColumnType) -> None:
        self._change(partial(super().add, column, type_))

    def alter(self, column: str, old: ColumnType, new: ColumnType) -> None:
        self._change(partial(self._alter_under_views, column, old, new))

    def _change(self, change: Callable[[], None]) -> None:
        """It needs the table to itself, so it tries for a moment at a time and lets readers by in between."""
        deadline = time.monotonic() + LOCK_WAIT_S
        (usual,) = self.execute("SHOW lock_timeout").fetchone()
        while True:
            self.execute(f"SAVEPOINT change; SET LOCAL lock_timeout = {_TRY_S * 1000:.0f}")
            try:
                change()
            except self.connection.OperationalError as error:
                if error.sqlstate != _LOCK_NOT_AVAILABLE:
                    raise
                self.execute("ROLLBACK TO change; RELEASE change")
            else:
                self.execute(f"RELEASE change; SET LOCAL lock_timeout = {literal(usual)}")
                return
            if time.monotonic() > deadline:
                holders = [f"process {pid}" for (pid,) in self.connection.execute(_HOLDERS, [self.name])]
                raise StorageError(
                    f"destination.table: the columns of {self.name} must change, but another transaction has kept "
                    f"it in use for {LOCK_WAIT_S} s ({', '.join(holders) or 'through a view'}); end that, and run again"
                )
            time.sleep(_TRY_S * 2)

    def _alter_under_views(self, column: str, old: ColumnType, new: ColumnType) -> None:
        """PostgreSQL alters no column under a view, so the views are made again, in the same transaction."""
        views = self.connection.execute(_VIEWS, [self.name, column]).fetchall()
        for drop, _ in reversed(views):
            self.execute(drop)
        super().alter(column, old, new)
        for _, statements in views:
            for statement in statements:
                self.execute(statement)

    def load(self, into: str, columns: Mapping[str, ColumnType], batches: Iterable[Cells]) -> None:
        try:
            self._copy(into, columns, batches)
        except self.connection.OperationalError as error:
            if error.sqlstate != _LIMIT_EXCEEDED or "row is too big" not in str(error):
                raise
            raise RunError(
                f"destination.table: a row of {len(columns):,} columns is too wide for PostgreSQL, "
                f"which has room for about 1,000 numbers or 450 texts; {FEWER_COLUMNS}"
            ) from None

    def _copy(self, into: str, columns: Mapping[str, ColumnType], batches: Iterable[Cells]) -> None:
        with self.connection.cursor().copy(f"COPY {into} ({listed(columns)}) FROM STDIN") as copy:
            for batch in batches:
                storable = (
                    [self._without_nul(text, bool(type_.fields) or name == "payload") for text in values]
                    if type_.fields or type_.kind == "string"
                    else values
                    for (name, type_), values in zip(columns.items(), batch, strict=True)
                )
                for row in zip(*storable, strict=True):
                    copy.write_row(row)
        if self._nuls:
            self.remarks.append(
                f"values whose NUL became U+FFFD, as PostgreSQL cannot store it: {self._nuls:,}"
            )

    def _without_nul(self, text: str | None, may_be_json: bool) -> str | None:
        """jsonb refuses the character's escape too."""
        if text is None:
            return None
        stored = text.replace("\0", "\ufffd")
        if may_be_json and r"\u0000" in stored and _JSON_START.match(stored):
            stored = _ESCAPE.sub(lambda found: r"\ufffd" if len(found[0]) > 2 else found[0], stored)
        self._nuls += stored != text
        return stored
