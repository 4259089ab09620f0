"""Render pages that a script fills from an API, with webscraper-node, Playwright and Crawl4AI.

All use the installed Chromium with four tabs. The peers are told which element to wait for, and we are not.
Times are for the whole process, start-up included. Exits with 1 unless all got the same text from every page.
"""

import json
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import turbohtml

from benchmarks import environment, nginx, options, report
from benchmarks.nodes import US, published, run_node
from benchmarks.synthetic import words
from benchmarks.timing import Measurement, Timing
from benchmarks.turns import Contender, take_turns
from tests.support.browser import OFFLINE
from webscraper_node.fetch.browser.chromium import FEATURES_OFF, find_chromium

TABS = 4
READY = "#root h1"
CRAWL4AI = "Crawl4AI"
# The script, and the switches for Chromium.
PEERS = {
    "Playwright": ("playwright_tabs.py", OFFLINE),
    "Playwright-tuned": ("playwright_tabs.py", [*OFFLINE, FEATURES_OFF]),
    CRAWL4AI: ("crawl4ai_browser.py", [*OFFLINE, FEATURES_OFF]),
}

SHELL = """<!doctype html><title>Tea</title><link rel="stylesheet" href="/app.css">
<div id="root"></div><script src="/app.js"></script>"""
STYLE = "body { font: 16px sans-serif; max-width: 50em } li { display: flex; gap: 1em }"
APP = """const name = location.pathname.match(/\\d+/)[0];
fetch(`/api/${name}.json`).then((answer) => answer.json()).then(({title, paragraphs, offers}) => {
    root.innerHTML = `<h1>${title}</h1> ${paragraphs.map((text) => `<p>${text}</p>`).join(' ')}
        <ul>${offers.map(([shop, price]) => `<li><b>${shop}</b> <span>${price}</span></li>`).join(' ')}</ul>`;
});"""

Texts = dict[str, list[str]]  # the words of each URL


def write_site(root: Path, pages: int) -> None:
    (root / "api").mkdir()
    (root / "app.js").write_text(APP)
    (root / "app.css").write_text(STYLE)
    for page in range(pages):
        (root / f"{page}.html").write_text(SHELL)
        data = {
            "title": f"Tea {page}",
            "paragraphs": [words(60, page * 100 + at) for at in range(12)],
            "offers": [[words(2, page + at), page + at] for at in range(20)],
        }
        (root / "api" / f"{page}.json").write_text(json.dumps(data))


def ours(urls: list[str], found: list[Texts], folder: Path) -> Measurement:
    browser = {"render": "always", "concurrency": TABS}
    measurement = run_node(folder, source={"urls": urls}, output={"format": "text"}, browser=browser)
    found.append({row["url"]: row["content"].split() for row in published(folder).to_pylist()})
    return measurement.expect(len(urls))


def peer(name: str, urls: list[str], found: list[Texts], folder: Path) -> Measurement:
    script, arguments = PEERS[name]
    job = {
        "urls": urls,
        "ready": READY,
        "tabs": TABS,
        "chromium": find_chromium(None),
        "arguments": arguments,
    }
    (folder / "job.json").write_text(json.dumps(job))
    timing = environment.run_peer(folder, script, "job.json", "pages.json")
    pages = json.loads((folder / "pages.json").read_bytes())
    found.append({url: turbohtml.parse(html).select("#root")[0].text.split() for url, html in pages.items()})
    return Measurement(len(pages), timing).expect(len(urls))


def with_browser_time(contender: Contender, folder: Path) -> Measurement:
    """Some of Chromium's processes outlive their parent, and are counted only once we wait for them."""
    measurement = contender(folder)
    time.sleep(0.2)
    cpu_s = 0.0
    while (ended := os.wait3(os.WNOHANG))[0]:
        cpu_s += ended[2].ru_utime + ended[2].ru_stime
    return Measurement(measurement.records, measurement.timing + Timing(0, cpu_s))


def main() -> None:
    parser = options.parser(
        [US, *PEERS], pages=(150, "to render"), repeat=(3, f"runs of each but {CRAWL4AI}")
    )
    arguments = parser.parse_args()
    environment.install_peers()
    found: list[Texts] = []
    with tempfile.TemporaryDirectory(prefix="rendering-") as root, nginx.serve(Path(root)) as origin:
        write_site(Path(root), arguments.pages)
        urls = [f"{origin}/{page}.html" for page in range(arguments.pages)]
        contenders: dict[str, Contender] = {
            name: partial(
                with_browser_time, partial(ours if name == US else partial(peer, name), urls, found)
            )
            for name in arguments.only
        }
        results = take_turns(contenders, arguments.repeat, once=[CRAWL4AI])
    if any(texts != found[0] for texts in found) or not all(found[0].values()):
        raise SystemExit("the contenders got different text, so the times cannot be compared")
    print(report.table(results, baseline=US), report.setting(with_peers=True), sep="\n\n")


if __name__ == "__main__":
    main()
