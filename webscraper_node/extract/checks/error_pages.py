"""Short pages that report an error with status 200."""

import re
from itertools import islice
from urllib.parse import unquote

from turbohtml import Document

from webscraper_node.extract.checks.page_summary import PageSummary, summarize
from webscraper_node.extract.checks.wording import (
    Complaint,
    headline_complaint,
    is_vague_complaint,
    plain,
    sentence_complaint,
)
from webscraper_node.extract.html.media import is_html, parse_html, read_text
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.model.values import Problem, Response, unexpected
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import path_of, site_of

KEEP_SUCH_ANSWERS = "To keep such answers, see browser.accept"
FULL_SIZE = 600  # from this `short_size`, a short page is still a full one

_A_VALUE, _A_SENTENCE_OR_TWO, _A_NOTICE = 4, 300, 600  # characters
_A_LINK, _MANY_LINKS = 150, 7  # what one counts as, in characters
_LEADS_ELSEWHERE = re.compile(r"#|//|\w+:")
# A time of day, or a request's id: what a notice shows anew each time.
_STAMP = re.compile(r"\d\d:\d\d:\d\d(?:\.\d+)?|\b(?=[a-f.-]{0,15}\d)[\da-f.-]{16,}", re.IGNORECASE)
_EXPLAINS = re.compile(
    r"\b(?:faqs?|frequently asked|glossary|help cent(?:er|re)|troubleshooting|how to|what (?:is|does)|why (?:do|does|is|am))\b"
)


def error_page(summary: PageSummary, url: str) -> Problem | None:
    """`url` is the one that was asked for."""
    if summary.size > _A_NOTICE or explains(summary, url):
        return None
    headlines = [summary.title, *summary.headings[:1]]
    found = next(filter(None, map(headline_complaint, headlines)), None)
    if not found and summary.blocks:
        # Under a heading of its own, a page may well say that a part of it is unavailable.
        if any(map(is_vague_complaint, headlines)):
            found = sentence_complaint(summary.text) or (
                ("trouble", plain(summary.text)) if _is_bare(summary) else None
            )
        elif summary.size <= _A_SENTENCE_OR_TWO and (not summary.headings or _is_about_the_site(summary)):
            found = headline_complaint(summary.blocks[0].text) or sentence_complaint(summary.opening)
    return _problem(*found, summary.summary, url) if found else None


def error_text(text: str, url: str) -> Problem | None:
    """For an answer in plain text. More lines than one may be data."""
    if len(text) > _A_SENTENCE_OR_TWO or len(text.strip().splitlines()) != 1:
        return None
    found = headline_complaint(text) or sentence_complaint(text)
    return _problem(*found, text.strip(), url) if found else None


def reported_error(response: Response, url: str) -> Problem | None:
    """For a page or a line of text that came where data was expected."""
    summary = summarize(parse_html(response)) if is_html(response) else None
    return error_page(summary, url) if summary else error_text(read_text(response), url)


def explains(summary: PageSummary, url: str) -> bool:
    """A page of questions or terms quotes the words of errors, walls and challenges."""
    headings = " ".join([summary.title, *summary.headings, _path_words(url)])
    return bool(_EXPLAINS.search(plain(headings))) or summary.has("dt", "summary")


def short_text_of(summary: PageSummary) -> int | None:
    """Equal for short pages that show the same. A word such as `ok` is a value, which may repeat."""
    if not 0 < summary.size <= _A_NOTICE or len(summary.title) + summary.size <= _A_VALUE:
        return None
    media = [
        e.attr("data-src") or e.attr("src") for e in summary.elements if e.tag in ("img", "video", "iframe")
    ]
    return hash_of(repr([summary.title, _STAMP.sub("", summary.text), media]))


def short_size_of(summary: PageSummary, document: Document, url: str) -> int:
    """A page in its site's layout has links into the site. A server's notice has hardly any."""
    site = site_of(url)
    targets = (link.attr("href") or "#" for link in document.iter_elements("a"))
    own = (target for target in targets if site in target or not _LEADS_ELSEWHERE.match(target))
    return max(summary.size + _A_LINK * len(list(islice(own, _MANY_LINKS))), 1)


def _is_bare(summary: PageSummary) -> bool:
    """Nothing but a word such as `Error`."""
    return all(is_vague_complaint(block.text) for block in summary.blocks) and not summary.text.isdigit()


def _is_about_the_site(summary: PageSummary) -> bool:
    return bool(
        re.search(r"\b(?:we(?: re| are)|(?:site|website|shop|store|server) is)\b", plain(summary.opening))
    )


def _problem(complaint: Complaint, words: str, said: str, url: str) -> Problem | None:
    """A page whose address has those words is about them, as /errors/404 is."""
    path = _path_words(url).split()
    if path and (max(words.split(), key=len) in path or (path[-1].isdigit() and path[-1] in words.split())):
        return None
    return unexpected(
        f"the site answered with an error page: {excerpt(said, 120)!r}. {KEEP_SUCH_ANSWERS}",
        says_missing=complaint == "missing",
    )


def _path_words(url: str) -> str:
    return plain(re.sub(r"\.\w+$", "", unquote(path_of(url))))
