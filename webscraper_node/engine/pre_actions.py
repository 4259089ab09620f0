"""`pre_actions`: in order, and once for a run however often it is resumed."""

from collections.abc import Callable, Sequence
from functools import partial

from webscraper_node.config.sections.pre_actions import PreAction
from webscraper_node.connections.catalog import Connections
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.journal.results import Results

_NOTE = "pre_actions"  # the error of each one that is finished, or None


def planned(settings: Sequence[PreAction], connections: Connections) -> dict[int, Callable[[], None]]:
    """The enabled ones by position. A mistake in any is found here, before the first has run."""
    actions: dict[int, Callable[[], None]] = {}
    for index, action in enumerate(settings):
        if not action.enabled:
            continue
        database = connections.database(action.connection)
        if action.procedure is None:
            actions[index] = partial(database.execute, action.sql or "")
        elif database.kind == "sqlite":
            raise ConfigError(f"pre_actions[{index}].procedure: SQLite has no procedures; use sql")
        else:
            actions[index] = partial(database.call, action.procedure, action.arguments)
    return actions


def run_pre_actions(settings: Sequence[PreAction], connections: Connections, results: Results) -> None:
    finished = results.recall(_NOTE) or {}
    for index, act in planned(settings, connections).items():
        if index in finished:
            continue
        try:
            act()
            finished[index] = None
        except RunError as error:
            finished[index] = f"pre_actions[{index}] failed: {error}"
            if not settings[index].ignore_errors:
                raise RunError(
                    f"{finished[index]}\nNo request was made. Fix it, or set its ignore_errors."
                ) from None
        results.note(_NOTE, finished)


def ignored_errors(results: Results) -> list[str]:
    return list(filter(None, (results.recall(_NOTE) or {}).values()))
