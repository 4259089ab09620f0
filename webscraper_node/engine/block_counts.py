"""Counting, site by site, the pages that each block of text stands on."""

import sqlite3
import struct
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from hashlib import blake2b
from itertools import chain, islice

from webscraper_node.extract.outline import OUTLINE, PROSE, VERBATIM, Part, parts_of
from webscraper_node.extract.tag_order import in_page_order
from webscraper_node.extract.text import HEADINGS
from webscraper_node.records import Record
from webscraper_node.urls import site_of

MIN_PAGES = 6
MIN_SHARE = 0.8  # what only some pages say, such as an allergy warning, tells them apart
PROSE_TAGS = ("p", "div", "section", "aside", "header", "footer", "form", "span", "a", "button")

_PAGES_AT_ONCE = 100


def repeated_keys(records: Iterable[Record]) -> list[int]:
    """Pages that say the same count once, or one page at many URLs would lose it all."""
    with closing(sqlite3.connect("")) as db:  # spills to a temporary file
        db.execute("CREATE TABLE pages (site, hash, keys, UNIQUE (site, hash))")
        for record in records:
            own = frozenset(keys_of(parts_in(record), record["final_url"]))
            row = (site_of(record["final_url"]), hash(own), array("q", own))
            db.execute("INSERT OR IGNORE INTO pages VALUES (?, ?, ?)", row)

        def pages_of(site: str) -> Iterator[Iterable[int]]:
            rows = db.execute("SELECT keys FROM pages WHERE site = ?", (site,))
            return (array("q", keys) for (keys,) in rows)

        sites = db.execute(
            "SELECT site, count(*) FROM pages GROUP BY site HAVING count(*) >= ?", (MIN_PAGES,)
        )
        return [key for site, total in sites for key in _common(partial(pages_of, site), total)]


def _common(pages: Callable[[], Iterator[Iterable[int]]], total: int) -> list[int]:
    """What has its share of all the pages has it in some batch of them, so only those few keys are counted."""
    candidates: set[int] = set()
    unread = pages()
    while batch := list(islice(unread, _PAGES_AT_ONCE)):
        least = int(len(batch) * MIN_SHARE)
        candidates.update(key for key, count in Counter(chain(*batch)).items() if count >= least)
    counts = Counter(chain.from_iterable(map(candidates.intersection, pages())))
    return [key for key, count in counts.items() if count >= max(MIN_PAGES, total * MIN_SHARE)]


def parts_in(record: Record) -> list[Part]:
    content = record["content"]
    if isinstance(content, str):
        return parts_of(content, record[OUTLINE])
    kinds = {tag: PROSE if tag in PROSE_TAGS else tag[1] if tag in HEADINGS else VERBATIM for tag in content}
    return [Part(kinds[tag], text) for tag, text in in_page_order(content, record[OUTLINE])]


def keys_of(parts: list[Part], url: str) -> list[int]:
    """A link to the page itself, as `#feedback` has become, is the same link on every page.

    Incremental state holds these keys, so they must stay as they are.
    """
    site, own_link = site_of(url), f"({url}"
    texts = (text.strip() for _, text in parts)
    texts = (
        t.replace(f"{own_link}#", "(#").replace(f"{own_link}?", "(?") if own_link in t else t for t in texts
    )
    digests = b"".join([blake2b(f"{site} {text}".encode(), digest_size=8).digest() for text in texts])
    return list(struct.unpack(f">{len(parts)}q", digests))
