"""The ways in which an answer can be read as a dataset, the likeliest first."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from webscraper_node.detect.apis import ApiReading, Exchange, read_api
from webscraper_node.detect.layouts import propose_page_fields
from webscraper_node.detect.lists import Lists
from webscraper_node.detect.page import Page
from webscraper_node.detect.proposal import Proposal, run_proposal
from webscraper_node.extract.next_page import NextLink
from webscraper_node.extract.rows.product.page import product_confidence
from webscraper_node.model.nested import map_leaves
from webscraper_node.model.values import Request, Response
from webscraper_node.text.plurals import counted
from webscraper_node.text.urls import host_of, without_anchor
from webscraper_node.text.user_files import WORD_DOCUMENT, document_kind

MAIN_TEXT = {"format": "markdown", "main_only": True}

_PARAGRAPH, _AN_ARTICLE = 80, 2000  # characters
_MANUAL_ADDRESS = re.compile(r"[/.](?:docs?|documentation|manual|handbook|reference)[/.]|readthedocs", re.I)
_MANUAL_TOOLS = re.compile(
    r"sphinx|docutils|mkdocs|docusaurus|vitepress|vuepress|docbook|antora|doxygen|makeinfo|texi2|mdbook|gitbook|rustdoc|javadoc|starlight",
    re.I,
)
_A_MANUALS_PAGES = 5
_AROUND_CONTENT = ":is(nav, header, footer, aside):not(:is(nav, header, footer, aside, article) *)"
_FEEDS = "link[rel~=alternate i][href]:is([type*=rss i], [type*=atom i])"
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
_SITEMAP = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")


class Reading(NamedTuple):
    label: str
    settings: dict[str, Any]  # sections of a node; `source` only as far as it is not the given URLs
    is_sure: bool = True  # so scripts are unlikely to bring anything better
    rows: Sequence[Any] = ()  # those of the first answer, if it is a list
    notes: Sequence[str] = ()
    is_paging_a_guess: bool = False
    unpaged_source: dict[str, Any] | None = None  # if that takes more than leaving `paging` out


def file_readings(url: str, response: Response) -> list[Reading]:
    """For what is not a page. A preview shows which of them holds."""
    text = Reading("the document's text", {"output": {"format": "markdown"}})
    table = Reading("the file's table", {"output": {"format": "table"}})
    saved = Reading("the file itself", {"output": {"format": "files"}})
    start, kind = response.body[:2048], document_kind(response.body)
    if apis := read_api(Exchange(Request(url), response)):
        return [api_reading(_with_variables_of(url, api)) for api in apis]
    if _SITEMAP.search(start):
        source = {"method": "sitemap"}
        return [Reading("the sitemap's pages", {"source": source, "output": MAIN_TEXT})]
    if _XML_START.match(start):
        return [Reading("the feed's items, or the XML's rows", {"output": {"format": "xml"}}), table, saved]
    return [text, table, saved] if kind in (WORD_DOCUMENT, "a PDF") else [table, text, saved]


def _with_variables_of(url: str, api: ApiReading) -> ApiReading:
    """A `${NAME}` that the user typed was escaped, as a site's own braces must be."""

    def restored(value: Any) -> Any:
        for name in re.findall(r"\$\{(\w+)\}", url) if isinstance(value, str) else ():
            value = value.replace(f"$%7B{name}%7D", f"${{{name}}}")
        return value

    source, unpaged = map_leaves([api.source, api.unpaged], restored)
    return api._replace(source=source, unpaged=unpaged)


def api_reading(api: ApiReading) -> Reading:
    place = f" at {path}" if (path := api.output.get("rows")) else ""
    label = f"the JSON API: {counted(len(api.rows), 'row')}{place}"
    settings = {"source": api.source, "output": api.output}
    return Reading(
        label,
        settings,
        rows=api.rows,
        notes=api.notes,
        is_paging_a_guess=api.is_guess,
        unpaged_source=api.unpaged,
    )


def page_readings(pages: Sequence[Page], lists: Lists, tables: Sequence[Reading]) -> list[Reading]:
    """`lists` and `tables` are those of the first page."""
    page = pages[0]
    is_products = 2 * sum(map(is_product, pages)) > len(pages)
    is_list = not is_products and is_list_page(page, lists)
    wide = [each for at, each in enumerate(lists.readings) if len(each.fields) > 1 or at < is_list]
    rows = [*tables[: lists.is_table], *(list_reading(pages, each, is_list) for each in wide)]
    layout = [] if is_list else list(_layout_readings(pages))
    product = [Reading("the product", {"output": {"format": "product"}})] * is_products
    text = Reading("the page's text", {"output": MAIN_TEXT}, is_sure=is_article(page))
    crawl = _crawl_reading(page) if len(pages) == 1 else None
    is_manual = crawl is not None and _is_manual(page) and not (is_list and _has_prices(lists))
    first = [
        *[crawl] * is_manual,
        *layout * (len(pages) > 1 and (is_products or not text.is_sure)),
        *product,
        *rows[:1] * is_list,
        *[crawl] * (crawl is not None and _is_home(page) and not text.is_sure),
    ]
    ranked = [*first, text, *tables, *rows, *layout, crawl, *_feed_readings(page)]
    return list({repr(each.settings): each for each in ranked if each}.values())


def list_reading(pages: Sequence[Page], proposal: Proposal, is_sure: bool = True) -> Reading:
    rows = proposal.records
    if proposal.rows and len(pages) > 1:
        proposal = run_proposal(pages, proposal.rows, proposal.fields)
    names = ", ".join(field.name for field in proposal.fields[:6]) + ", ..." * (len(proposal.fields) > 6)
    what = f"a list of {counted(len(proposal.records), 'row')}" if proposal.rows else "a row for each page"
    fields = {field.name: shortest(field.settings) for field in proposal.fields}
    settings = {"output": proposal.output | {"fields": fields}, "columns": proposal.columns}
    reading = Reading(f"{what}: {names}", settings, is_sure, rows if proposal.rows else ())
    return with_pager(reading, pages) if proposal.rows else reading


def shortest(field: dict[str, Any]) -> Any:
    """A field that is only a CSS selector is written as one."""
    return field["css"] if list(field) == ["css"] else field


def with_pager(reading: Reading, pages: Sequence[Page]) -> Reading:
    if not any(map(_has_next_page, pages)):
        return reading
    return reading._replace(settings={"source": {"paging": {"method": "next_link"}}} | reading.settings)


def row_page_output(pages: Sequence[Page]) -> dict[str, Any]:
    """The `output` and `columns` for the pages that a list's rows link to."""
    if 2 * sum(map(is_product, pages)) > len(pages):
        return {"output": {"format": "product"}}
    layout = None if all(map(is_article, pages)) else next(_layout_readings(pages), None)
    return layout.settings if layout else {"output": MAIN_TEXT}


def is_product(page: Page) -> bool:
    return product_confidence(page.document, page.response.final_url) >= 0.5


def is_article(page: Page) -> bool:
    paragraphs = (part for part in page.shown if part.tag in ("p", "pre") and part.letters > _PARAGRAPH)
    return sum(part.letters for part in paragraphs) > _AN_ARTICLE


def _layout_readings(pages: Sequence[Page]) -> Iterator[Reading]:
    if len({host_of(page.response.final_url) for page in pages}) == 1:
        proposal = propose_page_fields(pages)
        if len(proposal.fields) > 1:
            yield list_reading(pages, proposal)


def is_list_page(page: Page, lists: Lists) -> bool:
    """Prices, a pager or the lack of any other text speak for a list that is not sure by itself."""
    if not lists.readings:
        return False
    best, has_prose = lists.readings[0], is_article(page)
    names = {field.name for field in best.fields}
    least = 0.05 if _has_next_page(page) else 0.25 if "price" in names or not has_prose else 0.5
    if lists.confidence > (0.5 if _is_home(page) else least):
        return True
    around = sum(part.letters for part in page.select(_AROUND_CONTENT) if part.is_shown)
    is_most = 2 * sum(row.letters for row in page.rows(best.rows)) > page.root.letters - around
    if has_prose or _is_home(page):
        return lists.is_table and is_most
    is_short = page.root.letters < _AN_ARTICLE
    return lists.is_table or (is_short and len(names) > 2 and (is_most or bool(names & {"price", "date"})))


def _has_next_page(page: Page) -> bool:
    return bool(NextLink(None).read(page.response._replace(document=page.document))[0])


def _is_home(page: Page) -> bool:
    return page.response.final_url.split("/", 3)[-1] in ("", "index.html")


def _has_prices(lists: Lists) -> bool:
    return any(field.name == "price" for field in lists.readings[0].fields)


def _is_manual(page: Page) -> bool:
    tools = " ".join(meta.attr("content") for meta in page.select("meta[name=generator i]"))
    return bool(_MANUAL_TOOLS.search(tools) or _MANUAL_ADDRESS.search(page.response.final_url))


def _crawl_reading(page: Page) -> Reading | None:
    """The pages below the nearest folder that this one links to several pages of."""
    address = page.response.final_url.partition("?")[0]
    links = {without_anchor(page.resolver[link.attr("href")]) for link in page.select("a[href]")} - {address}
    folder = address[: address.rfind("/") + 1]
    while folder.count("/") > 2:
        if sum(link.startswith(folder) for link in links) >= _A_MANUALS_PAGES:
            scope = {"include_urls": [re.sub(r"[*\[\]]", "?", folder) + "*"]} if folder.count("/") > 3 else {}
            limits = {"depth": None, "max_urls": None} if _is_manual(page) else {"depth": 2, "max_urls": 1000}
            settings = {"source": {"method": "recursive", **limits, **scope}, "output": MAIN_TEXT}
            return Reading(f"the text of the pages below {folder}", settings, _is_manual(page))
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return None


def _feed_readings(page: Page) -> Iterator[Reading]:
    for link in page.select(_FEEDS)[:1]:
        source = {"urls": [page.resolver[link.attr("href")]]}
        yield Reading("the site's feed", {"source": source, "output": {"format": "xml"}})
