"""The values that pass between the stages of the pipeline.

They are named tuples because several are made, and pickled, for every URL.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import compress, zip_longest
from typing import Any, Literal, NamedTuple, cast

from webscraper_node.model.reasons import Meaning, Outcome, meaning_of
from webscraper_node.model.records import Record

Role = Literal["page", "sitemap", "robots", "image"]

GONE_STATUSES = (404, 410)


class Conditions(NamedTuple):
    """Asks the server at `url`, and no other hop, to answer 304 if nothing has changed."""

    url: str
    header: str
    value: str


class Request(NamedTuple):
    url: str
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = None
    anonymous: bool = False  # reached by a redirect from https down to http, so it carries no credentials
    conditions: Conditions | None = None
    page_headers: tuple[tuple[str, str], ...] = ()  # from a page's script or form, so not the user's secrets
    repeat: int = 0  # how often it was sent before, as a scroll API wants for each further page

    @property
    def key(self) -> str:
        """What identifies the request. For a plain GET it is the URL."""
        is_plain = self.method == "GET" and not self.headers
        key = self.url if is_plain else repr((self.method, self.url, self.headers, self.body))
        return f"{key} {self.repeat}" if self.repeat else key


class RowMarks(NamedTuple):
    """A hash for each row of a page."""

    rows: Sequence[int] = ()  # of all its values
    ids: Sequence[int] = ()  # of its id, if the page has a column that tells its rows apart


class Repeats(NamedTuple):
    """How many rows of a chain were equal to an earlier one."""

    kept: int = 0  # to one on the page before
    dropped: int = 0  # likewise, where the pages overlapped for no known cause
    within: int = 0  # to one on their own page
    have_ids: bool = True


class PageBefore(NamedTuple):
    """The last page of a chain that had rows."""

    order: int
    rows: int
    stated: int | None  # the rows that it said the whole list has
    marks: RowMarks


class KnownRows(NamedTuple):
    """Hashes of the rows of two pages, between which the list became shorter."""

    column: str | None  # that identifies a row; None for all its values
    first: set[int]
    second: set[int]
    deleted: int


class PagePosition(NamedTuple):
    """A task's place in a chain of pages."""

    chain: int  # the order of the chain's first task; 0 on that task itself
    number: int  # from 1
    pattern: Request  # what the requests for the further pages are made from
    rows: int = 0  # on the pages before it
    totals: tuple[int, ...] = ()  # the least and the most rows that those pages promised
    names: Sequence[str] = ()  # their columns
    last_hash: int | None = None  # of the rows of the page before
    last_row: str | None = None  # set on a request past the end, which checks that it is the end
    is_between: bool = False  # it asks for the rows between two pages, which should not exist
    first_rows: int = 0  # on the first page that had any
    before: PageBefore | None = None
    least_stated: tuple[int, str] | None = None  # the lowest `stated_rows` so far, and its place
    known: KnownRows | None = None  # it asks for a page again, and wants only other rows than these
    most_stated: int = 0
    repeats: Repeats | None = None  # None until two pages were compared


class Task(NamedTuple):
    request: Request
    role: Role = "page"
    depth: int = 0
    found_on: str | None = None
    parameters: Mapping[str, Any] | None = None
    order: int = 0  # given by the journal
    page: PagePosition | None = None
    lastmod: str | None = None  # as a sitemap gives it


class BodyFile(NamedTuple):
    """A body that went to disk as it arrived."""

    path: str | None  # None if it was only measured
    size: int
    sha256: str


class Response(NamedTuple):
    final_url: str
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes
    fetched_at: datetime
    attempts: int = 1
    is_rendered: bool = False
    document: Any = None  # the body, if a worker has parsed it already; for one reader, who may change it
    file: BodyFile | None = None  # if set, `body` is only its start

    @property
    def media_type(self) -> str:
        return media_type_of(self.headers.get("content-type", ""))


class Problem(NamedTuple):
    """Why a URL gave no data."""

    outcome: Outcome
    reason: str
    detail: str
    transient: bool = False
    status: int | None = None
    attempts: int = 0
    retry_after_s: float | None = None
    body: bytes = b""  # the start of an error page, which only a preview reads
    says_missing: bool = False  # it is a 404 in words only

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.outcome, self.reason)

    @property
    def is_gone(self) -> bool:
        return self.status in GONE_STATUSES


class Extraction(NamedTuple):
    records: Sequence[Record] = ()
    links: Sequence[str] = ()
    images: Sequence[str] = ()
    sitemaps: Sequence[str] = ()
    aliases: Sequence[str] = ()  # the final URL, then anything else that identifies the same page
    text_hash: int | None = None  # equal for responses that say the same; None for one that says nothing
    file_name: str | None = None  # the body is kept as a file of this name
    names: Sequence[str] = ()  # the data's own columns, in a row format
    lastmods: Sequence[str | None] = ()  # one for each link, if a sitemap gives any
    next_page: Any = None  # a URL or a cursor
    problem: Problem | None = None  # why there are no records, though there may be links
    note: Sequence[str] = ()  # a reason and a detail, for the ledger line of records that stay
    short_text: int | None = None  # a hash of all that a short page says, whatever was taken from it
    rows_hash: int | None = None  # of the parts of the answer that the rows were taken from
    total: int | None = None  # the rows that it promises for all pages together
    says_last: bool = False  # its place for the next page is empty, or it says that it is the whole list
    is_masked: bool = False  # a secret was masked in its data
    parents: int | None = None  # the rows as the site counts them, if each became several records
    paths: Mapping[str, str] | None = None  # the name of each column path, if some names are made from paths
    stated_rows: int | None = None  # as `total`, but found without a setting
    stated_at: str | None = None  # where that is, as `paging.total` would name it
    says_more: bool = False  # it has a flag such as `has_more`, which is true
    short_size: int | None = None  # of a short page: its characters, and more for each link into its site


class LoginForm(NamedTuple):
    action: str
    is_posted: bool
    values: Sequence[tuple[str, str]]  # what it would send untouched, hidden fields included
    username_field: str | None
    password_field: str


class LoginPage(NamedTuple):
    form: LoginForm | None
    exits: Sequence[str]  # where its links to log out lead
    says_refused: bool


class TaskResult(NamedTuple):
    """A task, and how it ended."""

    task: Task
    result: Extraction | Problem
    response: Response | None = None
    stored: int | None = None  # its id, if it is among the saved results already


class Rejection(NamedTuple):
    """A task that a source skips. If it was already fetched, its records are withdrawn."""

    task: Task
    problem: Problem


class LedgerNote(NamedTuple):
    """Something for the ledger line of a task whose records stay."""

    task: Task
    reason: str
    detail: str


class RepeatedRows(NamedTuple):
    """The first rows of a page were also the last of the page before, so they are withdrawn."""

    task: Task
    rows: int


class BrokenChain(NamedTuple):
    """Paging failed part of the way, so the records of all the chain's pages are withdrawn."""

    chain: int
    problem: Problem


class PageList(NamedTuple):
    """Many pages to start from, as columns. A `Task` for each of a million would take too long to queue."""

    urls: Sequence[str]
    found_on: Sequence[str | None]
    lastmods: Sequence[str | None]
    problem: Problem | None = None  # why all of them are skipped
    parameters: Sequence[Record] = ()  # for each URL, if a template made them

    def part(self, start: int, end: int, problem: Problem | None) -> "PageList":
        part = slice(start, end)
        return PageList(
            self.urls[part], self.found_on[part], self.lastmods[part], problem, self.parameters[part]
        )

    def only(self, are_kept: Sequence[bool]) -> "PageList":
        if all(are_kept):
            return self
        urls, found_on, lastmods = (list(compress(column, are_kept)) for column in self[:3])
        parameters = list(compress(self.parameters, are_kept))
        return PageList(cast(list[str], urls), found_on, lastmods, self.problem, parameters)

    def tasks(self) -> Iterator[Task]:
        for url, found_on, lastmod, parameters in zip_longest(*self[:3], self.parameters):
            yield Task(Request(url), found_on=found_on, parameters=parameters, lastmod=lastmod)


SourceEvent = Task | PageList | Rejection | LedgerNote | RepeatedRows | BrokenChain


LEFT_OUT = "_left_out"


class Rows(NamedTuple):
    """A table of the user's, read once. A line that is not data is a row of only LEFT_OUT, which says why."""

    names: list[str]
    rows: Iterator[Record]


class ResponseRecords(NamedTuple):
    """The records of one response, for one row of parameters."""

    position: int
    chain: int  # the position of its first page
    url: str
    depth: int
    records: Sequence[Record]
    parameters: Mapping[str, Any] | None
    is_stale: bool
    size: int


class LedgerLine(NamedTuple):
    url: str
    role: Role
    parameters: Mapping[str, Any] | None
    outcome: Outcome
    reason: str | None
    detail: str | None
    status: int | None
    attempts: int
    found_on: str | None
    final_url: str | None
    change: str | None  # in an incremental run: new, changed, unchanged, stale or removed
    page: int | None  # its number, with paging
    records: int  # those in the dataset that are not empty; a page counts once, however many chunks it has
    short_size: int | None  # as in `Extraction`, for the next run to compare with


class ReasonCount(NamedTuple):
    """How many ledger lines have this role, outcome and reason, with the first as an example."""

    role: Role
    outcome: Outcome
    reason: str | None
    lines: int
    url: str
    detail: str | None

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.outcome, self.reason)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def failed(reason: str, detail: str, *, transient: bool = False) -> Problem:
    return Problem("failed", reason, detail, transient)


def unexpected(detail: str, *, says_missing: bool = False) -> Problem:
    """The site answered with success, but not with what was asked for."""
    return Problem("failed", "unexpected_answer", detail, says_missing=says_missing)


def skipped(reason: str, detail: str) -> Problem:
    return Problem("skipped", reason, detail)
