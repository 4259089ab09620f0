"""Whether a page is there for its best list, or is an article, a manual or a product with a list beside it."""

from collections import Counter
from math import exp, log
from typing import NamedTuple

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.ranking import Ranked, Ranking
from webscraper_node.extract.html.json_ld import things_of, types_of

_ARTICLES = ("Article", "NewsArticle", "BlogPosting", "TechArticle", "Recipe")
_OPEN_GRAPH_PRODUCT = 'meta[property="og:type"][content^=product i]:not([content$=group])'
_PARAGRAPH = 80
_NEAR = 150  # elements


class Evidence(NamedTuple):
    score: float  # the logarithm of the list's
    lead_in: float  # the logarithm of the text between the page's heading and the first row
    prose: float  # the logarithm of the text in paragraphs outside the rows
    priced: float  # the share of rows with a price
    row_size: float  # the logarithm of a row's text outside links, unless a linked heading opens it
    own_price: float  # a price stands just after the heading, outside the rows
    is_article: float  # as structured data says
    is_product: float


# A logistic regression on the tuned pages of benchmarks/lists.py, rounded.
_WEIGHTS = Evidence(
    score=2.1,
    lead_in=-0.4,
    prose=-1.4,
    priced=1.7,
    row_size=-2,
    own_price=-1.1,
    is_article=-0.8,
    is_product=-2.2,
)
_BIAS = 14.2


def list_confidence(page: Page, ranking: Ranking, group: Ranked) -> float:
    odds = _BIAS + sum(a * b for a, b in zip(_WEIGHTS, evidence_for(page, ranking, group), strict=True))
    return 1 / (1 + exp(-odds))


def evidence_for(page: Page, ranking: Ranking, group: Ranked) -> Evidence:
    rows = group.rows
    inside = {part for row in rows for part in row.inside()}
    sizes = {p: len(p.own_text) for p in page.shown if p.own_text and not ranking.is_furniture(p)}
    kinds = Counter(kind for thing in things_of(page.document) for kind in types_of(thing))
    start = page.heading.last if page.heading else 0
    return Evidence(
        score=log(1 + group.score),
        lead_in=log(100 + sum(size for part, size in sizes.items() if start < part.number < rows[0].number)),
        prose=log(
            300 + sum(size for part, size in sizes.items() if size > _PARAGRAPH and part not in inside)
        ),
        priced=sum(bool(row.signs) for row in rows) / len(rows),
        row_size=log(
            200 + sum(row.letters - row.link_letters for row in rows if row.titles != 1) / len(rows)
        ),
        own_price=_has_own_price(page, sizes.keys() - inside, rows[0]),
        is_article=any(kinds[kind] == 1 for kind in _ARTICLES),
        is_product=1 in (kinds["Product"], kinds["ProductGroup"]) or bool(page.select(_OPEN_GRAPH_PRODUCT)),
    )


def _has_own_price(page: Page, outside: set[Part], first_row: Part) -> bool:
    following = page.parts[page.heading.last : first_row.number][:_NEAR] if page.heading else []
    return any(
        part.signs and part.letters < 20 and not part.link_letters for part in following if part in outside
    )


def is_data_table(rows: list[Part]) -> bool:
    """Rows of plain cells under a header, and not cards that a table lays out."""
    table = rows[0].element.closest("table")
    if rows[0].tag != "tr" or table is None or table.select_one("th, thead") is None:
        return False
    return 2 * sum(len(row.children) > 1 and not row.headings for row in rows) > len(rows)
