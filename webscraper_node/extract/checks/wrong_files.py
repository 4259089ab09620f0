"""Pages and messages that come, with status 200, in the place of a file."""

import re
from urllib.parse import unquote

from webscraper_node.extract.checks.error_pages import KEEP_SUCH_ANSWERS
from webscraper_node.extract.html.media import is_binary, parse_html, read_text
from webscraper_node.model.values import Problem, Response, unexpected
from webscraper_node.text.excerpts import excerpt

_NEVER_TEXT = re.compile(
    r"\.(pdf|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|xls[xmb]|docx|pptx|od[stp]|epub|parquet|jpe?g|png|gif|webp|tiff?|mp[34])$"
)
# Programs also write .xls and .doc as HTML, but then do not label them so.
_NEVER_A_PAGE = re.compile(r"\.(csv|tsv|txt|dat|json|jsonl|geojson|xml|xls|doc|ppt|rtf)$")
_PAGE = re.compile(
    rb"(?:[^<]{0,200}+|<!--.*?-->|<\?[^>]*+>){0,20}+<(?:!doctype html|html|head|body)", re.I | re.S
)
_TAG = re.compile(rb"\W{0,200}<[a-zA-Z]")


def is_page(response: Response) -> bool:
    """Servers label files as HTML, and pages as files."""
    start = response.body[:4096]
    is_labelled_so = response.media_type in ("text/html", "application/xhtml+xml")
    return bool(_PAGE.match(start) or (is_labelled_so and _TAG.match(start))) and not is_binary(start)


def wrong_file(url: str, response: Response) -> Problem | None:
    """Judged by the ending of the URL that was asked for."""
    path = "/".join(unquote(url.partition("?")[0].partition("#")[0]).lower().split("/")[3:])
    start = response._replace(body=response.body[:8192], document=None)
    if named := _NEVER_TEXT.search(path):
        is_wrong = not is_binary(start.body) and b"%PDF-" not in start.body[:1024]
    elif named := _NEVER_A_PAGE.search(path):
        is_saved_page = named[1] in ("xls", "doc") and response.media_type != "text/html"
        is_wrong = is_page(response) and not is_saved_page
    if not (named and is_wrong):
        return None
    said = " ".join((parse_html(start).to_text() if is_page(start) else read_text(start)).split())
    return unexpected(
        f"in place of a .{named[1]} file, the site sent {excerpt(said, 120)!r}. {KEEP_SUCH_ANSWERS}"
    )
