"""What `tables` and `sql` do with their arguments, and what they print."""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from webscraper_node.cli import terminal
from webscraper_node.columns.convert import to_text
from webscraper_node.config.files.loading import parse_assignments
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.engine.tables import Candidate, PageTables, list_tables
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.sql.arguments import check_shared_settings, translate
from webscraper_node.sql.view import create_view
from webscraper_node.text.plurals import counted


def http_settings(assignments: list[str] | None) -> Mapping[str, Any]:
    overrides = parse_assignments(assignments or ())
    for key in overrides:
        if not key.startswith("http."):
            raise ConfigError(f"--set {key}: only http settings apply here, such as http.retries=5")
    try:
        http: dict[str, Any] = apply_overrides({"http": {}}, overrides)["http"]
    except ValueError as error:
        raise ConfigError(f"--set: {error}") from None
    check_shared_settings(http)
    return http


def show_tables(
    url: str,
    criteria: str | None,
    config: str | None,
    view: str | None,
    http: Mapping[str, Any],
    as_json: bool,
) -> None:
    if view is not None and not all(view.split(".")):
        raise ConfigError(f"--view: {view!r} is not a name; write it like prices or main.prices")
    if not url.lstrip().startswith("{") and "://" not in url and Path(url[:255]).is_file():
        url = Path(url).resolve().as_uri()
    call = translate(url, criteria, config, http)
    page = list_tables(
        call.node, connections=call.connections, only_picked=bool(criteria or view), as_displayed=bool(view)
    )
    if not page.tables:
        raise RunError(
            f"{page.url} has no table. If a script adds one, try webscraper suggest, which looks for the "
            "script's data"
        )
    if view:
        statement = create_view(view, page.tables[0], url, config)
        terminal.print_json({"sql": statement}) if as_json else terminal.say(statement)
    elif as_json:
        terminal.print_json({"url": page.url, "tables": list(map(_described, page.tables))})
    else:
        _show(page)


def _described(table: Candidate) -> dict[str, Any]:
    described = asdict(table) | {"columns": {name: str(type_) for name, type_ in table.columns.items()}}
    del described["spellings"]
    return described


def _show(page: PageTables) -> None:
    for table in page.tables:
        size = f"{counted(table.row_count, 'row')} x {counted(len(table.columns), 'column')}"
        facts = filter(None, (f"{table.title:.60}", size, "page layout" * table.is_layout))
        terminal.say(f"Table {table.number}: {', '.join(facts)}".replace("\n", " "), bold=True)
        terminal.say(f"  criteria  {table.criteria}")
        terminal.say("  columns   " + ", ".join(f"{name} ({type_})" for name, type_ in table.columns.items()))
        names, room = list(table.columns), shutil.get_terminal_size().columns - 2
        shown = next(  # the first columns, if not all of them fit
            (
                count
                for count in range(min(len(names), room), 0, -1)
                if terminal.show_grid(names[:count], [row[:count] for row in table.first_rows], room, "  ")
            ),
            0,
        )
        hidden = len(names) - shown
        terminal.say(f"  and {counted(hidden, 'more column')}\n" if hidden else "")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        terminal.say(record.getMessage(), fg="yellow", err=True)


def show_query(query: str, database: Path | None, http: Mapping[str, Any], as_json: bool) -> None:
    from webscraper_node.sql.query import run_query

    logging.getLogger("webscraper_node.sql").addHandler(_Warnings())
    names, rows = run_query(query, database, http)
    if as_json:
        terminal.print_json(rows)
    elif names:
        texts = [["NULL" if value is None else to_text(value) for value in row.values()] for row in rows]
        terminal.show_grid(names, texts)
        terminal.say(f"({counted(len(rows), 'row')})")
