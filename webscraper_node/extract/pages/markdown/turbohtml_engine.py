"""`engine: turbohtml`, without the HTML that it writes where it is unsure of Markdown."""

import re

from turbohtml import Document, Markdown

from webscraper_node.extract.pages.cleaning.formulas import TEX

_WITH_FORMULAS = Markdown(converters={TEX: lambda formula, _: formula.text})
_MARKS = {"strong": "**", "em": "*", "del": "~~", "s": "~~", "code": ""}
_SPACE = r"&#(?P<space>160|5760|819[2-9]|820[0-2]|8239|8287|12288);"  # those that are not ASCII
_ADDED_HTML = re.compile(rf"</(?:{'|'.join(_MARKS)})>")
# Only outside code and escapes is a tag or an entity turbohtml's own.
_QUOTED = r"\\.|(?<!`)(?P<ticks>`+)(?!`)(?s:.*?)(?<!`)(?P=ticks)(?!`)"
_TAG = rf"<(?P<end>/?)(?P<tag>{'|'.join(_MARKS)})>"
_TAGS, _UNQUOTED_TAGS = re.compile(_TAG), re.compile(f"{_QUOTED}|{_TAG}")
_SPACES, _UNQUOTED_SPACES = re.compile(_SPACE), re.compile(f"{_QUOTED}|{_SPACE}")


def to_markdown(document: Document, text: str) -> str:
    has_formulas = "$" in text and document.select_one(TEX)
    markdown = document.to_markdown(_WITH_FORMULAS if has_formulas else None)
    if "&" in markdown and "&#" in markdown:  # one character is found many times as fast as two
        markdown = _with_spaces(markdown, is_quoted="&#" in text)
    if (first := markdown.find("<")) >= 0 and _ADDED_HTML.search(markdown, first):
        markdown = _without_tags(markdown, _UNQUOTED_TAGS if _TAGS.search(text) else _TAGS)
    return markdown


def _with_spaces(markdown: str, is_quoted: bool) -> str:
    if not is_quoted:
        markdown = markdown.replace("&#160;", "\xa0")  # nearly all are this one
    spaces = _UNQUOTED_SPACES if is_quoted else _SPACES
    return spaces.sub(lambda found: chr(int(found["space"])) if found["space"] else found[0], markdown)


def _without_tags(markdown: str, tags: re.Pattern[str]) -> str:
    """A pair of tags becomes marks where those are sure to be read as such, and plain text elsewhere."""
    pieces: list[str] = []
    start, opening = 0, None
    for tag in tags.finditer(markdown):
        if not tag["tag"]:
            continue
        text = markdown[start : tag.start()]
        if tag["end"] and opening:
            before, after = (
                markdown[max(opening.start() - 1, 0) : opening.start()],
                markdown[tag.end() : tag.end() + 1],
            )
            text = _marked(text, _MARKS[tag["tag"]], before, after)
        pieces.append(text)
        start, opening = tag.end(), None if tag["end"] else tag
    return "".join(pieces) + markdown[start:]


def _marked(text: str, mark: str, before: str, after: str) -> str:
    core = text.strip()
    if not core or not mark or "\n" in core or mark[0] in core or core.endswith("\\"):
        return text
    lead, _, trail = text.partition(core)
    for inner, outer in ((core[0], lead or before), (core[-1], trail or after)):
        if outer.strip() and (
            outer in "*_~<>\\" or (not inner.isalnum() and outer not in "\"'“”‘’.,;:!?()[]-–—/")
        ):
            return text
    return f"{lead}{mark}{core}{mark}{trail}"
