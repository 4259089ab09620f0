"""Records as they are best read: pages one by one, rows as a grid, JSON as a tree."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from html import escape
from itertools import count, islice
from typing import Any

from markdown_it import MarkdownIt
from nicegui import ui

from webscraper_node.columns.convert import to_text
from webscraper_node.columns.numbers import NUMBERS
from webscraper_node.designer.views.parts import box, heading, named, pill
from webscraper_node.errors import WebScraperError
from webscraper_node.extract.image import thumbnail_url
from webscraper_node.model.records import Record
from webscraper_node.text.excerpts import excerpt

ReadImage = Callable[[str], bytes | None]

_CELL_CHARACTERS, _PAGE_CHARACTERS = 300, 100_000
_COLUMNS, _PAGE_ROWS, _BRANCHES, _THUMBNAILS = 100, 50, 2000, 12


@dataclass
class Bookmark:
    """The page that is being read, so that a redrawn sample opens at it."""

    url: str | None = None


def show_records(
    records: Sequence[Record],
    columns: Mapping[str, Any],
    format_: str,
    read_image: ReadImage,
    bookmark: Bookmark,
    show_rows: Callable[[Sequence[Record], Mapping[str, Any]], object] | None = None,
) -> None:
    """`show_rows` takes the place of the plain grid, where each record is a row."""
    body = next((name for name in ("content", "payload") if name in columns), None)
    is_nested = any("<" in str(type_) for type_ in columns.values())
    is_whole = "_row" not in columns  # each record is a whole page or a whole answer
    views: dict[str, Callable[[], object]] = {}
    if body and is_whole:
        views["Pages"] = lambda: _pages(records, body, format_, read_image, bookmark)
    views["Grid"] = lambda: (grid if is_whole else show_rows or grid)(records, columns)
    if is_nested and "Pages" not in views:
        views["Tree"] = lambda: tree(list(records))

    def show(name: str) -> None:
        with stage.clear():
            views[name]()

    first = next(iter(views))
    if len(views) > 1:
        switch = ui.toggle(list(views), value=first, on_change=lambda event: show(event.value))
        switch.props("no-caps unelevated dense toggle-color=none toggle-text-color=none").classes("views")
    stage = box("stage")
    show(first)


def grid(records: Sequence[Record], columns: Mapping[str, Any]) -> ui.table:
    names = list(columns)[:_COLUMNS]
    # Columns go by number, as a name that starts with a colon would be run as code by the table's binding.
    headings = [
        {
            "name": f"c{n}",
            "field": f"c{n}",
            "label": name,
            "type": str(columns[name] or "").partition("<")[0],
            "align": "right" if str(columns[name]) in NUMBERS else "left",
            "classes": "muted" * name.startswith("_"),
        }
        for n, name in enumerate(names)
    ]
    rows = [
        {"id": number} | {f"c{n}": _cell(record.get(name)) for n, name in enumerate(names)}
        for number, record in enumerate(records)
    ]
    table = ui.table(rows=rows, columns=headings, pagination=_PAGE_ROWS if len(rows) > _PAGE_ROWS else None)
    table.props("flat dense separator=cell").classes("grid")
    table.add_slot(
        "header-cell", '<q-th :props="props">{{ props.col.label }}<small>{{ props.col.type }}</small></q-th>'
    )
    if len(columns) > len(names):
        ui.label(f"The first {len(names)} of {len(columns):,} columns.").classes("muted")
    return table


def tree(value: Any) -> None:
    numbers = count()

    def branches(held: Any) -> Iterator[dict[str, Any]]:
        for key, item in held.items() if isinstance(held, dict) else enumerate(held):
            if (number := next(numbers)) >= _BRANCHES:
                yield {"id": number, "label": "…", "text": ""}
                return
            if isinstance(item, dict | list):
                size = f"{{{len(item)}}}" if isinstance(item, dict) else f"[{len(item)}]"
                yield {"id": number, "label": str(key), "text": size, "children": list(branches(item))}
            else:
                yield {"id": number, "label": str(key), "text": "null" if item is None else _cell(item)}

    nodes = list(branches(value))
    made = ui.tree(nodes).props("dense no-transition").classes("tree")
    made.expand([node["id"] for node in nodes[:10]])
    made.add_slot("default-header", '<span class="key">{{ props.node.label }}</span>{{ props.node.text }}')


def _cell(value: Any) -> str:
    if isinstance(value, Decimal):  # a stored one is padded with zeros
        value = re.sub(r"(\.\d{2,}?)0+$", r"\1", to_text(value))
    return "" if value is None else excerpt(to_text(value), _CELL_CHARACTERS)


def _pages(
    records: Sequence[Record], body: str, format_: str, read_image: ReadImage, bookmark: Bookmark
) -> None:
    def show(index: int) -> None:
        bookmark.url = records[index].get("url")
        for number, item in enumerate(items):
            item.props["aria-current"] = "true" if number == index else "false"
        with reader.clear():
            _page(records[index], records[index].get(body), format_, read_image)

    with box("pages"):
        items = []
        with named(box("page-list", "nav"), "Records") as listing:
            for index, record in enumerate(records[:200]):
                with box("page-item", "button").on("click", lambda index=index: show(index)) as item:
                    ui.label(_cell(record.get("title") or record.get("url"))).classes("strong clip")
                    ui.label("/" + _cell(record.get("url")).split("/", 3)[-1]).classes("muted clip")
                items.append(item)
        listing.set_visibility(len(records) > 1)
        reader = named(box("reader", "article").props("tabindex=0"), "Content")
    show(next((index for index, record in enumerate(records) if record.get("url") == bookmark.url), 0))


def _page(record: Record, content: Any, format_: str, read_image: ReadImage) -> None:
    with box("line"):
        pill(str(record.get("status", "")), "good")
        ui.label(_cell(record.get("url"))).classes("muted clip")
    images = record.get("images")
    with box("thumbnails"):
        for image in islice(images if isinstance(images, list) else (), _THUMBNAILS):
            if source := _thumbnail(image.get("path"), read_image):
                box(tag="img").props.update(src=source, alt=image.get("alt") or "", title=image.get("url"))
    if format_ == "payload" and isinstance(content, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(content)
            content = parsed if isinstance(parsed, dict | list) else content
    if isinstance(content, dict | list):
        tree(content)
        return
    text = str(content or "")
    if not text.strip():
        heading("Nothing was kept from this page. Check the tags.", 3)
    elif format_ == "markdown":
        ui.html(_markdown().render(text[:_PAGE_CHARACTERS]), sanitize=True).classes("prose")
    else:
        ui.label(text[:_PAGE_CHARACTERS]).classes("plain-text")
    if len(text) > _PAGE_CHARACTERS:
        pill(f"The first {_PAGE_CHARACTERS:,} of {len(text):,} characters")


def _thumbnail(path: str | None, read_image: ReadImage) -> str | None:
    with suppress(OSError, ValueError, WebScraperError):
        if path and (data := read_image(path)):
            return thumbnail_url(data, 240, "webp")
    return None


@cache
def _markdown() -> MarkdownIt:
    """HTML in it stays text, and an image is only named: loading it would be a request."""

    def image(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
        return f'<span class="pill">Image: {escape(tokens[index].content or "no description")}</span>'

    markdown = MarkdownIt("js-default")
    markdown.add_render_rule("image", image)
    return markdown
