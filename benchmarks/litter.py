"""How much litter is in the Markdown of real pages, and whether cleaning it up loses words.

python -m benchmarks.litter FOLDER [--engine markdownify] [--every 10]
"""

import argparse
import json
import lzma
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import turbohtml
from markdown_it import MarkdownIt

from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.extract.pages.extractor import PageExtractor
from webscraper_node.extract.pages.formats import AsMarkdown
from webscraper_node.model.values import Problem, Request, Response, Task

KINDS = (
    "empty links",
    "empty bullets",
    "empty headings",
    "other empty blocks",
    "raw HTML",
    "permalink marks",
)

_READER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]*").fullmatch
_LINE_BREAK = "<br>"  # the only way to write one in a cell
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass
class Litter:
    pages: int = 0
    pieces: Counter[str] = field(default_factory=Counter)
    pages_with: Counter[str] = field(default_factory=Counter)
    words: int = 0
    lost_words: Counter[str] = field(default_factory=Counter)


def pages_in(folder: Path) -> Iterator[tuple[str, bytes]]:
    """The URL and HTML of each .html file, and of each line of a .jsonl.xz file, at any depth."""
    if not folder.is_dir():
        raise SystemExit(f"{folder} is not a folder; give one with .html or .jsonl.xz files")
    for path in sorted(filter(Path.is_file, folder.rglob("*.html"))):
        yield f"https://example.test/{path.relative_to(folder)}", path.read_bytes()
    for path in sorted(folder.rglob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                yield row["url"], row["html"].encode(errors="replace")


def litter_in(markdown: str) -> Counter[str]:
    """Counted as a Markdown reader sees it, so that code which only quotes such things is not."""
    tokens = _READER.parse(markdown)
    page = turbohtml.parse(_READER.renderer.render(tokens, _READER.options, {}))
    inline = [child for token in tokens for child in token.children or ()]
    raw = [token.content for token in tokens + inline if token.type.startswith("html_")]

    def empty(selector: str) -> int:
        return sum(bool(_BLANK(each.text)) and not each.select_one("img") for each in page.select(selector))

    def is_permalink(link: turbohtml.Element) -> bool:
        mark = link.text.strip()
        return mark in ("¶", "🔗") or (mark in ("#", "§") and bool(link.closest("h1, h2, h3, h4, h5, h6")))

    lists_alone = page.select("li > :is(ul, ol):first-child")
    counts = (
        empty("a"),
        empty("li") + sum(bool(_BLANK("".join(n.text for n in e.previous_siblings))) for e in lists_alone),
        empty("h1, h2, h3, h4, h5, h6"),
        empty("blockquote, pre, table, p"),
        sum(html != _LINE_BREAK and not html.startswith("</") for html in raw),
        sum(map(is_permalink, page.select("a"))),
    )
    return +Counter(dict(zip(KINDS, counts, strict=True)))


def words_of_page(html: bytes) -> set[str]:
    """Of the visible text. A formula is left out, as TeX spells it in another way."""
    page = turbohtml.parse(html, encoding="utf-8")
    remove_invisible(page)
    page.remove("head, math, .katex, mjx-container, [class^=MathJax]")
    return {word for text in page.strings for word in _WORD.findall(text)}


def count_litter(pages: Iterable[tuple[str, bytes]], engine: str = "turbohtml") -> Litter:
    extractor, litter = PageExtractor(AsMarkdown(engine)), Litter()
    for url, html in pages:
        response = Response(url, 200, {"content-type": "text/html; charset=utf-8"}, html, datetime.now(UTC))
        if isinstance(result := extractor.extract(Task(Request(url)), response), Problem):
            continue
        markdown = result.records[0]["content"]
        found, words = litter_in(markdown), words_of_page(html)
        litter.pages += 1
        litter.pieces.update(found)
        litter.pages_with.update(found.keys())
        litter.words += len(words)
        litter.lost_words.update(word for word in words if word not in markdown)
    return litter


def print_litter(folder: Path, engine: str = "turbohtml", every: int = 1) -> None:
    litter = count_litter(islice(pages_in(folder), 0, None, every), engine)
    print(f"Litter in the Markdown of {litter.pages:,} pages, by {engine}")
    for kind in KINDS:
        print(f"  {kind:<20}{litter.pieces[kind]:>8,} on {litter.pages_with[kind]:,} pages")
    commonest = ", ".join(word for word, _ in litter.lost_words.most_common(10))
    print(f"  {'lost words':<20}{litter.lost_words.total():>8,} of {litter.words:,}  {commonest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .html files, or .jsonl.xz files with url and html")
    parser.add_argument("--engine", choices=("turbohtml", "markdownify"), default="turbohtml")
    parser.add_argument("--every", type=int, default=1, help="take one page in so many")
    print_litter(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
