"""Settings that read a JSON API, from one of its answers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from webscraper_node.detect.apis_envelope import Envelope
from webscraper_node.detect.apis_paging import Paging, find_paging
from webscraper_node.detect.apis_request import ApiRequest
from webscraper_node.detect.apis_rows import Rows, find_rows, is_one_record
from webscraper_node.detect.apis_shown import ShownText
from webscraper_node.extract.rows.json_rows import parsed_json
from webscraper_node.model.values import Request, Response

MAX_READINGS = 5
MAX_COMPARED = 40  # lists of one document that are looked for in a page's text


class Exchange(NamedTuple):
    request: Request
    response: Response


class ApiReading(NamedTuple):
    source: dict[str, Any]  # a node's `source`, which starts at the first page
    output: dict[str, Any]  # a node's `output`
    rows: list[Any]  # of the answer that was given
    is_guess: bool  # the paging parameter's name is a guess; a request for the second page can check it
    secrets: dict[str, str]  # the value of each `${NAME}` in the source's headers
    notes: tuple[str, ...]  # for the user
    unpaged: dict[str, Any] | None = None  # the `source` that sends just the request that was given


def read_api(exchange: Exchange) -> list[ApiReading]:
    """Best first. Empty if the answer is not JSON, or a node cannot send the request."""
    request, document = ApiRequest.of(exchange.request), parsed_json(exchange.response)
    if request is None or not isinstance(document, dict | list):
        return []
    found = find_rows(document)[: MAX_READINGS - 1]
    readings = [_reading(request, exchange.response, document, rows) for rows in found]
    if isinstance(document, dict):
        whole = _proposed(Paging(request, None), Rows(None, [document], "", 1))
        readings.insert(0 if is_one_record(document) else len(readings), whole)
    return readings


def find_api(shown_text: str, exchanges: Iterable[Exchange]) -> tuple[Exchange, ApiReading] | None:
    """The exchange whose rows make up most of the text that a rendered page shows."""
    text, best, most = ShownText(shown_text), None, 0.0
    pages: dict[tuple[str, str | None], tuple[Exchange, ApiReading]] = {}
    for exchange in exchanges:
        request = ApiRequest.of(exchange.request) if 200 <= exchange.response.status < 300 else None
        document = request and parsed_json(exchange.response)
        for rows in find_rows(document)[:MAX_COMPARED] if request else ():
            shown = text.of(rows.items)
            if request and shown.is_most_of(rows.items):
                reading = _reading(request, exchange.response, document, rows)
                # Of the pages of one list, the first shows where counting starts.
                first = pages.setdefault((_without_counts(reading), rows.path), (exchange, reading))
                if (score := shown.characters * rows.weight**0.5) > most:
                    best, most = first, score
    return best


def _without_counts(reading: ApiReading) -> str:
    return repr({key: value for key, value in reading.source.items() if key != "paging"})


def _reading(request: ApiRequest, response: Response, document: Any, rows: Rows) -> ApiReading:
    paging = find_paging(request, Envelope(document, response.headers, rows))
    return _proposed(paging, rows)._replace(unpaged=request.source()[0])


def _proposed(paging: Paging, rows: Rows) -> ApiReading:
    source, secrets = paging.first.source()
    source |= {"paging": paging.settings} if paging.settings else {}
    output = {"format": "json"} | ({"rows": rows.path} if rows.path else {})
    if "query" in (paging.first.body or ()) and rows.list_path.startswith("data."):
        output["error"] = "errors"  # GraphQL may send some rows together with errors
    return ApiReading(source, output, rows.items, paging.is_guess, secrets, paging.notes)
