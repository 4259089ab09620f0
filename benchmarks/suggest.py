"""How well a node is worked out from an address: rows, products, next links, repair and processor time.

python -m benchmarks.suggest PAGES PRODUCTS PAGERS
"""

import argparse
import json
import os
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from urllib.parse import urlsplit

import turbohtml

from benchmarks import lists, pagers, products
from benchmarks.labelled_pages import CREDIT, DATA_HELP, LabelledPage, read_pages
from webscraper_node import RunError, suggest
from webscraper_node.engine.design.suggest import Suggestion
from webscraper_node.text.urls import resolve

_ONE_OTHER_PAGE_IN = 12
_QUICK = {"http.min_interval_ms": 0, "http.retries": 0}


class _OnePage(BaseHTTPRequestHandler):
    page: tuple[str, bytes] = ("", b"")

    def do_GET(self) -> None:
        path, body = self.page
        self.send_response(200 if self.path == path else 404)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body if self.path == path else b"")

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _OnePage) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _served(page: LabelledPage, origin: str) -> tuple[str, str]:
    """Its path and its HTML, with nothing in it that leads off this machine."""

    def path_of(reference: str) -> str:
        url = urlsplit(resolve(page.url, reference) or "")
        elsewhere = f"/{url.netloc}" * (url.netloc != urlsplit(page.url).netloc)
        return elsewhere + (url.path or "/") + f"?{url.query}" * bool(url.query)

    document = turbohtml.parse(page.html)
    for element in document.select("base, meta[http-equiv], script:not([type*=json])"):
        element.decompose()
    for element in document.select('[href]:not([href^="#"])'):
        if (resolve(page.url, reference := element.attr("href") or "") or "").startswith("http"):
            element.attrs["href"] = origin + path_of(reference)
    return path_of(page.url), document.html


def _processor_seconds() -> float:
    return time.process_time() + sum(os.times()[2:4])


def _has_rows(suggestion: Suggestion, html: str, wanted: str) -> bool:
    page, output = lists.page_of("http://127.0.0.1/", html), suggestion.settings["output"]
    if output["format"] == "table":
        first = [
            str(value) for name, value in suggestion.sample.records[0].items() if value and name[0] != "_"
        ]
        return any(row.tag == "tr" and first[0] in row.text for row in page.rows(wanted))
    rows = output.get("rows") if output["format"] == "fields" else None
    return bool(rows) and lists.are_right_rows(page.rows(rows), page.rows(wanted))


def whole_suggestions(pages: list[LabelledPage], show_misses: bool) -> None:
    """Through `suggest` itself, for each labelled list and a sample of the other pages."""
    labels = json.loads(lists.LABELS.read_text())
    right: dict[str, list[bool]] = defaultdict(list)
    formats: dict[str, Counter[str]] = defaultdict(Counter)
    seconds = []
    with _server() as origin, tempfile.TemporaryDirectory() as folder:
        for number, page in enumerate(pages):
            label = labels.get(lists.page_id(page.url))
            if not label and number % _ONE_OTHER_PAGE_IN:
                continue
            path, html = _served(page, origin)
            _OnePage.page, started = (path, html.encode(errors="replace")), _processor_seconds()
            try:
                found = suggest(origin + path, overrides=_QUICK, folder=folder)
            except RunError:
                found = None
            seconds.append(_processor_seconds() - started)
            kind = found.settings["output"]["format"] if found else "nothing"
            formats["one clear list" if label else page.page_type][kind] += 1
            if label:
                is_right = found is not None and _has_rows(found, html, label["rows"])
                right["held out" if page.is_held_out else "tuned"].append(is_right)
                if show_misses and not is_right:
                    print("missed:", page.url, found and found.label)
    for part, outcomes in right.items():
        print(f"suggest, right rows, {part}: {sum(outcomes)} of {len(outcomes)}")
    for page_type, counts in formats.items():
        print(f"suggest, formats for {page_type}: {dict(counts.most_common())}")
    under = sum(each < 1 for each in seconds)
    print(f"suggest, processor time: median {median(seconds):.2f} s; {under} of {len(seconds)} under 1 s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=Path, help=DATA_HELP)
    parser.add_argument("products", type=Path, help=products.DATA_HELP)
    parser.add_argument("pagers", type=Path, help=pagers.PAGERS_HELP)
    parser.add_argument("--misses", action="store_true", help="name each list that went wrong")
    options = parser.parse_args()
    pages = list(read_pages(options.pages))
    whole_suggestions(pages, options.misses)
    for figure, parts in lists.measure(pages).items():
        print(f"detection alone, {figure}:", "; ".join(f"{part}: {value}" for part, value in parts.items()))
    scores = products.measure(options.products).scores
    print(f"product F1: price {scores['price'].f1:.3f}, SKU {scores['sku'].f1:.3f}")
    for part, score in pagers.measure(options.pagers).items():
        print(f"next link F1, {part}: {score.f1:.3f}")
    print(CREDIT, "The labels of rows are model-labelled.")


if __name__ == "__main__":
    main()
