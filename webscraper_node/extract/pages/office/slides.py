"""A PowerPoint file as HTML. Each slide starts with a heading, and ends with its speaker notes."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any

from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from webscraper_node.extract.pages.document import ConvertedDocument, as_html, page_mark
from webscraper_node.extract.pages.office.package import (
    RELATIONSHIP,
    equation_text,
    graphic_rows,
    note_of,
    properties_of,
    related,
    xml_of,
)
from webscraper_node.extract.pages.office.symbols import as_shown

_TITLES = {PP_PLACEHOLDER.CENTER_TITLE: "h1", PP_PLACEHOLDER.TITLE: "h2", PP_PLACEHOLDER.VERTICAL_TITLE: "h2"}
_MARGINS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE)
_BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.VERTICAL_BODY)
_LISTS = {"buNone": "", "buChar": "ul", "buBlip": "ul", "buAutoNum": "ol"}
_MAX_LEVEL = 8


def read_slides(main: Any) -> ConvertedDocument:
    seen: set[Any] = set()
    slides = []
    for number, slide in enumerate(main.presentation.slides, 1):
        if slide.part not in seen:
            seen.add(slide.part)
            slides.append(_Slide(slide, number, seen).html())
    title, metadata = properties_of(main)
    return ConvertedDocument(title, "".join(slides), metadata, note_of(main))


class _Slide:
    def __init__(self, slide: Any, number: int, seen: set[Any]) -> None:
        """`seen` has the parts and footers that the slides before have shown."""
        self._slide, self._number, self._seen = slide, number, seen
        self._part, self._mark = slide.part, page_mark(number)

    def html(self) -> str:
        shapes = _shapes_of(self._slide)
        titles = [shape for shape in shapes if _role(shape) in _TITLES and self._line(shape.element)]
        tag = _TITLES[_role(titles[0])] if titles else "h2"
        title = self._line(titles[0].element) if titles else f"Slide {self._number}{self._mark}"
        parts = [f"<{tag}>{title.replace('<br>', ' ')}</{tag}>"]
        parts += [self._shape(shape) for shape in shapes if not titles or shape is not titles[0]]
        for part in related(self._part, "notesSlide", "comments"):
            if part not in self._seen:
                self._seen.add(part)
                parts.append(self._remarks(part))
        return f"<section>{''.join(parts)}</section>"

    def _remarks(self, part: Any) -> str:
        self._part = part
        if hasattr(part, "notes_slide"):
            html = "".join(self._shape(shape, False) for shape in _shapes_of(part.notes_slide))
        else:
            root = xml_of(part)
            html = self._rows([text.text or ""] for text in root.iter("{*}text")) + self._body(root, [])
        return f'<blockquote class="notes">{html}</blockquote>' if html else ""

    def _shape(self, shape: Any, inherits_bullets: bool = True) -> str:
        element, role = shape.element, _role(shape)
        if role == PP_PLACEHOLDER.SLIDE_NUMBER:
            return ""
        if role in _MARGINS:
            if (text := equation_text(element)) in self._seen:
                return ""
            self._seen.add(text)
        if (table := element.find(".//{*}tbl")) is not None:
            return self._table(table)
        styles = self._list_styles(shape) if inherits_bullets else []
        return self._body(element, styles) + self._rows(graphic_rows(element, self._part, self._seen))

    def _list_styles(self, shape: Any) -> list[Any]:
        """Bullets come from the shape, or else from its place in the layout, or else from the master."""
        styles: list[Any] = shape.element.findall(".//{*}lstStyle")
        if _role(shape) in _BODIES and (layouts := related(self._part, "slideLayout")):
            layout = layouts[0].slide_layout
            if (place := layout.placeholders.get(shape.placeholder_format.idx)) is not None:
                styles += place.element.findall(".//{*}lstStyle")
            styles += layout.slide_master.element.findall(".//{*}bodyStyle")
        return styles

    def _body(self, element: Any, styles: list[Any]) -> str:
        html: list[str] = []
        opened: list[tuple[int, str]] = []
        for paragraph in element.iter("{*}p"):
            if not (text := self._text(paragraph)):
                continue
            own = paragraph.find("{*}pPr")
            level = min(int(own.get("lvl", 0)), _MAX_LEVEL) if own is not None else 0
            settings = [own, *(style.find(f"{{*}}lvl{level + 1}pPr") for style in styles)]
            bullet = next(
                (b for each in settings if each is not None for b in each if _name(b) in _LISTS), None
            )
            kind = "" if bullet is None else _LISTS[_name(bullet)]
            while opened and (
                not kind or opened[-1][0] > level or (opened[-1][0] == level and opened[-1][1] != kind)
            ):
                html.append(f"</{opened.pop()[1]}>")
            if bullet is not None and kind and (not opened or opened[-1][0] < level):
                opened.append((level, kind))
                html.append(f'<{kind} start="{int(bullet.get("startAt", 1))}">')
            html.append(f"<li>{text}" if kind else f"<p>{text}</p>")
        return "".join([*html, *(f"</{kind}>" for _, kind in reversed(opened))])

    def _table(self, table: Any) -> str:
        """A cell that another one covers is still in the file, and hidden."""

        def cell(each: Any) -> str:
            if {each.get("hMerge"), each.get("vMerge")} & {"1", "true"}:
                return ""
            across, down = int(each.get("gridSpan", 1)), int(each.get("rowSpan", 1))
            return f'<td colspan="{across}" rowspan="{down}">{self._line(each)}</td>'

        rows = ("".join(map(cell, row.iterfind("{*}tc"))) for row in table.iterfind("{*}tr"))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _rows(self, rows: Iterable[list[str]]) -> str:
        html = []
        marked = ([as_html(text) + self._mark if text.strip() else "" for text in row] for row in rows)
        for is_table, run in groupby(marked, lambda row: len(row) > 1):
            if is_table:
                html += ["<table>", *(f"<tr><td>{'<td>'.join(row)}" for row in run), "</table>"]
            else:
                html += [f"<p>{text}</p>" for (text,) in run]
        return "".join(html)

    def _line(self, element: Any) -> str:
        return "<br>".join(filter(None, map(self._text, element.iter("{*}p"))))

    def _text(self, paragraph: Any) -> str:
        html = "".join(map(self._run, paragraph.iterchildren("{*}r", "{*}fld", "{*}br", "{*}m"))).strip()
        while html.endswith("<br>"):
            html = html.removesuffix("<br>").rstrip()
        return html and html + self._mark

    def _run(self, run: Any) -> str:
        if _name(run) == "br":
            return "<br>"
        text = equation_text(run)
        for font in run.iterfind("{*}rPr/*[@typeface]"):
            text = as_shown(text, font.get("typeface"), only_private_use=_name(font) != "latin")
        html = as_html(text)
        if (looks := run.find("{*}rPr")) is None or not html.strip():
            return html
        raised = looks.get("baseline", "0")
        tags = ["sub" if raised.startswith("-") else "sup"] if raised.strip("0%") else []
        for tag in tags + (["s"] if looks.get("strike", "noStrike") != "noStrike" else []):
            html = f"<{tag}>{html}</{tag}>"
        for link in looks.iterfind("{*}hlinkClick"):
            target = self._part.rels.get(link.get(f"{RELATIONSHIP}id"))
            if target and target.is_external:
                html = f'<a href="{escape(target.target_ref)}">{html}</a>'
        return html


def _shapes_of(slide: Any) -> list[Any]:
    root = slide.element
    for versions in list(root.iter("{*}AlternateContent")):  # the same thing, for newer and older programs
        del versions[1:]
    etree.strip_tags(root, "{*}AlternateContent", "{*}Choice", "{*}Fallback")
    return list(_ungrouped(slide.shapes))


def _ungrouped(shapes: Any) -> Iterator[Any]:
    """In the file's order, which is the one that PowerPoint reads aloud."""
    for shape in shapes:
        yield from _ungrouped(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _role(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
