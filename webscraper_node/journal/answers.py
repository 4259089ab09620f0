"""Finding the pages of a journal that may not be what they seem."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from webscraper_node.journal.queue import NAME_SEPARATOR, TASK, Journal, task_of
from webscraper_node.model.reasons import Meaning, Outcome, meaning_of
from webscraper_node.model.values import Task

_PAGES = "tasks JOIN outcomes USING (position) LEFT JOIN kept USING (position) WHERE role = 'page'"
_FACTS = "outcome, reason, detail, final_url, coalesce(records, 0), change, short_size"
_TASK_WIDTH = len(TASK.split(","))
_WAS_READ = "(outcome = 'scraped' OR reason = 'duplicate')"


class Answer(NamedTuple):
    task: Task
    outcome: Outcome
    reason: str | None
    detail: str | None
    final_url: str | None
    records: int
    change: str | None
    short_size: int | None


class Answers:
    """Each method reads all that it gives first, so the caller may change the journal meanwhile."""

    def __init__(self, journal: Journal) -> None:
        self._db = journal.db

    def any_gave_records(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM kept WHERE text_hash IS NOT NULL LIMIT 1").fetchone())

    def meaning(self, is_wanted: Callable[[Meaning], object]) -> Iterator[Answer]:
        for outcome, reason in self._db.execute("SELECT DISTINCT outcome, reason FROM outcomes").fetchall():
            if is_wanted(meaning_of(outcome, reason)):
                yield from self._where("outcome = ? AND reason IS ?", outcome, reason)

    def with_reason(self, reason: str) -> Iterator[Answer]:
        return self._where("reason = ?", reason)

    def redirected(self) -> Iterator[Answer]:
        return self._where(f"final_url IS NOT NULL AND {_WAS_READ}")

    def on_host(self, host: str) -> Iterator[Answer]:
        return self._where("host = ? AND records > 0", host)

    def hosts_with_second_pages(self) -> set[str]:
        query = "SELECT DISTINCT host FROM kept JOIN tasks USING (position) WHERE chain != position"
        return {host for (host,) in self._db.execute(query)}

    def layouts(self) -> dict[tuple[str, ...], int]:
        """How many answers have each list of columns, in the order in which they were first met."""
        query = "SELECT names, count(*) FROM outcomes WHERE names IS NOT NULL AND outcome = 'scraped' GROUP BY names ORDER BY min(position)"
        return {tuple(names.split(NAME_SEPARATOR)): count for names, count in self._db.execute(query)}

    def with_layout(self, names: tuple[str, ...]) -> Iterator[Answer]:
        return self._where("names = ? AND outcome = 'scraped'", NAME_SEPARATOR.join(names))

    def with_one_short_text(self, least: int) -> Iterator[list[Answer]]:
        query = f"SELECT short_text FROM outcomes WHERE short_text IS NOT NULL AND {_WAS_READ} GROUP BY 1 HAVING count(*) >= ?"
        if texts := self._db.execute(query, (least,)).fetchall():
            self._db.execute("CREATE INDEX IF NOT EXISTS short_texts ON outcomes (short_text)")
        return (list(self._where(f"short_text = ? AND {_WAS_READ}", text)) for (text,) in texts)

    def no_larger_than(self, size: int, only_short_texts: bool) -> Iterator[Answer]:
        condition = "short_size BETWEEN 1 AND ? AND (short_text IS NOT NULL OR NOT ?)"
        return self._where(condition, size, only_short_texts)

    def _where(self, condition: str, *values: Any) -> Iterator[Answer]:
        query = f"SELECT position FROM {_PAGES} AND {condition} ORDER BY position"
        for (position,) in self._db.execute(query, values).fetchall():
            row = self._db.execute(
                f"SELECT {TASK}, {_FACTS} FROM {_PAGES} AND position = ?", (position,)
            ).fetchone()
            yield Answer(task_of(*row[:_TASK_WIDTH]), *row[_TASK_WIDTH:])
