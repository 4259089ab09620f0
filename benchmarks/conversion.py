"""A worker's processor time for a page of a crawl to Markdown, beside the bare conversion that the peers do.

python -m benchmarks.conversion [--data DATA]
"""

import argparse
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.labelled_pages import DATA_HELP, read_pages
from benchmarks.manuals import DEBIAN_MANUALS, pages_of
from benchmarks.peers.turbohtml_pages import Site
from benchmarks.report import hardware, markdown
from webscraper_node.extract.checks.blocked_pages import WithChecks
from webscraper_node.extract.pages.extractor import PageExtractor
from webscraper_node.extract.pages.formats import AsMarkdown
from webscraper_node.model.values import Extraction, Request, Response, Task

ORIGIN = "http://127.0.0.1"
PAGES_IN_A_TURN = 25  # the two take turns, so that both meet the same load
EXTRACTOR = WithChecks(
    PageExtractor(AsMarkdown(), with_links=True), "never", (), False, False, follows_links=True
)


def ours(url: str, body: bytes) -> str | None:
    """The page's title. A page that the checks refuse has none."""
    response = Response(url, 200, {"content-type": "text/html; charset=utf-8"}, body, datetime.now(UTC))
    result = EXTRACTOR.extract(Task(Request(url)), response)
    return result.records[0]["title"] if isinstance(result, Extraction) and result.records else None


def row_of(name: str, pages: Sequence[tuple[str, bytes]]) -> Sequence[str]:
    site, seconds, bare_seconds, same = Site(f"{ORIGIN}/"), 0.0, 0.0, 0
    for start in range(0, len(pages), PAGES_IN_A_TURN):
        turn, started = pages[start : start + PAGES_IN_A_TURN], time.process_time()
        titles = [ours(*page) for page in turn]
        halfway = time.process_time()
        bare_titles = [site.read(*page).record["title"] for page in turn]
        seconds, bare_seconds = seconds + halfway - started, bare_seconds + time.process_time() - halfway
        same += sum((a or "").split() == b.split() for a, b in zip(titles, bare_titles, strict=True))
    times = (f"{1000 * each / len(pages):.2f}" for each in (seconds, bare_seconds, seconds - bare_seconds))
    return name, f"{len(pages):,}", f"{same:,}", *times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help=DATA_HELP)
    arguments = parser.parse_args()
    files = [file for manual in DEBIAN_MANUALS for file in pages_of(manual)]
    rows = [
        ("Input", "Pages", "Same title", "Ours, ms", "Bare, ms", "Added, ms"),
        row_of("Manuals", [(ORIGIN + file.as_posix(), file.read_bytes()) for file in files]),
    ]
    if arguments.data:
        pages = [(page.url, page.html.encode(errors="replace")) for page in read_pages(arguments.data)]
        rows.append(row_of("WCXB", pages))
    print(markdown(rows), hardware(), sep="\n\n")


if __name__ == "__main__":
    main()
