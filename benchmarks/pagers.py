"""How often the pager's next link is found, and how often a page that has none is given one.

python -m benchmarks.pagers PAGERS [--pages DATA]
"""

import argparse
import json
import lzma
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import turbohtml

from benchmarks.labelled_pages import CREDIT, DATA_HELP, LabelledPage, read_pages
from benchmarks.report import hardware, markdown
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.pager.finder import find_pager
from webscraper_node.text.urls import site_of

PAGERS_CREDIT = "Data: autopager's training pages, by Mikhail Korobov and its contributors, MIT licence."
PAGERS_HELP = "autopager's pages as .jsonl or .jsonl.xz: an object a line, with url, html, next and numbered"


class PagerPage(NamedTuple):
    url: str
    html: str
    next: list[str]
    numbered: bool

    @property
    def is_held_out(self) -> bool:
        """A third of the sites, which nothing is tuned on."""
        return zlib.crc32(site_of(self.url).encode()) % 3 == 0


class Score(NamedTuple):
    pages: int
    right: int
    wrong: int
    missed: int
    unlabelled: int  # links found on numbered pages without a labelled next link, which may well be right

    @property
    def f1(self) -> float:
        return 2 * self.right / (2 * self.right + self.wrong + self.missed or 1)

    @property
    def strict_f1(self) -> float:
        """The unlabelled links count as wrong."""
        return self._replace(wrong=self.wrong + self.unlabelled).f1


def read_pager_pages(path: Path) -> list[PagerPage]:
    if not path.is_file():
        raise SystemExit(f"{path} is not a file; give {PAGERS_HELP}")
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [PagerPage(*(row[name] for name in PagerPage._fields)) for row in map(json.loads, lines)]


def score(pages: list[PagerPage]) -> Score:
    counts: Counter[str] = Counter()
    for page in pages:
        document = turbohtml.parse(page.html, positions=False)
        resolver = Resolver(document, page.url)
        wanted = {resolver[href.strip()].partition("#")[0] for href in page.next}
        pager = find_pager(document, page.url)
        found = pager.next_url if pager else None
        if found:
            counts[
                "right" if found in wanted else "unlabelled" if page.numbered and not wanted else "wrong"
            ] += 1
        counts["missed"] += bool(wanted) and found not in wanted
    return Score(len(pages), *(counts[name] for name in Score._fields[1:]))


def measure(path: Path) -> dict[str, Score]:
    pages = read_pager_pages(path)
    return {
        "tuned on": score([page for page in pages if not page.is_held_out]),
        "held out": score([page for page in pages if page.is_held_out]),
        "all": score(pages),
    }


def rows_by_type(pages: Iterable[LabelledPage]) -> Iterator[list[str]]:
    """These pages have no labels for pagers, but few articles and products have a next page."""
    results: defaultdict[str, list[tuple[bool, float]]] = defaultdict(list)
    for page in pages:
        document = turbohtml.parse(page.html, positions=False)
        start = time.process_time()
        pager = find_pager(document, page.url)
        results[page.page_type].append((bool(pager and pager.next_url), time.process_time() - start))
    yield ["Page type", "Pages", "With a next link", "Mean ms"]
    for page_type, each in sorted(results.items()):
        found, seconds = map(sum, zip(*each, strict=True))
        yield [page_type, str(len(each)), str(found), f"{1000 * seconds / len(each):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pagers", type=Path, help=PAGERS_HELP)
    parser.add_argument("--pages", type=Path, help=DATA_HELP)
    arguments = parser.parse_args()
    rows = [["Sites", *map(str.capitalize, Score._fields), "F1", "Strict F1"]]
    for name, each in measure(arguments.pagers).items():
        rows.append([name, *map(str, each), f"{each.f1:.3f}", f"{each.strict_f1:.3f}"])
    print(markdown(rows), PAGERS_CREDIT, sep="\n\n")
    if arguments.pages:
        print("", markdown(list(rows_by_type(read_pages(arguments.pages)))), "", CREDIT, sep="\n")
    print(f"Hardware: {hardware()}")


if __name__ == "__main__":
    main()
