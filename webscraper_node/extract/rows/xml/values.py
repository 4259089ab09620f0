"""What an XML element says: as one value, or as a column for each child and attribute."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from turbohtml import Element, Text

from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.extract.rows.tables.table import distinct_names
from webscraper_node.model.column_paths import IN_XML
from webscraper_node.model.records import MAX_COLUMNS, Batch
from webscraper_node.text.xml_selectors import PREFIX

_PREFIX_ATTRIBUTE = re.compile(rf' {PREFIX}="[^"]*"')
_EMPHASIS = {"i", "b", "u", "em", "strong", "sup", "sub", "italic", "bold", "emphasis"}

_Columns = list[tuple[str, str, list[Any]]]  # a name, which may repeat, a path and the values


class TooWide(Exception):
    def __str__(self) -> str:
        return f"its rows would have over {MAX_COLUMNS:,} columns; choose some with output.fields"


def text_of(element: Element) -> str | None:
    """Markup inside text stays markup, as it does where a feed escapes it."""
    children = _children(element)
    if not children:
        return element.text.strip() or None
    if _is_prose(element):
        return _markup(element)
    return " ".join(filter(None, map(text_of, children))) or None


def columns_of(rows: Sequence[Element]) -> tuple[Batch, dict[str, str]]:
    """`author/name` is `author_name`. An element that some row has several of gives lists, which line up.

    Also gives the name of each path.
    """
    columns = _columns(rows)
    names = distinct_names((name or rows[0].tag for name, *_ in columns), RESERVED_NAMES)
    named = list(zip(names, columns, strict=True))
    return {name: values for name, (*_, values) in named}, {
        IN_XML + path: name for name, (_, path, _) in named
    }


def _columns(elements: Sequence[Element]) -> _Columns:
    """Each has a value for each element. That of their own text has no name."""
    texts: list[str | None] = []
    attributes: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(elements))
    kinds: dict[tuple[str, str | None], tuple[list[int], list[Element]]] = defaultdict(lambda: ([], []))
    has_text = cache(lambda: any(map(_is_prose, elements)))
    for at, element in enumerate(elements):
        for name in element.attrs:
            if name != PREFIX:
                attributes[name][at] = (element.attr(name) or "").strip() or None
        children = _children(element)
        is_prose = bool(children) and (_is_prose(element) or (_is_emphasis(children) and has_text()))
        texts.append(_markup(element) if is_prose else None if children else text_of(element))
        for child in () if is_prose else children:
            owners, members = kinds[child.tag, child.attr(PREFIX)]
            owners.append(at)
            members.append(child)
        if len(attributes) > MAX_COLUMNS:
            raise TooWide
    columns: _Columns = [("", "", texts)] if any(texts) or not (attributes or kinds) else []
    columns += [(name, f"@{name}", values) for name, values in attributes.items()]
    tags = Counter(tag for tag, _ in kinds)
    for (tag, prefix), (owners, members) in kinds.items():
        name = f"{prefix}_{tag}" if prefix and tags[tag] > 1 else tag
        spread = _as_lists if len(set(owners)) < len(owners) else _as_values
        step = f"{prefix}:{tag}" if prefix else tag
        for inner, path, values in _columns(members):
            whole = f"{name}_{inner}" if inner else name
            columns.append((whole, f"{step}/{path}".rstrip("/"), spread(values, owners, len(elements))))
            if len(columns) > MAX_COLUMNS:
                raise TooWide
    return columns


def _as_values(values: list[Any], owners: list[int], count: int) -> list[Any]:
    return (
        values
        if len(values) == count
        else list(map(dict(zip(owners, values, strict=True)).get, range(count)))
    )


def _as_lists(values: list[Any], owners: list[int], count: int) -> list[Any]:
    lists: list[list[Any]] = [[] for _ in range(count)]
    for owner, value in zip(owners, values, strict=True):
        lists[owner].append(value)
    return lists


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if type(child) is Element]


def _markup(element: Element) -> str:
    return _PREFIX_ATTRIBUTE.sub("", element.inner_xml).strip()


def _is_emphasis(children: Sequence[Element]) -> bool:
    """As in a title that is all in italics."""
    return all(child.tag in _EMPHASIS for child in children)


def _is_prose(element: Element) -> bool:
    return element.attr("type") == "xhtml" or any(
        type(child) is Text and child.text.strip() for child in element.children
    )
