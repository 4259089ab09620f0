"""`engine: markdownify`, set to write the same dialect as the default engine."""

import re
import sys
from typing import Any
from urllib.parse import quote

from markdownify import MarkdownConverter
from turbohtml import Document, Element, Text

from webscraper_node.extract.html.text import BLOCK_TAGS, HEADINGS, text_of
from webscraper_node.extract.pages.cleaning.formulas import TEX
from webscraper_node.extract.pages.markdown.emphasis import drop_unwritable_emphasis

# markdownify runs other blocks together, and looks up a method by the name of whatever tag it meets.
_CONVERTED = frozenset(
    ("a", "b", "strong", "i", "em", "s", "del", "q", "code", "kbd", "samp", "img", "br", "hr", "p", "pre")
) | {"blockquote", "ul", "ol", "li", "table", "tr", "td", "th", TEX, *HEADINGS}
_RECURSION_LIMIT = 2500  # it takes three frames for each of the 512 levels that the parser allows


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        escaped: str = super().escape(text, parent_tags)  # type: ignore[misc]
        return re.sub(r"!$", r"\\!", escaped)  # a link may follow, and would become an image

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        label = " ".join(text.split())
        if "_noformat" in parent_tags or not label or not el.get("href"):
            return text
        return f"{' ' * text[0].isspace()}[{label}]({_destination(el, 'href')}){' ' * text[-1].isspace()}"

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        alt = self.escape(" ".join(el.get("alt", "").split()), parent_tags)
        return "" if "_noformat" in parent_tags else f"![{alt}]({_destination(el, 'src')})"

    def convert_code(self, el: Any, text: str, parent_tags: set[str]) -> str:
        code: str = super().convert_code(el, re.sub(r"\s+", " ", text), parent_tags)  # type: ignore[misc]
        return code or text

    convert_kbd = convert_samp = convert_code

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        code = el.get_text().strip("\n")
        if "_inline" in parent_tags:
            return f" {self.convert_code(el, code, parent_tags)} "
        fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
        language = next((name[9:] for name in el.get("class", ()) if name.startswith("language-")), "")
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code else "\n\n"

    def convert_tex(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return str(el.get_text())

    def convert_div(self, el: Any, text: str, parent_tags: set[str]) -> str:
        gap = " " if "_inline" in parent_tags else "\n\n"
        return f"{gap}{text.strip()}{gap}" if text.strip() else gap

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:
        mark = "" if "_inline" in parent_tags or not text.strip() else "#" * n
        return self.convert_div(el, f"{mark} {' '.join(text.split())}", parent_tags)

    def convert_hr(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n\n---\n\n"

    def convert_br(self, el: Any, text: str, parent_tags: set[str]) -> str:
        is_in_cell = "_noformat" not in parent_tags and not parent_tags.isdisjoint(("td", "th"))
        return "<br>" if is_in_cell else "  \n"

    # markdownify's own lists and tables count the earlier siblings of every item and row.

    def convert_ul(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return ("\n" if "li" in parent_tags else "\n\n") + f"{text.strip()}\n\n"

    convert_ol = convert_ul

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        marker = "- "
        if el.parent.name == "ol":
            start = el.parent.get("start", "")
            number = int(start) if re.fullmatch(r"[0-9]{1,8}", start) else 1
            marker, el.parent["start"] = f"{number}. ", str(number + 1)
        item = re.sub(r"\n(?=.)", "\n" + " " * len(marker), text.strip())
        return f"\n{marker}{item}\n" if item else "\n"

    def convert_table(self, el: Any, text: str, parent_tags: set[str]) -> str:
        rows = [line.strip() for line in text.split("\n") if line.strip()]
        if rows:
            rows.insert(1, "|" + " --- |" * (rows[0].count(" |")))
        return self.convert_div(el, "\n".join(rows), parent_tags)

    def convert_tr(self, el: Any, text: str, parent_tags: set[str]) -> str:
        cells = text.replace("\n", "")
        return f"|{cells}\n" if cells.strip() else ""

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        # markdownify leaves the pipes in code and URLs as they are, and there they would end the cell.
        return " " + re.sub(r"\\?\|", r"\\|", " ".join(text.split())) + " |"

    convert_th = convert_td


def _destination(el: Any, attribute: str) -> str:
    url = re.sub(r"[\s()<>\\]", lambda match: quote(match[0]), el.get(attribute, ""))
    title = re.sub(r'["\\]', r"\\\g<0>", " ".join(el.get("title", "").split()))
    return f'{url} "{title}"' if title else url


def to_markdown(document: Document) -> str:
    document.remove("head")
    for pre in document.select("pre:not(pre *)"):
        pre.set_text(text_of(pre))
    drop_unwritable_emphasis(document)
    for node in list(document.descendants):
        if type(node) is not Element:
            if type(node) is not Text:
                node.extract()
        elif node.tag not in _CONVERTED:
            node.tag = "div" if node.tag in BLOCK_TAGS else "span"
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    # Wrapping to no width is how it is told that a line end in the source is only a space.
    converter = _Converter(escape_misc=True, wrap=True, wrap_width=None)
    return converter.convert(document.html).strip()
