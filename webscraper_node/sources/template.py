"""`method: template`: a request for each row of parameters."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any

from webscraper_node.config.sections.template import TemplateSource
from webscraper_node.errors import ConfigError
from webscraper_node.model.records import Record
from webscraper_node.model.values import (
    LEFT_OUT,
    PageList,
    Rejection,
    Request,
    SourceEvent,
    Task,
    skipped,
)
from webscraper_node.sources.request_template import RequestTemplate, Unfillable
from webscraper_node.sources.source import Source, SourceContext
from webscraper_node.text.criteria import squashed
from webscraper_node.text.placeholders import PAGE, SINCE
from webscraper_node.text.urls import WEB_SCHEMES, roots_of

_ROWS_AT_ONCE = 5000


class Templated(Source):
    def __init__(self, settings: TemplateSource, context: SourceContext) -> None:
        self._template = template = RequestTemplate(settings, context.secrets, context.folder)
        self._rows = context.parameters
        self._scope = context.scope
        self._since = context.since
        # The values that do not come from the rows.
        self._given = (
            {PAGE: settings.paging.start} if settings.paging and settings.paging.method == "step" else {}
        )
        self._on_url = (
            context.trust.name if template.has_fixed_host or context.is_users_own else context.trust.meet
        )
        if not template.has_fixed_host:
            context.trust.meet()
        self._columns: dict[str, str] = {}

    def seeds(self) -> Iterator[SourceEvent]:
        names, rows = self._rows()
        given = {*self._given, *([SINCE] if self._since else [])}
        self._columns = {name: _column_for(name, names) for name in self._template.names if name not in given}
        if given or not (self._columns and self._template.is_only_a_url):
            yield from self._one_by_one(rows)
            return
        while part := list(islice(rows, _ROWS_AT_ONCE)):
            urls = self._template.urls(
                {name: [row.get(column) for row in part] for name, column in self._columns.items()}
            )
            end = 0
            for is_filled, alike in groupby(urls, bool):
                run: list[Any] = list(alike)
                own = part[end : (end := end + len(run))]
                if is_filled:
                    self._on_url(run[0])
                    nothing = [None] * len(run)
                    yield from self._scope.admit_all(
                        PageList(run, nothing, nothing, None, own), are_valid=True
                    )
                else:
                    yield from self._one_by_one(own)

    def _one_by_one(self, rows: Iterable[Record]) -> Iterator[SourceEvent]:
        unfilled = Task(Request(self._template.shown_url))
        last_root: tuple[str, ...] = ()
        for row in rows:
            if LEFT_OUT in row:
                yield Rejection(unfilled, skipped("not_a_parameter", row[LEFT_OUT]))
                continue
            try:
                task = Task(self._fill(row, {}), parameters=row)
            except Unfillable as error:
                yield Rejection(unfilled._replace(parameters=row), error.problem)
            else:
                if not task.request.url.startswith(last_root):  # most rows have the same host
                    self._on_url(url := task.request.url)
                    last_root = tuple(roots_of([url])) if url.startswith(WEB_SCHEMES) else ()
                yield self._scope.admit(task)

    def request_for_page(self, task: Task, page: int) -> Request:
        return self._fill(task.parameters or {}, {PAGE: page})

    def _fill(self, row: Mapping[str, Any], given: Mapping[str, Any]) -> Request:
        values = {name: row.get(column) for name, column in self._columns.items()} | self._given
        if self._since:
            values[SINCE] = self._since(lambda since: self._template.fill(values | {SINCE: since}))
        return self._template.fill(values | dict(given))


def _column_for(placeholder: str, columns: list[str]) -> str:
    """By its exact name, or else whatever its letter case, spaces and underscores."""
    alike = [
        name for name in columns if squashed(name).replace("_", "") == squashed(placeholder).replace("_", "")
    ]
    if placeholder in columns or len(alike) == 1:
        return placeholder if placeholder in columns else alike[0]
    found = f"the columns are {', '.join(columns)} (in a file, the first row names them)"
    way_out = found if columns else "give source.parameters"
    way_out = "set source.since" if placeholder == SINCE else way_out
    raise ConfigError(
        f"source: the placeholder {{{placeholder}}} has no column; {way_out}. For a brace, write {{{{"
    )
