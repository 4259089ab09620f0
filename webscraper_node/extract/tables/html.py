"""The tables of an HTML page, as a browser shows them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from turbohtml import Document, Element, Text

from webscraper_node.extract.grid import MAX_CELLS, TableTooLarge, cells_of, lay_out, row_groups
from webscraper_node.extract.tables.table import Row, Table, labels_figures, looks_like_data
from webscraper_node.extract.text import HEADINGS, spell_out_inline, text_of
from webscraper_node.extract.visibility import remove_invisible

Line = list[Element | None]

_MAX_REPEATED_TEXT = 100_000_000
_ROWS_JUDGED = 20
_MORE_THAN_INLINE = (
    ":not(thead, tbody, tfoot, tr, td, th, a, span, b, strong, i, em, code, font, time), a + a"
)
_BOLD = f":is(b, strong, {', '.join(HEADINGS)})"
_OUTERMOST_BOLD = f"{_BOLD}:not({_BOLD} *)"


class _Shown(NamedTuple):
    section: str
    line: Line
    row: Row


def html_tables(document: Document) -> Iterator[Table]:
    for select in list(document.iter_elements("select")):  # a closed list shows its chosen option
        if select.closest("table") and (
            option := select.select_one("option[selected]") or select.select_one("option")
        ):
            select.insert_before(Text(f" {option.text} "))
    remove_invisible(document)
    spell_out_inline(document)
    heading = None
    for element in list(document.iter_elements(("table", *HEADINGS))):
        if element.tag == "table":
            yield _read(element, heading)
            heading = None
        else:
            heading = element


def _read(element: Element, heading: Element | None) -> Table:
    groups = row_groups(element)
    sections = [section for section, rows in groups for _ in rows]
    nested = frozenset(element.iter_elements("table"))
    is_regular = not nested and element.select_one("[colspan], [rowspan]") is None
    lines = [] if is_regular else lay_out([rows for _, rows in groups])
    has_th = any(cell and cell.tag == "th" for line in lines[:_ROWS_JUDGED] for cell in line)
    is_layout = bool(nested and not has_th) or element.attr("role") in ("presentation", "none")
    own_rows = [row for _, rows in groups for row in rows]
    texts = (
        _regular_texts(element, own_rows)
        if is_regular
        else list(_texts(lines, nested if is_layout else frozenset()))
    )
    shown = [index for index, row in enumerate(texts) if any(row)]

    def line_at(index: int) -> Line:
        return (
            lines[index] if lines else [*cells_of(own_rows[index]), *[None] * len(texts[0])][: len(texts[0])]
        )

    top = [_Shown(sections[index], line_at(index), texts[index]) for index in shown[:_ROWS_JUDGED]]
    titles, body = _top_of(top, has_th)
    table = Table(
        [each.row for each in top[titles:body]], [], is_layout=is_layout, element_id=element.attr("id")
    )
    table.matches = lambda selector: element.closest(selector) is not None
    for index in shown[body:]:
        row = texts[index]
        if lines and len(row) > 2 and _spans_all(lines[index]):
            # A heading among the rows is not a value of every column.
            row = [row[0], *[None] * (len(row) - 1)]
        (table.footer if sections[index] == "tfoot" else table.rows).append(row)
    captions = [text_of(child) for child in element if type(child) is Element and child.tag == "caption"]
    captions += [each.row[0] for each in top[:titles]]
    table.caption = " ".join(captions) or element.attr("aria-label") or (text_of(heading) if heading else "")
    return table


def _top_of(top: list[_Shown], has_th: bool) -> tuple[int, int]:
    """Where the titles end, and where the header does."""
    titles = 0
    for each in top[:-1]:
        if not (_spans_all(each.line) and (has_th or each.section == "thead" or _is_bold(each))):
            break
        titles += 1
    body = titles
    for each in top[titles:]:
        is_header = each.section == "thead" or (
            _is_header(each) and (body == titles or _continues(top, body))
        )
        if not is_header or (_spans_all(each.line) and body > titles):
            break
        body += 1
    if body == titles and len(top) > titles + 1 and _heads_the_rest(top[titles:]):
        body += 1
        while body + 1 < len(top) and _has_spans(top[body - 1].line) and _is_bold(top[body]):
            body += 1
    return titles, body


def _regular_texts(table: Element, rows: list[Element]) -> list[Row]:
    """Without spans, turbohtml reads all the cells at once. Only those with more than inline markup are walked."""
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
    read: list[Row] = list(map(_collapsed, texts))
    if marked_up := {inner.closest("td, th") for inner in table.select(_MORE_THAN_INLINE)}:
        marked_rows = {cell.parent for cell in marked_up if cell is not None}
        for row, values in zip(rows, read, strict=True):
            for column, cell in enumerate(cells_of(row) if row in marked_rows else ()):
                if cell in marked_up:
                    values[column] = _shown_text(cell, frozenset()) or None
    return read


def _collapsed(row: list[str]) -> Row:
    line = f" {' '.join(row)} "
    if line.isprintable() and "  " not in line:  # no cell is empty, or has white space to lose
        return row
    return [" ".join(text.split()) or None for text in row]


def _texts(lines: list[Line], apart: frozenset[Element]) -> Iterator[Row]:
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
                known[key] = (" ".join(cell.text.split()) if is_plain else _shown_text(cell, apart)) or None
            row.append(known[key])
        yield row


def _shown_text(cell: Element, apart: frozenset[Element]) -> str:
    """A cell that holds only pictures, such as ticks or flags, says what their alt texts do."""
    return text_of(cell, apart) or " ".join(
        filter(None, (image.attr("alt") for image in cell.iter_elements("img")))
    )


def _spans_all(line: Line) -> bool:
    return len(line) > 1 and line[0] is line[-1]


def _has_spans(line: Line) -> bool:
    return any(cell is not None and cell is following for cell, following in pairwise(line))


def _filled(each: _Shown) -> list[Element]:
    return [cell for cell, text in zip(each.line, each.row, strict=True) if cell is not None and text]


def _is_header(each: _Shown) -> bool:
    # A label with empty cells beside it starts a row of data, not a header.
    return {cell.tag for cell in _filled(each)} == {"th"} and (
        len(each.line) == 1 or any(cell and cell.tag == "th" for cell in each.line[1:])
    )


def _is_bold(each: _Shown) -> bool:
    return all(
        "".join("".join(bold.text for bold in cell.select(_OUTERMOST_BOLD)).split())
        == "".join(cell.text.split())
        and cell.text.strip()
        for cell in _filled(each)
    )


def _continues(top: list[_Shown], index: int) -> bool:
    """Some tables use th for every cell, so a further row is a header only below cells that span."""
    above, each = top[index - 1], top[index]
    spans = _has_spans(above.line) or any(a is b for a, b in zip(above.line, each.line, strict=True) if a)
    is_followed_by_data = index + 1 < len(top) and not _is_header(top[index + 1])
    return above.section != "thead" and (spans or (is_followed_by_data and not looks_like_data(each.row)))


def _heads_the_rest(top: list[_Shown]) -> bool:
    """Without th, a first row is the header if it stands out in bold, or if it labels columns of figures."""
    first, *rest = top
    if looks_like_data(first.row) or _spans_all(first.line) or (first.row[0] or "").endswith(":"):
        return False
    if _is_bold(first) and not all(map(_is_bold, rest)):
        return True
    has_th = any(cell.tag == "th" for cell in _filled(first))
    return not has_th and labels_figures(first.row, [each.row for each in rest])
