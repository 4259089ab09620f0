"""How often detection finds a page's list, and how often repair restores it after a redesign.

    python -m benchmarks.lists PAGES [--misses]

The labels in labels/lists.json are model-labelled: for each page with one clear list, a selector for its rows
and their number. Pages that have no list, or several of equal weight, are null there.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from statistics import median

from benchmarks.labelled_pages import CREDIT, DATA_HELP, LabelledPage, read_pages
from benchmarks.redesigns import redesign
from webscraper_node.detect.lists import find_lists, propose_fields
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.proposal import run_proposal
from webscraper_node.detect.repair import repair_fields
from webscraper_node.model.values import Response

LABELS = Path(__file__).with_name("labels") / "lists.json"
_NO_LISTS = ("article", "documentation", "product", "service")
_LEAST_ROW_F1 = 0.9
_LEAST_RESTORED = 0.95


def measure(pages: Iterable[LabelledPage], show_misses: bool = False) -> dict[str, dict[str, str]]:
    """Each figure, for the tuned and for the held-out pages."""
    labels = json.loads(LABELS.read_text())
    outcomes: dict[tuple[str, str], list[float]] = defaultdict(list)
    for labelled in pages:
        label = labels.get(page_id(labelled.url))
        if label or labelled.page_type in _NO_LISTS:
            for figure, outcome in _outcomes(labelled, label and label["rows"]):
                outcomes[figure, "held out" if labelled.is_held_out else "tuned"].append(outcome)
                if show_misses and outcome is False:
                    print(f"missed: {figure}: {labelled.url}")
    figures: dict[str, dict[str, str]] = defaultdict(dict)
    for (figure, part), values in sorted(outcomes.items()):
        figures[figure][part] = (
            f"{sum(values)} of {len(values)} ({sum(values) / len(values):.0%})"
            if isinstance(values[0], bool)
            else f"median {median(values):.2f} s, longest {max(values):.2f} s"
        )
    return figures


def page_id(url: str) -> str:
    return sha256(url.encode()).hexdigest()[:12]


def _outcomes(labelled: LabelledPage, rows: str | None) -> Iterator[tuple[str, float]]:
    started = time.process_time()
    page = page_of(labelled.url, labelled.html)
    lists = find_lists(page)
    yield "processor time", time.process_time() - started
    if rows is None:
        yield "other pages not taken for lists", lists.confidence <= 0.5
        return
    yield "lists taken for lists", lists.confidence > 0.5
    right = [are_right_rows(page.rows(each.rows), page.rows(rows)) for each in lists.readings]
    yield "right rows", right[:1] == [True]
    yield "right rows in some reading", any(right)
    yield from _repairs(labelled, page, rows)


def are_right_rows(found: list[Part], wanted: list[Part]) -> bool:
    """A row is right if it is a wanted one, or one's only wrapper, or has most of one's text."""

    def is_same(one: Part, other: Part) -> bool:
        return one.holds(other) and 2 * other.letters >= one.letters

    pairs = [(a, b) for a in found for b in wanted if is_same(a, b) or is_same(b, a)]
    f1 = 2 * min(len({a for a, _ in pairs}), len({b for _, b in pairs})) / (len(found) + len(wanted))
    return f1 >= _LEAST_ROW_F1


def _repairs(labelled: LabelledPage, page: Page, rows: str) -> Iterator[tuple[str, bool]]:
    """The old node has the fields that detection gives, and its last run lacked every seventh row."""
    old = propose_fields(page, rows)
    fields = old.output["fields"]
    prices = {
        row.number: each.get("price", "") for row, each in zip(page.rows(rows), old.records, strict=True)
    }
    changed = redesign(labelled.html, rows, prices, labelled.url)
    wanted = run_proposal([page_of(labelled.url, changed.restocked)], rows, old.fields).records
    published = [record for number, record in enumerate(old.records, 1) if number % 7]
    for kind, html in (("class names changed", changed.renamed), ("markup rebuilt", changed.rebuilt)):
        found = repair_fields([page_of(labelled.url, html)], rows, fields, published).proposal.records
        restored = {
            name: len(found) == len(wanted)
            and sum(a[name] == b[name] for a, b in zip(found, wanted, strict=True))
            >= _LEAST_RESTORED * len(wanted)
            for name in fields
        }
        yield f"repair, {kind}: every field", all(restored.values())
        yield (
            f"repair, {kind}: name, link and price",
            all(restored.get(n, True) for n in ("name", "link", "price")),
        )


def page_of(url: str, html: str) -> Page:
    headers = {"content-type": "text/html; charset=utf-8"}
    return Page(Response(url, 200, headers, html.encode(errors="replace"), datetime.now(UTC)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=Path, help=DATA_HELP)
    parser.add_argument("--misses", action="store_true", help="name each page that went wrong")
    options = parser.parse_args()
    for figure, parts in measure(read_pages(options.pages), options.misses).items():
        print(f"{figure:52}", "; ".join(f"{part}: {value}" for part, value in parts.items()))
    print(CREDIT, "The labels of rows are model-labelled.")


if __name__ == "__main__":
    main()
