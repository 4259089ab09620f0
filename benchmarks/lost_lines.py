"""What `main_only` loses of a manual's content, and how often it keeps the footer."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled_manuals import FITTED_ON, HELD_OUT, NOTHING, Generator
from benchmarks.report import markdown
from webscraper_node.engine.finish.repeated_blocks import RepeatedBlocks
from webscraper_node.extract.pages.extractor import PageExtractor
from webscraper_node.extract.pages.formats import AsText
from webscraper_node.model.records import Record
from webscraper_node.model.values import Extraction, Request, Response, ResponseRecords, Task

LONG_LINE = 60  # characters
MAIN_ONLY = PageExtractor(AsText(), main_only=True, with_outline=True)


class Outcome(NamedTuple):
    url: str
    long_lines: int
    lost: list[str]
    footer: list[str]  # the lines of it that were kept


def record_of(extractor: PageExtractor, url: str, body: bytes) -> Record | None:
    response = Response(url, 200, {"content-type": "text/html; charset=utf-8"}, body, datetime.now(UTC))
    result = extractor.extract(Task(Request(url)), response)
    return dict(result.records[0]) if isinstance(result, Extraction) and result.records else None


def lines_of(record: Record | None) -> list[str]:
    return [" ".join(line.split()) for line in record["content"].split("\n")] if record else []


def outcomes(pages: Iterable[tuple[str, bytes]], generator: Generator) -> Iterator[Outcome]:
    """Of all that a run does to a page, the dropping of repeated blocks included."""
    content = PageExtractor(AsText(), [generator.content], [generator.not_content])
    footer = PageExtractor(AsText(), [generator.footer])
    bodies = dict(pages)
    records = filter(None, (record_of(MAIN_ONLY, url, body) for url, body in bodies.items()))
    run = [ResponseRecords(0, 0, record["url"], 0, [record], None, False, 0) for record in records]
    found = {staged.url: lines_of(staged.records[0]) for staged in RepeatedBlocks(run, None).apply(run)}
    for url, body in bodies.items():
        wanted, kept = lines_of(record_of(content, url, body)), set(found.get(url, ()))
        long_lines = [line for line in wanted if len(line) > LONG_LINE]
        of_footer = kept.intersection(lines_of(record_of(footer, url, body))) - {"", *wanted}
        yield Outcome(
            url, len(long_lines), [line for line in long_lines if line not in kept], sorted(of_footer)
        )


def print_lost_lines(root: Path, most_pages: int) -> None:
    rows: list[Sequence[str]] = [
        ("Manual", "Generator", "Held out", "Pages", "Long lines", "Lost", "Share", "Pages with footer")
    ]
    for manual in FITTED_ON + HELD_OUT:
        pages = list(outcomes(manual.pages(root, most_pages), manual.generator))
        if total := sum(page.long_lines for page in pages):
            lost = sum(len(page.lost) for page in pages)
            names = (manual.package, manual.generator.name, "yes" if manual in HELD_OUT else "no")
            footers = (
                str(sum(bool(page.footer) for page in pages)) if manual.generator.footer != NOTHING else "-"
            )
            rows.append(
                (*names, f"{len(pages):,}", f"{total:,}", f"{lost:,}", f"{lost / total:.2%}", footers)
            )
    print(markdown(rows), end="\n\n")
    if missing := {manual.package for manual in FITTED_ON + HELD_OUT} - {row[0] for row in rows}:
        print(f"Not in {root}: apt-get install {' '.join(sorted(missing))}", end="\n\n")
