"""`engine: turbohtml`, without the HTML that it writes where Markdown would do."""

import re

from turbohtml import Document

_NO_BREAK_SPACE = "&#160;"
# One emphasis that Markdown cannot say makes turbohtml write all of a page's as tags. These it can.
_WRITABLE = re.compile(r"<(?<![^\s(\[]<)(strong|em)>(?!\s)([^<*\n]+)(?<![\s\\])</\1>(?![^\s.,;:!?)\]])")
_MARKS = {"strong": "**", "em": "*"}


def to_markdown(document: Document, text: str) -> str:
    markdown = document.to_markdown()
    # Where the page's own text has such markup, as code may, there is no telling the two apart.
    if _NO_BREAK_SPACE in markdown and _NO_BREAK_SPACE not in text:
        markdown = markdown.replace(_NO_BREAK_SPACE, "\xa0")
    if _has_emphasis_tags(markdown) and not _has_emphasis_tags(text):
        markdown = _WRITABLE.sub(lambda match: f"{_MARKS[match[1]]}{match[2]}{_MARKS[match[1]]}", markdown)
    return markdown


def _has_emphasis_tags(text: str) -> bool:
    return "</em>" in text or "</strong>" in text
