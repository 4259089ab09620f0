"""`format: product` on labelled pages: F1 for each column, rows from pages that are no product, and the time.

python -m benchmarks.products DATA [--others WCXB] [--errors]
"""

import argparse
import json
import lzma
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.labelled_pages import CREDIT as WCXB_CREDIT
from benchmarks.labelled_pages import DATA_HELP as WCXB_HELP
from benchmarks.labelled_pages import read_pages
from benchmarks.report import hardware, markdown
from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.rows.product.extractor import ProductExtractor
from webscraper_node.model.values import Extraction, Request, Response, Task

CREDIT = "The score is that of Zyte's product extraction benchmark (MIT licence, 2021)."
DATA_HELP = (
    "product pages as .jsonl or .jsonl.xz: an object a line, with url, html, and a list of the accepted "
    "values for any of price, sku and availability"
)
COLUMNS = ("price", "sku", "availability")

Row = dict[str, Any]


class Score(NamedTuple):
    """A wrong value counts both as given in error and as missed."""

    right: int
    given: int
    labelled: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.given + self.labelled) if self.right else 0.0


class Results(NamedTuple):
    pages: int
    scores: dict[str, Score]
    errors: list[str]
    median_ms: float  # of processor time, after parsing


def read_products(path: Path) -> list[Row]:
    if not path.is_file():
        raise SystemExit(f"{path} is not a file; give {DATA_HELP}")
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def extract(url: str, html: str) -> tuple[Row, float]:
    """The row, which is empty if there is none, and the seconds that it took."""
    headers = {"content-type": "text/html; charset=utf-8"}
    response = Response(url, 200, headers, html.encode(errors="replace"), datetime.now(UTC))
    response = response._replace(document=parse_html(response))
    started = time.process_time()
    result = ProductExtractor().extract(Task(Request(url)), response)
    seconds = time.process_time() - started
    return next(iter(result.records), {}) if isinstance(result, Extraction) else {}, seconds


def score(pages: Sequence[Row]) -> Results:
    counts: Counter[tuple[str, str]] = Counter()
    errors, times = [], []
    for page in pages:
        row, seconds = extract(page["url"], page["html"])
        times.append(seconds)
        # Zyte's benchmark takes a product to be in stock unless it is known not to be.
        row["availability"] = "OutOfStock" if row.get("availability") == "out_of_stock" else "InStock"
        for column in filter(page.__contains__, COLUMNS):
            accepted = list(map(Decimal, page[column])) if column == "price" else page[column]
            value = row.get(column)
            counts[column, "right"] += value in accepted
            counts[column, "given"] += value is not None
            counts[column, "labelled"] += bool(accepted)
            if value not in (accepted or [None]):
                errors.append(f"{column}: {value} for {page[column]} at {page['url']}")
    scores = {column: Score(*(counts[column, name] for name in Score._fields)) for column in COLUMNS}
    return Results(len(pages), {k: v for k, v in scores.items() if any(v)}, errors, 1000 * median(times))


def measure(path: Path) -> Results:
    return score(read_products(path))


def pages_with_rows(path: Path) -> dict[str, tuple[int, int]]:
    """For each of WCXB's page types, how many pages gave a row, and how many there are."""
    pages: Counter[str] = Counter()
    rows: Counter[str] = Counter()
    for page in read_pages(path):
        pages[page.page_type] += 1
        rows[page.page_type] += bool(extract(page.url, page.html)[0])
    return {kind: (rows[kind], count) for kind, count in pages.most_common()}


def _table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return markdown([headings, *([str(cell) for cell in row] for row in rows)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("--others", type=Path, help=WCXB_HELP)
    parser.add_argument("--errors", action="store_true", help="list each wrong or missing value")
    arguments = parser.parse_args()
    results = measure(arguments.data)
    rows = ((column, f"{each.f1:.3f}", *each) for column, each in results.scores.items())
    print(_table(("Column", "F1", "Right", "Given", "Labelled"), rows))
    print(f"\n{results.pages} pages; the median takes {results.median_ms:.1f} ms after parsing. {CREDIT}")
    if arguments.errors:
        print(*results.errors, sep="\n")
    if arguments.others:
        counts = ((kind, *each) for kind, each in pages_with_rows(arguments.others).items())
        print(f"\n{_table(('Page type', 'Gave a row', 'Pages'), counts)}\n\n{WCXB_CREDIT}")
    print(f"Hardware: {hardware()}")


if __name__ == "__main__":
    main()
