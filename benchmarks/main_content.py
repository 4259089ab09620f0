"""`main_only`: F1 by page type and speed beside trafilatura, the lines that it loses of manuals, and Markdown litter.

python -m benchmarks.main_content DATA --manuals /usr/share --litter FOLDER
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean

import trafilatura

from benchmarks.labelled_manuals import MANUALS_HELP
from benchmarks.labelled_pages import CREDIT, DATA_HELP, LabelledPage, f1, read_pages
from benchmarks.litter import print_litter
from benchmarks.lost_lines import MAIN_ONLY, print_lost_lines, record_of
from benchmarks.report import hardware, markdown


def ours(page: LabelledPage) -> str:
    """All that a worker does for a page. Blocks that repeat across a site are not dropped here."""
    record = record_of(MAIN_ONLY, page.url, page.html.encode(errors="replace"))
    return record["content"] if record else ""


CONTENDERS: dict[str, Callable[[LabelledPage], str]] = {
    "main_only": ours,
    "trafilatura": lambda page: trafilatura.extract(page.html) or "",
}


def print_scores(pages: Sequence[LabelledPage]) -> None:
    scores: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    seconds = dict.fromkeys(CONTENDERS, 0.0)
    for page in pages:
        for name, extract in CONTENDERS.items():  # in turn, so that both meet the same load
            started = time.process_time()
            text = extract(page)
            seconds[name] += time.process_time() - started
            scores[name].append(f1(text, page.main_content))

    types = sorted({page.page_type for page in pages})
    rows: list[Sequence[str]] = [("F1", "all", *types)]
    for part, wanted in (("held out", {True}), ("fitted on", {False}), ("every page", {True, False})):
        chosen = [index for index, page in enumerate(pages) if page.is_held_out in wanted]
        groups = [chosen, *([index for index in chosen if pages[index].page_type == each] for each in types)]
        rows.append([f"{part}: pages", *(str(len(group)) for group in groups)])
        for name, own in scores.items():
            means = (f"{mean(own[index] for index in group):.3f}" if group else "-" for group in groups)
            rows.append([f"{part}: {name}", *means])
    speeds = [
        (name, f"{len(pages) / spent:.0f}", f"{seconds['trafilatura'] / spent:.1f}x")
        for name, spent in seconds.items()
    ]
    print(
        markdown(rows),
        markdown([("Contender", "Pages/CPU s", "Speed"), *speeds]),
        CREDIT,
        sep="\n\n",
        end="\n\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share"), help=MANUALS_HELP)
    parser.add_argument(
        "--litter", type=Path, help="a folder of pages to count litter in (default: DATA's folder)"
    )
    parser.add_argument(
        "--pages", type=int, default=sys.maxsize, help="at most so many of DATA and of each manual"
    )
    arguments = parser.parse_args()
    print_scores(list(islice(read_pages(arguments.data), arguments.pages)))
    print_lost_lines(arguments.manuals, arguments.pages)
    print_litter(arguments.litter or arguments.data.parent)
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
