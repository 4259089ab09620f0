"""Where a page that is only a meta refresh leads."""

import re
from html import escape

import turbohtml

from webscraper_node.extract.checks.page_summary import summarize
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import is_html, parse_html
from webscraper_node.model.values import Response
from webscraper_node.text.urls import WEB_SCHEMES

_MAX_BYTES = 200_000  # this runs between requests, where parsing a large page would hold up all others
_MAX_CHARACTERS = 400  # "This page has moved", at its longest
_MAX_DELAY_S = 10  # a longer one is a session's time-out, or a slide show
# It starts with a character that has no case, which is many times as quick to search for.
_META_REFRESH = re.compile(rb"-(?i:equiv(?<=http-equiv)\s*=\s*[\"']?\s*refresh)")


def refresh_target(response: Response) -> str | None:
    body, header = response.body, response.headers.get("refresh")
    if len(body) > _MAX_BYTES or not (header or _META_REFRESH.search(body)) or not is_html(response):
        return None
    document = parse_html(response)
    # The header has the syntax of the tag.
    stating = turbohtml.parse(f'<meta http-equiv=refresh content="{escape(header)}">') if header else document
    if not (refresh := stating.meta_refresh()):
        return None
    delay_s, reference = refresh
    resolver = Resolver(document, response.final_url)
    target = resolver[reference]
    is_reload = not reference or (delay_s and target == response.final_url)
    if is_reload or not target.startswith(WEB_SCHEMES):
        return None
    summary = summarize(document)
    if not summary or summary.size > _MAX_CHARACTERS or (delay_s and summary.has("table", "form", "article")):
        return None
    links = (resolver[e.attr("href") or ""] for e in summary.elements if e.tag == "a")
    return target if delay_s <= _MAX_DELAY_S or (not summary.has_menus and target in links) else None
