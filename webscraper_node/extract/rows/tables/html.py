"""The tables of an HTML page, as a browser shows them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise

import turbohtml
from turbohtml import Comment, Document, Element, Node, Text

from webscraper_node.extract.html.grid import (
    MAX_CELLS,
    Grid,
    TableTooLarge,
    cells_of,
    check_blowup,
    lay_out,
    row_groups,
)
from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.html.values.notation import page_notation
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.extract.rows.tables.rows import in_arrow_if_many
from webscraper_node.extract.rows.tables.table import Line, Mark, RawTable, Reader, Row, normalized

Slots = list[Element | None]

_MAX_REPEATED_TEXT = 100_000_000
_ROWS_JUDGED = 20
_INLINE = ("a", "span", "b", "strong", "i", "em", "code", "font", "time")
_MORE_THAN_INLINE = f":not(thead, tbody, tfoot, tr, td, th, {', '.join(_INLINE)})"
_BOLD = ("b", "strong", *HEADINGS)
_BOLD_STYLE = re.compile(r"font(?:-weight)?\s*:[^;]*(?:bold|\b[6-9]00\b)", re.IGNORECASE)
_ARIA_TABLE = ":is([role=table], [role=grid], [role=treegrid]):not(table)"
_WITHOUT_SHOWN_VALUE = ("hidden", "password", "submit", "reset", "button", "image", "file")
_ARIA_HEADERS = ("columnheader", "rowheader")
_ARIA_CELL = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"


def html_tables(document: Document) -> Iterator[Reader]:
    """`table` elements, then those that only a role marks, then those that wait in comments for a script."""
    yield from _readers(document)
    comments = document.xpath("//comment()[contains(., '<table') and not(starts-with(., '[if'))]")
    for comment in comments if isinstance(comments, list) else ():
        if isinstance(comment, Comment):
            for read in _readers(turbohtml.parse(comment.data, positions=False)):
                yield partial(_read_commented_out, read, comment.parent)


def _readers(document: Document) -> Iterator[Reader]:
    for select in list(document.iter_elements("select")):  # a closed list shows its chosen option
        if select.closest(f"table, {_ARIA_TABLE}") and (
            option := select.select_one("option[selected]") or select.select_one("option")
        ):
            select.insert_before(Text(f" {option.text} "))
    remove_invisible(document)
    for element, heading in _below_headings(list(document.iter_elements(("table", *HEADINGS)))):
        yield partial(_read, element, heading)
    if document.select_one("[role=row]:not(tr)"):
        for element, heading in _below_headings(document.select(f"{_ARIA_TABLE}, {', '.join(HEADINGS)}")):
            yield partial(_read_by_roles, element, heading)


def _below_headings(elements: list[Element]) -> Iterator[tuple[Element, Element | None]]:
    for before, element in pairwise([None, *elements]):
        if element is not None and element.tag not in HEADINGS:
            yield element, before if before is not None and before.tag in HEADINGS else None


def _read(element: Element, heading: Element | None, limit: int | None) -> RawTable:
    groups = [(section, rows[:limit]) for section, rows in row_groups(element)[:limit]]
    own_rows = [row for _, rows in groups for row in rows]
    nested = frozenset(element.iter_elements("table"))
    is_regular = limit is None and not nested and element.select_one("[colspan], [rowspan]") is None
    grid = [] if is_regular else lay_out([rows for _, rows in groups])
    has_th = any(cell and cell.tag == "th" for slots in grid[:_ROWS_JUDGED] for cell in slots)
    is_layout = bool(nested and not has_th) or element.attr("role") in ("presentation", "none")
    texts = (
        _regular_texts(element, own_rows)
        if is_regular
        else list(_texts(grid, nested if is_layout else frozenset()))
    )
    sections = [section for section, rows in groups for _ in rows]
    if grid:
        for slots, row in zip(grid, texts, strict=True):
            if (
                len(row) > 2 and slots[0] is slots[-1]
            ):  # a heading among the rows is not a value of every column
                row[1:] = [None] * (len(row) - 1)
    slots_at = grid.__getitem__ if grid else partial(_slots_of, own_rows, texts)
    table = _table(element, heading, texts, slots_at, sections)
    table.is_layout = is_layout
    return table


def _slots_of(rows: list[Element], texts: list[Row], index: int) -> Slots:
    cells = cells_of(rows[index])
    return [*cells, *[None] * (len(texts[index]) - len(cells))]


def _read_by_roles(element: Element, heading: Element | None, limit: int | None) -> RawTable:
    rows = [row for row in element.select("[role=row]") if row.closest(_ARIA_TABLE) == element][:limit]
    grid: Grid = [
        [cell for cell in row.select(_ARIA_CELL) if cell.closest("[role=row]") == row] for row in rows
    ]
    width, cells = max(map(len, grid), default=0), sum(map(len, grid))
    check_blowup(width * len(grid) - cells, cells)
    grid = [slots + [None] * (width - len(slots)) for slots in grid]
    return _table(element, heading, list(_texts(grid, frozenset())), grid.__getitem__, ["tbody"] * len(grid))


def _read_commented_out(read: Reader, holder: Node | None, limit: int | None) -> RawTable:
    table = read(limit)
    table.is_commented_out = True
    if isinstance(holder, Element):
        inside = table.matches
        table.matches = lambda selector: inside(selector) or holder.closest(selector) is not None
        table.notation = table.notation or page_notation(holder)
    return table


def _table(
    element: Element,
    heading: Element | None,
    texts: list[Row],
    slots_at: Callable[[int], Slots],
    sections: list[str],
) -> RawTable:
    shown = [index for index, row in enumerate(texts) if any(row)]

    def line(at: int) -> Line:
        row, slots = texts[shown[at]], slots_at(shown[at])
        repeats = {at for at in range(1, len(slots)) if slots[at] is slots[at - 1] is not None}
        filled = [at for at, text in enumerate(row) if text and at not in repeats]
        return Line(
            row,
            filled,
            len(row),
            is_set_off=at == 0 < shown[0],
            has_spans=bool(repeats),
            spans_all=len(row) > 1 and len(repeats) == len(row) - 1,
            mark=_mark(slots, filled),
            section=sections[shown[at]],
        )

    kept = [sections[index] for index in shown]
    # A `tfoot` that is never closed takes in the data.
    footer_height = kept.count("tfoot") if "tbody" in kept or kept.count("thead") > 2 else 0
    captions = [value_text(child) for child in element if type(child) is Element and child.tag == "caption"]
    return RawTable(
        in_arrow_if_many([texts[index] for index in shown]),
        line,
        is_file=False,
        footer_height=footer_height,
        caption=" ".join(captions),
        heading=element.attr("aria-label") or (value_text(heading) if heading else ""),
        element_id=element.attr("id") if element.tag == "table" else None,
        notation=page_notation(element),
        matches=lambda selector: element.closest(selector) is not None,
    )


def _mark(slots: Slots, filled: list[int]) -> Mark | None:
    cells = [cell for at in filled if (cell := slots[at]) is not None]
    # A label with empty cells beside it starts a row of data, not a header.
    has_th = any(map(_is_th, cells))
    if has_th and all(map(_is_th, cells)) and (len(slots) == 1 or any(map(_is_th, slots[1:]))):
        return "th"
    if all(map(_is_bold, cells)):
        return "bold"
    return "row labels" if has_th else None


def _is_th(cell: Element | None) -> bool:
    return cell is not None and (cell.tag == "th" or cell.attr("role") in _ARIA_HEADERS)


def _is_bold(element: Element) -> bool:
    """All of its text is."""
    if element.tag in _BOLD or _BOLD_STYLE.search(element.attr("style") or ""):
        return True
    parts = [child for child in element if type(child) in (Text, Element) and child.text.strip()]
    return bool(parts) and all(type(part) is Element and _is_bold(part) for part in parts)


def _regular_texts(table: Element, rows: list[Element]) -> list[Row]:
    """Without spans, turbohtml reads all the cells at once. Only those with more than one plain text are walked."""
    in_page_order = list(table.iter_elements("tr"))
    try:
        texts = table.rows()
    except ValueError:  # its own limit on padding
        raise TableTooLarge from None
    if in_page_order != rows or len(texts) != len(rows):
        return list(_texts(lay_out([rows]), frozenset()))
    width = len(texts[0]) if texts else 0
    if width * len(texts) > MAX_CELLS:
        raise TableTooLarge
    read: list[Row] = texts if _is_tidy(chain.from_iterable(texts)) else list(map(_collapsed, texts))
    pieces = _sharing_their_parent(table.iter_elements(_INLINE))
    if marked_up := {inner.closest("td, th") for inner in chain(table.select(_MORE_THAN_INLINE), pieces)}:
        marked_rows = {cell.parent for cell in marked_up if cell is not None}
        for row, values in zip(rows, read, strict=True):
            for column, cell in enumerate(cells_of(row) if row in marked_rows else ()):
                if cell in marked_up:
                    values[column] = _shown_text(cell, frozenset()) or None
    return read


def _sharing_their_parent(elements: Iterable[Element]) -> Iterator[Element]:
    """With other text, so that the two may be separate values. One is enough for each parent."""
    settled: set[Node] = set()
    for element in elements:
        is_alone = element.next_sibling is None and element.previous_sibling is None
        if is_alone or (parent := element.parent) is None or parent in settled:
            continue
        if not (whole := parent.text.strip()):
            settled.add(parent)
        elif element.text.strip() != whole:
            settled.add(parent)
            yield element


def _is_tidy(texts: Iterable[str]) -> bool:
    """No cell is empty, or has anything to lose."""
    line = f" {' '.join(texts)} "
    return "  " not in line and line.isprintable() and normalized(line) == line


def _collapsed(row: list[str]) -> Row:
    return row if _is_tidy(row) else [normalized(" ".join(text.split())) or None for text in row]


def _texts(lines: Grid, apart: frozenset[Element]) -> Iterator[Row]:
    known: dict[int, str | None] = {id(None): None}
    repeated = 0
    for line in lines:
        row = []
        for cell in line:
            if (key := id(cell)) in known:
                if (repeated := repeated + len(known[key] or "")) > _MAX_REPEATED_TEXT:
                    raise TableTooLarge
            elif cell is not None:
                is_plain = len(cell) == 1 and type(cell[0]) is Text
                known[key] = (
                    normalized(" ".join(cell.text.split())) if is_plain else _shown_text(cell, apart)
                ) or None
            row.append(known[key])
        yield row


def _shown_text(cell: Element, apart: frozenset[Element]) -> str:
    """A cell that holds only pictures or inputs says what they show."""
    return normalized(value_text(cell, apart)) or " ".join(
        filter(None, map(_shown_by, cell.select("img, input")))
    )


def _shown_by(element: Element) -> str | None:
    if element.tag == "img":
        return element.attr("alt")
    kind = (element.attr("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        return "[x]" if "checked" in element.attrs else None
    return None if kind in _WITHOUT_SHOWN_VALUE else element.attr("value")
