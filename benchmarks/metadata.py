"""`author` and `published` beside trafilatura's: how often each is right or wrong, and the time that it takes.

python -m benchmarks.metadata DATA LABELS
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import trafilatura
import turbohtml

from benchmarks.labelled_pages import CREDIT, DATA_HELP, LabelledPage, read_pages, words_of
from benchmarks.report import hardware, markdown
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.metadata.reading import metadata_of

LABELS_HELP = "a folder of WCXB's ground truth: a .json file a page, with url, and author and publish_date"
COLUMNS = ("author", "published")

Values = tuple[object, object]


def ours(page: LabelledPage) -> Values:
    document = turbohtml.parse(page.html, positions=False)
    found = metadata_of(document, Resolver(document, page.url))
    return found.author, found.published


def theirs(page: LabelledPage) -> Values:
    found = trafilatura.extract_metadata(page.html, page.url)
    return found.author, found.date


CONTENDERS: dict[str, Callable[[LabelledPage], Values]] = {"metadata": ours, "trafilatura": theirs}


def read_labels(folder: Path) -> dict[str, Values]:
    files = [json.loads(path.read_bytes()) for path in folder.glob("*.json")]
    if not files:
        raise SystemExit(f"{folder} has no .json files; give {LABELS_HELP}")
    return {
        each["url"]: (each["ground_truth"]["author"], each["ground_truth"]["publish_date"]) for each in files
    }


def verdict(found: object, wanted: object) -> str:
    """Letter case, punctuation and "and" make no difference."""
    if not found:
        return "missed" if wanted else "rightly none"
    if not wanted:
        return "not labelled"
    given, labelled = ([word for word in words_of(str(each)) if word != "and"] for each in (found, wanted))
    return "right" if given == labelled else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("labels", type=Path, help=LABELS_HELP)
    parser.add_argument("--held-out", action="store_true", help="only the pages that nothing is tuned on")
    arguments = parser.parse_args()
    labels = read_labels(arguments.labels)
    pages = [page for page in read_pages(arguments.data) if page.url in labels]
    if not (pages := [page for page in pages if page.is_held_out or not arguments.held_out]):
        raise SystemExit(f"no page of {arguments.data} has labels in {arguments.labels}")
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    seconds = dict.fromkeys(CONTENDERS, 0.0)
    for extract in CONTENDERS.values():  # so that loading is not timed
        extract(pages[0])
    for page in pages:
        for name, extract in CONTENDERS.items():
            started = time.process_time()
            values = extract(page)
            seconds[name] += time.process_time() - started
            for column, found, wanted in zip(COLUMNS, values, labels[page.url], strict=True):
                counts[column, name][verdict(found, wanted)] += 1

    verdicts = ("right", "wrong", "missed", "not labelled")
    rows: list[Sequence[str]] = [
        (f"{len(pages)} pages", "Right of those labelled", *map(str.capitalize, verdicts))
    ]
    for (column, name), count in sorted(counts.items()):
        share = count["right"] / max(1, count["right"] + count["wrong"] + count["missed"])
        rows.append((f"{column}: {name}", f"{share:.0%}", *(str(count[each]) for each in verdicts)))
    speeds = [(name, f"{1000 * spent / len(pages):.1f}") for name, spent in seconds.items()]
    print(
        markdown(rows),
        markdown([("Contender", "CPU ms a page, parsed"), *speeds]),
        hardware(),
        CREDIT,
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
