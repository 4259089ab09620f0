"""Pages and messages that come, with status 200, in the place of a file."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from webscraper_node.extract.checks.error_pages import KEEP_SUCH_ANSWERS
from webscraper_node.extract.html.media import is_binary, parse_html, read_text
from webscraper_node.model.values import Problem, Response, unexpected
from webscraper_node.text.excerpts import excerpt

_NEVER_TEXT = re.compile(
    r"pdf|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|xls[xmb]|docx|pptx|od[stp]|epub|parquet|jpe?g|png|gif|webp|tiff?|mp[34]"
)
_NEVER_A_PAGE = re.compile(r"csv|tsv|txt|dat|json|jsonl|geojson|xml|xls|doc|ppt|rtf")
_PAGE = re.compile(
    rb"(?:[^<\w]++|<!--.*?-->|<\?[^>]*+>){0,20}+<(?:!doctype html|html|head|body)[\s>]", re.I | re.S
)
_TAG = re.compile(rb"\W{0,200}<[a-zA-Z]")


def is_page(response: Response) -> bool:
    """Servers label files as HTML, and pages as files."""
    start = response.body[:4096]
    is_labelled_so = response.media_type in ("text/html", "application/xhtml+xml")
    return bool(_PAGE.match(start) or (is_labelled_so and _TAG.match(start))) and not is_binary(start)


def ending_of(url: str) -> str:
    """`pdf` for /a/b.PDF?c."""
    return PurePosixPath(unquote(urlsplit(url).path)).suffix[1:].lower()


def is_office_html(ending: str, response: Response) -> bool:
    """Programs also write .xls and .doc as HTML, but then do not label them so."""
    return ending in ("xls", "doc") and response.media_type != "text/html"


def wrong_file(ending: str, response: Response) -> Problem | None:
    """`ending` is that of the URL that was asked for."""
    start = response._replace(body=response.body[:8192], document=None)
    if _NEVER_TEXT.fullmatch(ending):
        # A .gz that was sent as its own encoding has been expanded on the way.
        is_text = not is_binary(start.body) and b"%PDF-" not in start.body[:1024]
        is_wrong = is_text and (
            "content-encoding" not in response.headers or ending != "gz" or is_page(start)
        )
    else:
        is_wrong = (
            bool(_NEVER_A_PAGE.fullmatch(ending)) and is_page(start) and not is_office_html(ending, start)
        )
    if not is_wrong:
        return None
    said = " ".join((parse_html(start).to_text() if is_page(start) else read_text(start)).split())
    return unexpected(
        f"in place of a .{ending} file, the site sent {excerpt(said, 120)!r}. {KEEP_SUCH_ANSWERS}"
    )
