"""How an API pages: from one answer and its request, to `source.paging` and the request for the first page."""

import re
from typing import Any, NamedTuple

from webscraper_node.detect.apis_envelope import Envelope, Fact
from webscraper_node.detect.apis_request import PAGE_MARK, ApiRequest, Parameter, whole_number
from webscraper_node.extract.link_header import find_link

# Keys are compared as `plain_key` spells them.
_PAGE = re.compile(r"(?:current)?(?:page|pg)(?:d|no|nr|num|number|index)?|pagina|seite|p")
_OFFSET = re.compile(r"(?:page|result)?offset|skip|from|start(?:at|index|row|record)?")
_SIZE = re.compile(
    r"(?:page)?(?:limit|size)|\w*perpage|rows|top|take|first|count|length|num|max(?:results|records|items)|resultrecordcount"
)
_CURSOR = re.compile(
    r"(?:next|end|start|page)?(?:page)?(?:cursor(?:mark)?|marker)|(?:next|nextpage|page|pagination|continuation|nextcontinuation)token"
    r"|continuation|(?:page|starting|search)?after|scrollid|bookmark|next"
)
_NEXT_URL = re.compile(r"(?:hydra|odata|links?)?next(?:page|records)?(?:url|uri|link|href)?")
_MORE = re.compile(r"(?:has(?:more|next)|more)(?:pages?|results|items|records|data|available)?")
_ADDRESS = re.compile(r"https?://|\.?/[^\s]*[/?]|\?|[\w./-]+\?\S")
# The counter that usually goes with a page's size.
_COUNTER_BY_SIZE = {
    "limit": "offset",
    "$limit": "$offset",
    "$top": "$skip",
    "_limit": "_page",
    "take": "skip",
    "rows": "start",
    "length": "start",
    "maxResults": "startAt",
    "resultRecordCount": "resultOffset",
    "page[limit]": "page[offset]",
    "page[size]": "page[number]",
}
_USUAL_SIZES = (10, 15, 20, 25, 30, 50, 100)
_MAX_OFFSET = 10**7  # a larger `from` or `start` is a time
_ELASTICSEARCH_WINDOW = 10_000


class Paging(NamedTuple):
    first: ApiRequest
    settings: dict[str, Any] | None
    is_guess: bool = False  # the request did not show the parameter's name
    notes: tuple[str, ...] = ()


def find_paging(request: ApiRequest, envelope: Envelope) -> Paging:
    api = _Api(request, envelope)
    paging = api.by_connection() or api.by_link() or api.by_cursor() or api.by_counter()
    if not paging:
        is_cut = any(fact.value is True for fact in envelope.all("(?:is)?truncated|exceededtransferlimit"))
        notes = ("the answer says that there are more rows, but not how to ask for them",)
        return Paging(request, None, notes=notes if api.has_more or is_cut else ())
    if not (api.total and paging.settings) or (api.names_next and api.total[1] <= api.count):
        return paging
    pages, size = envelope.number("nbpages"), envelope.number("hitsperpage")
    if pages and size and (reach := pages[1] * size[1]) < api.total[1]:
        note = (
            f"the site gives only {reach:,} of its {api.total[1]:,} rows; narrow the search to get the others"
        )
        paging = paging._replace(notes=(note,))
    return paging._replace(settings={**(paging.settings or {}), "total": api.total[0]})


class _Api:
    def __init__(self, request: ApiRequest, envelope: Envelope) -> None:
        self._request = request
        self._envelope = envelope
        self._rows = envelope.rows
        self._parameters = _own_parameters(request, envelope.rows.list_path)
        self._size = self._numbered(_SIZE)
        self._is_elasticsearch = self._rows.list_path.endswith("hits.hits")
        self._next_in_header = find_link(envelope.headers.get("link", ""), "next", request.address)
        self.count = len(self._rows.items)
        self.total = envelope.total()
        self.names_next = bool(self._next_in_header) or any(
            fact.value for fact in (*envelope.all(_MORE), *envelope.all(_NEXT_URL))
        )
        pages = envelope.number("totalpages|nbpages|pagecount|lastpage|pages")
        self.has_more = self.names_next or bool(
            (self.total and self.total[1] > self.count) or (pages and pages[1] > 1)
        )

    def by_connection(self) -> Paging | None:
        """GraphQL's cursor connections."""
        holder, _, name = self._rows.list_path.rpartition(".")
        query = next(
            (each for each in self._parameters if each.place == ("body", "query") and not each.span), None
        )
        if name not in ("edges", "nodes") or not (query or self._envelope.all("endcursor")):
            return None
        end = next(iter(self._envelope.all("endcursor")), None)
        if not end and not (self._rows.path or "").endswith("edges[].node"):
            return None
        path = self._while_more(end.path if end else f"{holder}.edges[-1].cursor")
        request, variable = self._request, None
        if query and isinstance(query.value, str):
            text, variable = _with_after(query.value, holder.rpartition(".")[2])
            request = request.with_value(query, text)
        elif isinstance(request.body, dict) and isinstance(request.body.get("variables"), dict):
            known = self._named(_CURSOR)  # the server keeps the query's text
            variable = known.name if known else "after"
        if variable is None or not (end or self._envelope.has_in_rows("cursor")):
            return None
        for parameter in self._parameters:
            if parameter.place == ("body", "variables", variable):
                request = request.with_value(parameter, None)
        settings = {"method": "cursor", "json_path": path, "parameter": f"variables.{variable}"}
        return Paging(request, settings, is_guess=not query)

    def by_link(self) -> Paging | None:
        facts = self._envelope.all(_NEXT_URL)
        facts += [fact for fact in self._envelope.all("href|url|uri|link") if fact.holder == "next"]
        if any(fact.holder == "links" for fact in self._envelope.all("start")):
            return None  # CKAN names a next page for ever
        fact = next(
            (fact for fact in facts if isinstance(fact.value, str) and _ADDRESS.match(fact.value)), None
        )
        header = self._envelope.headers.get("link", "")
        if not fact and (self._next_in_header or find_link(header, "prev", self._request.address)):
            return Paging(self._rewound(), {"method": "next_link"})
        if not fact and not self.has_more:  # the only page, or the last: the place for the link is empty
            empty = [fact for fact in facts if not fact.value and fact.key != "nextpage"]
            fact = max(empty, key=lambda fact: len(fact.key), default=None)
        return fact and Paging(self._rewound(), {"method": "next_link", "json_path": fact.path})

    def by_cursor(self) -> Paging | None:
        facts = [
            fact for fact in self._envelope.all(f"{_CURSOR.pattern}|nextpage|offset") if _is_cursor(fact)
        ]
        fact = max(
            facts, key=lambda fact: (bool(fact.value), fact.key.startswith(("next", "end"))), default=None
        )
        is_stripe_like = any(each.value == "list" for each in self._envelope.all("object"))
        known = self._named(_CURSOR)
        if fact and (fact.value or not self.has_more):
            path, name = (
                fact.path,
                "start_cursor" if is_stripe_like and fact.key == "nextcursor" else _asked_as(fact),
            )
        elif self._is_elasticsearch and self._envelope.has_in_rows("sort") and not self._fits_window():
            path, name = f"{self._rows.list_path}[-1].sort", "search_after"
        elif self._envelope.has_in_rows("id") and (
            (is_stripe_like and self._envelope.all(_MORE))
            or (known := self._named(re.compile("startingafter|sinceid")))
        ):
            path, name = f"{self._rows.list_path}[-1].id", "starting_after"
        else:
            return None
        parameter = known or self._request.new_parameter(name, self._size)
        if parameter.span or not all(isinstance(key, str) for key in parameter.place):
            return None
        settings = {"method": "cursor", "json_path": self._while_more(path)}
        settings["parameter"] = ".".join(map(str, parameter.place[1:]))
        first = self._rewound()
        if (
            parameter.place[0] == "query" and first.body is not None
        ):  # or else the cursor would go in the body
            first = first.with_value(parameter, "")
        return Paging(first, settings, is_guess=not known)

    def by_counter(self) -> Paging | None:
        known = self._numbered(_OFFSET) or self._numbered(_PAGE)
        counter = known or self._unnamed_counter()
        if counter is None:
            return None
        request = self._request
        if _PAGE.fullmatch(counter.key):
            start, step = self._first_page(counter), 1
        else:
            step = self._rows_on_a_page()
            start = int(step > 1 and (counter.number or 0) % step == 1)
            if self._size and self._size.number != step and not self._size.span:
                request = request.with_value(self._size, step)
        if "x-soda2-fields" in self._envelope.headers and not self._named(re.compile("order|group")):
            request = request.with_value(request.new_parameter("$order"), ":id")  # or else pages may overlap
        settings = {"method": "step", "start": start, "step": step}
        return Paging(request.with_value(counter, PAGE_MARK), settings, not known) if step else None

    def _unnamed_counter(self) -> Parameter | None:
        """The answer may repeat the counter that the request left out, or the API may be of a known kind."""
        envelope, new = self._envelope, self._request.new_parameter
        is_full = self._size is not None and self._size.number == self.count and not self.total
        if not (self._parameters or self._rows.list_path or self.total):
            is_full = self.count in _USUAL_SIZES  # a bare array, perhaps cut to the server's own page size
        if self._is_elasticsearch:
            return new("from", self._size)
        if "x-soda2-fields" in envelope.headers:
            return new("$offset")
        if "/action/" in self._request.address and envelope.all("help"):  # CKAN
            names = {"result.records": "offset", "result.results": "start"}
            return new(names[self._rows.list_path]) if self._rows.list_path in names else None
        if (
            self._request.address.endswith("/products.json") and "/admin/" not in self._request.address
        ):  # Shopify
            return new("page")
        if not (self.has_more or is_full or self.total):
            return None
        anchor = self._size or self._named(re.compile("params"))
        if anchor and anchor.key == "params":
            anchor = anchor._replace(span=(0, 0))
        if envelope.all("totalelements") and (echo := envelope.number("number|pagenumber")):  # Spring
            return new("page", anchor)._replace(value=echo[1])
        if (echo := envelope.number(_OFFSET) or envelope.number(_PAGE)) and echo[1] <= 1:
            name = "page" if echo[0].key.startswith("current") else echo[0].name
            return new(name, anchor)._replace(value=echo[1])
        if not (self.has_more or is_full) or self._named(re.compile("operationname|variables")):
            return None
        return new(_COUNTER_BY_SIZE.get(self._size.name, "page") if self._size else "page", anchor)

    def _first_page(self, counter: Parameter) -> int:
        counts_from_0 = self._envelope.all("nbpages") or self._envelope.all(
            "numberofelements"
        )  # Algolia, Spring
        return 0 if counter.number == 0 or counts_from_0 else 1

    def _rows_on_a_page(self) -> int:
        """A server may give fewer rows than were asked for, and then a round number of them."""
        echo = self._envelope.number("limit|size|pagesize|perpage|maxresults")
        size = (self._size and self._size.number) or (echo and echo[1]) or 0
        offset = self._numbered(_OFFSET)
        before = (offset and offset.number) or 0
        is_cut = self.total[1] > before + self.count if self.total else self.has_more or self.count % 5 == 0
        if self.count and (is_cut or size < self.count) and (size or is_cut):
            return self.count
        return size or self._usual_size()

    def _usual_size(self) -> int:
        """All the rows fit on one page, so the size of a full page is not known. 0 gives up."""
        return 10 if self._is_elasticsearch else 1000 if "x-soda2-fields" in self._envelope.headers else 0

    def _fits_window(self) -> bool:
        return bool(self.total and self.total[1] <= _ELASTICSEARCH_WINDOW) and not self._named(_CURSOR)

    def _while_more(self, path: str) -> str:
        """Many APIs give a cursor on their last page too."""
        more = next((fact for fact in self._envelope.all(_MORE) if isinstance(fact.value, bool)), None)
        return f"{more.path} && {path}" if more else path

    def _rewound(self) -> ApiRequest:
        request = self._request
        for parameter in (self._numbered(_PAGE), self._numbered(_OFFSET), self._named(_CURSOR)):
            if parameter and not parameter.span and parameter.value not in ("*", 0, "0"):
                is_page = _PAGE.fullmatch(parameter.key)
                request = request.with_value(parameter, self._first_page(parameter) if is_page else None)
        return request

    def _named(self, keys: re.Pattern[str]) -> Parameter | None:
        # An `after` that is a date is the user's filter.
        found = (each for each in self._parameters if keys.fullmatch(each.key))
        return next((each for each in found if not re.match(r"\d{4}-\d\d-\d\d", str(each.value))), None)

    def _numbered(self, keys: re.Pattern[str]) -> Parameter | None:
        found = (each for each in self._parameters if keys.fullmatch(each.key) and each.number is not None)
        return next((each for each in found if self._may_count(each)), None)

    def _may_count(self, parameter: Parameter) -> bool:
        """`from`, `start` and `p` also name years, prices and ids."""
        number = parameter.number or 0
        if parameter.key not in ("from", "start", "p") or number <= 1:
            return True
        has_end = any(each.key in ("to", "end", "until") for each in self._parameters)
        count = len(self._rows.items) or 1
        return not has_end and (
            number < 1000 if parameter.key == "p" else number < _MAX_OFFSET and number % count <= 1
        )


def _own_parameters(request: ApiRequest, list_path: str) -> list[Parameter]:
    """Of a batch of queries, only those of the one that gave the rows."""
    index = re.search(r"\[(\d+)\]", list_path)
    return [
        parameter
        for parameter in request.parameters()
        if not index
        or next((key for key in parameter.place if isinstance(key, int)), None) in (None, int(index[1]))
    ]


def _is_cursor(fact: Fact) -> bool:
    """`next_page` and `offset` are numbers in most APIs, and then the pages are counted."""
    if fact.key in ("next", "nextpage", "offset"):
        text = fact.value if isinstance(fact.value, str) else ""
        return bool(text) and whole_number(text) is None and not _ADDRESS.match(text)
    return not isinstance(fact.value, bool) and fact.key not in ("startcursor", "scrollid")


def _asked_as(fact: Fact) -> str:
    """`nextPageToken` goes back as `pageToken`, and `next_cursor` as `cursor`."""
    if fact.key in ("next", "endcursor"):
        return "cursor"
    name = fact.name if fact.key == "nexttoken" else re.sub(r"(?i)^next[_-]?", "", fact.name)
    return name[0].lower() + name[1:] if fact.name[0].islower() else name


def _with_after(query: str, field: str) -> tuple[str, str | None]:
    """The query, and its variable for this field's cursor. One is added if it has none."""
    call = re.search(rf"\b{re.escape(field)}\s*(?::\s*\w+\s*)?\(([^()]*)\)", query)
    if call and (variable := re.search(r"\bafter\s*:\s*\$(\w+)", call[1])):
        return query, variable[1]
    head = re.search(r"\A\s*(?=\{)|\bquery\b\s*\w*\s*(\()?", query)
    if (
        not (call and head)
        or head.end() > call.start()
        or "$after" in query
        or re.search(r"\b(?:last|offset)\s*:", call[1])
    ):
        return query, None
    arguments = re.sub(r'\bafter\s*:\s*(?:"[^"]*"|null)\s*,?', "", call[1]).strip(", ")
    declared = "$after: String, " if head[1] else f"{'' if head[0].strip() else 'query'}($after: String) "
    before, between, after = query[: head.end()], query[head.end() : call.start(1)], query[call.end(1) :]
    return f"{before}{declared}{between}{arguments}, after: $after{after}", "after"
