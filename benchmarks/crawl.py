"""Crawl one local site to Markdown with webscraper-node and its peers, and compare their times.

Each contender runs in turn as a process of its own, with the same concurrency and no delays. Each follows
a[href] and area[href] to the URLs on the site's host and port that end in .html, fragments aside. Times are
for the whole process, start-up included. Exits with 1 if the page counts differ.

The slow peers take minutes, so they run only if --only names them. They crawl a smaller site, once, and we are
timed on that one too.
"""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import environment, nginx, options, report
from benchmarks.manuals import DEBIAN_MANUALS, START_PAGE, build_site
from benchmarks.nodes import CONCURRENCY, US, crawl_from, run_node, unpaced
from benchmarks.timing import STDOUT, Measurement
from benchmarks.turns import take_turns

# Each is run as `SCRIPT START_URL CONCURRENCY OUTPUT`, followed by these arguments, and writes a line a page.
PEERS = {
    "scrapy-tuned": ["scrapy_tuned.py"],
    "scrapy-stripped": ["scrapy_tuned.py", "stripped"],
    "crawlee-tuned": ["crawlee_tuned.py"],
    "scrapy-markdownify": ["scrapy_markdownify.py"],
    "crawl4ai-http": ["crawl4ai_http.py"],
}
FLOOR = "conversion-alone"  # reads every file from disk, the few that nothing links to as well
SLOW = {"scrapy-markdownify", "crawl4ai-http"}


def crawl(name: str, root: str, start_url: str, concurrency: int, folder: Path) -> Measurement:
    if name == FLOOR:
        timing = environment.run_peer(folder, "conversion_alone.py", root)
        return Measurement(int((folder / STDOUT).read_text()), timing)
    if name == US:
        return run_node(folder, source=crawl_from(start_url), http=unpaced(concurrency))
    script, *more = PEERS[name]
    output = folder / "pages.jsonl"
    timing = environment.run_peer(folder, script, start_url, concurrency, output, *more)
    with output.open("rb") as lines:
        return Measurement(sum(1 for _ in lines), timing)


def check_page_counts(results: Mapping[str, Sequence[Measurement]]) -> None:
    counts = {name: [run.records for run in runs] for name, runs in results.items() if name != FLOOR}
    distinct = set().union(*counts.values())
    if len(distinct) > 1:
        raise SystemExit(f"the page counts differ, so the times cannot be compared: {counts}")
    if distinct and max(distinct) <= 1:
        raise SystemExit(f"no crawl got past the start page: {counts}")


def compare(names: Sequence[str], min_pages: int, arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="site-") as root, nginx.serve(Path(root)) as origin:
        copies = build_site(Path(root), arguments.manuals, min_pages)
        start_url = f"{origin}/{START_PAGE}"
        contenders = {name: partial(crawl, name, root, start_url, arguments.concurrency) for name in names}
        results = take_turns(contenders, arguments.repeat, once=SLOW)
    check_page_counts(results)
    print(report.table(results, baseline=US), end="\n\n")
    if US in results:
        share = median(run.timing.main_cpu_s / run.timing.cpu_s for run in results[US])
        print(f"Our main process used {share:.0%} of our processor time, and the workers used the rest.")
    manuals = ", ".join(map(str, arguments.manuals))
    print(f"Site: {copies} x ({manuals}), concurrency {arguments.concurrency}", end="\n\n", flush=True)


def main() -> None:
    parser = options.parser(
        [US, *PEERS, FLOOR],
        pages=(10_000, "repeat the manuals until the site has this many HTML files or more"),
        slow_pages=(1000, "the same for the slow peers' site"),
        concurrency=(CONCURRENCY, "requests in flight"),
        repeat=(3, "runs to take the median of; slow peers run once"),
    )
    parser.add_argument(
        "manuals",
        nargs="*",
        type=Path,
        default=DEBIAN_MANUALS,
        metavar="MANUAL",
        help="a folder of HTML pages with an index.html (default: Debian's PostgreSQL and Python manuals)",
    )
    parser.set_defaults(only=[name for name in (US, *PEERS, FLOOR) if name not in SLOW])
    arguments = parser.parse_args()
    fast = [name for name in arguments.only if name not in SLOW]
    slow = [name for name in arguments.only if name in SLOW]
    if fast and not (slow and fast == [US]):
        compare(fast, arguments.pages, arguments)
    if slow:
        print("The slow peers crawl a site of their own. Start-up weighs more on a small site, against us.\n")
        compare([US, *slow] if US in fast else slow, arguments.slow_pages, arguments)
    print(report.setting(with_peers=arguments.only != [US]))


if __name__ == "__main__":
    main()
