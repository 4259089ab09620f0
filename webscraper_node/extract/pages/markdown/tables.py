"""A page's tables in the one shape that Markdown and plain text have for them: a rectangle of one-line cells."""

from copy import deepcopy
from dataclasses import dataclass

from turbohtml import Element, Text

from webscraper_node.extract.html.grid import (
    TableTooLarge,
    cells_of,
    check_blowup,
    column_span,
    lay_out,
    row_groups,
)
from webscraper_node.extract.html.text import HEADINGS, text_of

_CELLS = ("td", "th")
_LISTS = ("ul", "ol", "menu", "dl")
_ITEMS = ("li", "dt", "dd")
_LAYOUT_SIGNS = ("pre", *HEADINGS)
_TELLING_TAGS = ("caption", "th", "table", "p", *_LAYOUT_SIGNS, *_LISTS, *_ITEMS)
_MAX_REPEATED_TEXT = 10_000_000


@dataclass
class _Growth:
    """Counted over the page, as a bound on each table alone would be multiplied by their number."""

    spelled: int = 0
    slots: int = 0
    repeated_text: int = 0

    def add(self, spelled: int = 0, slots: int = 0, repeated_text: int = 0) -> None:
        self.spelled += spelled
        self.slots += slots
        self.repeated_text += repeated_text
        check_blowup(self.slots - self.spelled, self.spelled)
        if self.repeated_text > _MAX_REPEATED_TEXT:
            raise TableTooLarge


def square_tables(tables: list[Element]) -> list[Element]:
    """Give those that hold data, made rectangular. Those that only lay out a page become plain blocks."""
    kept = []
    growth = _Growth()
    for table in tables:
        inner = {element.tag for element in table.iter_elements(_TELLING_TAGS)}
        if "caption" in inner:
            for caption in [child for child in table if type(child) is Element and child.tag == "caption"]:
                caption.tag = "div"
                table.insert_before(caption)
        has_headerless_blocks = "th" not in inner and not inner.isdisjoint(_LAYOUT_SIGNS)
        if "table" in inner or has_headerless_blocks or table.attr("role") in ("presentation", "none"):
            cells = [cell for _, rows in row_groups(table) for row in rows for cell in cells_of(row)]
            for cell in cells:
                cell.tag = "div"
            table.replace_with(*cells, Element("div"))
            continue
        for paragraph in table.select("p + p") if "p" in inner else ():
            paragraph.insert_before(Element("br"))
        if not inner.isdisjoint(_LISTS + _ITEMS):
            _lists_to_lines(table)
        _make_rectangular(table, growth)
        kept.append(table)
    return kept


def tables_to_lines(tables: list[Element]) -> None:
    """Each row becomes a line with a tab between its cells."""
    for table in square_tables(tables):
        lines = (
            "\t".join([" ".join(text_of(cell).split()) for cell in cells_of(row)])
            for row in table.iter_elements("tr")
        )
        table.replace_with(Element("pre", None, [Text("\n".join(line for line in lines if line.strip()))]))


def _lists_to_lines(table: Element) -> None:
    last_cell = None
    for element in list(table.iter_elements(_LISTS + _ITEMS)):
        if element.tag in _LISTS:
            element.tag = "div"
            continue
        cell = element.closest("td, th")
        element.insert_before(Element("br") if cell == last_cell else Text(" "))
        element.tag, last_cell = "span", cell


def _make_rectangular(table: Element, growth: _Growth) -> None:
    widths = {row: len(list(row.iter_elements(_CELLS))) for row in table.iter_elements("tr")}
    spelled, columns = sum(widths.values()), max(widths.values(), default=0)
    irregular = table.select("[colspan], [rowspan], tfoot, tbody ~ thead")
    spans = []
    for cell in irregular:
        if "rowspan" not in cell.attrs and cell.tag in _CELLS and (row := cell.closest("tr")):
            spans.append((cell, span := column_span(cell)))
            widths[row] += span - 1
    if len(spans) < len(irregular) or max(widths.values(), default=0) > columns:
        growth.add(spelled)
        _rebuild(table, growth)
        return
    # A few empty cells are all that is missing, and most tables lack none.
    growth.add(spelled, columns * len(widths))
    for cell, span in spans:
        del cell.attrs["colspan"]
        cell.insert_after(*[Element("td") for _ in range(span - 1)])
    for row, width in widths.items():
        if 0 < width < columns:
            row.extend([Element("td") for _ in range(columns - width)])


def _rebuild(table: Element, growth: _Growth) -> None:
    """A cell that spans rows is repeated, so that each row stands alone; one that spans columns is not."""
    grid = lay_out([rows for _, rows in row_groups(table)])
    growth.add(slots=sum(map(len, grid)))
    starts = [
        {
            column: cell
            for column, cell in enumerate(line)
            if cell and (not column or cell is not line[column - 1])
        }
        for line in grid
    ]
    columns = sorted(set().union(*starts))  # `colspan=99` is a way to say "all", and adds none
    table.clear()
    placed: set[Element] = set()
    for line in starts:
        table.append(row := Element("tr"))
        for cell in map(line.get, columns):
            if cell is None:
                row.append(Element("td"))
            elif cell in placed:
                growth.add(repeated_text=len(cell.html))
                row.append(deepcopy(cell))
            else:
                placed.add(cell)
                cell.attrs.pop("colspan", None)
                cell.attrs.pop("rowspan", None)
                row.append(cell)
