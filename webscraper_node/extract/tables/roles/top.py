"""The top of a table: its titles, and then its header."""

from collections import Counter
from itertools import pairwise, takewhile
from typing import NamedTuple

from webscraper_node.extract.tables.roles.evidence import ROWS_COMPARED, STRONG, Evidence, weigh
from webscraper_node.extract.tables.roles.wording import (
    is_column_name,
    is_counter_name,
    is_figure,
    is_flagged,
    is_key_name,
    is_remark,
    is_sentence,
    is_unit,
    kind_of,
)
from webscraper_node.extract.tables.table import Line, Row, as_text

LINES_JUDGED = 60
_TALLEST_HEADER = 4


class Header(NamedTuple):
    height: int
    is_unclear: bool = False  # its last row may as well be data
    is_next_doubtful: bool = False  # the row below it is taken for data, but may belong to it


def evidence_at(lines: list[Line], at: int, skips_names: bool = True) -> Evidence:
    """Further header rows, and lines with a single cell, would blur what the columns hold."""
    below = lines[at + 1 : at + 1 + ROWS_COMPARED + _TALLEST_HEADER]
    rows = [line.cells for line in below if len(line.filled) > 1] or [line.cells for line in below]
    with_figures = (index for index, row in enumerate(rows[:_TALLEST_HEADER]) if any(map(is_figure, row)))
    return weigh(lines[at].cells, rows[next(with_figures, 0) if skips_names else 0 :])


def count_titles(lines: list[Line], is_file: bool) -> int:
    if not is_file:
        return _titles_in_page(lines)
    shapes = Counter((len(line.filled), line.filled[-1]) for line in lines if len(line.filled) > 1)
    if not shapes:
        return _titles_above_one_column(lines)
    # The table's shape is the widest that recurs, so that one overlong row does not make the header a title.
    width, last = max(shapes, key=lambda shape: (shapes[shape] > 1, shape))
    start = _preamble_height(lines)
    while start < len(lines) - 1 and _is_title(lines, start, width, last):
        start += 1
    return start + _scattered_height(lines[start:], width)


def _scattered_height(lines: list[Line], width: int) -> int:
    """Words in several cells, above names that can stand alone. Groups of columns would grow finer downwards."""
    rows = takewhile(lambda line: not any(map(is_figure, line.cells)), lines[: 2 * _TALLEST_HEADER])
    *above, names = list(rows) or lines[:1]
    if not above or len(above) + 1 == len(lines) or len(set(names.cells) - {None}) < width:
        return 0
    evidence = evidence_at(lines, len(above))
    if not evidence.is_plainly_header or any(len(line.filled) >= width for line in above):
        return 0
    is_nested = all(len(upper.filled) <= len(lower.filled) for upper, lower in pairwise(above))
    has_phrase = any(
        as_text(cell).count(" ") > 1 for line in above if not line.has_spans for cell in line.cells
    )
    is_named = any(evidence_at(lines, at).known_names for at in range(len(above)))
    return len(above) if (has_phrase or not is_nested) and not (is_named and not evidence.known_names) else 0


def _titles_in_page(lines: list[Line]) -> int:
    has_th = any(line.mark in ("th", "row labels") for line in lines)
    start = 0
    for at, line in enumerate(lines[:-1]):
        if line.spans_all and (has_th or line.section == "thead" or line.mark):
            start = at + 1
        elif line.mark or line.section == "thead" or at > _TALLEST_HEADER:
            break
        elif (len(line.filled) == 1 < len(line.cells) and not line.filled[0]) or _is_prose(line):
            below = lines[at + 1]
            if len(below.filled) > 1 and (below.mark == "th" or evidence_at(lines, at + 1).is_plainly_header):
                return at + 1
        else:
            break
    return start


def _titles_above_one_column(lines: list[Line]) -> int:
    """An empty row may be an empty cell, so it ends a title only where a header follows."""
    start = 0
    while start < len(lines) - 1 and _is_comment(lines[start]) and not lines[start].text.startswith("# of "):
        start += 1
    gap = next(
        (at for at in range(start + 1, len(lines) - 1)[:_TALLEST_HEADER] if lines[at].is_set_off), None
    )
    if gap is None:
        return start
    first, below = lines[start].text, lines[gap].text
    between = [line for line in lines[start + 1 : gap] if line.text]
    if between and all(map(_is_comment, between)):
        return gap
    is_title = " " in first and not is_column_name(first) and (not between or is_column_name(below))
    return gap if is_title and evidence_at(lines, gap).for_header > 0 else start


def _preamble_height(lines: list[Line]) -> int:
    """Details of an export, whatever their shape, end at an empty row with a header below it."""
    for at, line in enumerate(lines[:-1]):
        if not line.is_set_off or len(line.filled) < 2:
            continue
        above = [each for each in lines[:at] if len(each.filled) >= len(line.filled) and not _is_prose(each)]
        if len(above) > 2 or (above and evidence_at(above, 0).known_names):
            break  # that is a table already
        evidence = evidence_at(lines, at)
        labels_figures = bool(evidence.labelled) and evidence.verdict == "header"
        if (evidence.is_plainly_header and (labels_figures or not above)) or (
            labels_figures and at > 2 * len(above) > 0
        ):
            return at
    return 0


def _is_title(lines: list[Line], at: int, width: int, last: int) -> bool:
    line, below = lines[at], lines[at + 1]
    count, is_apart = len(line.filled), below.is_set_off
    if count >= width and not (_is_prose(line) or is_flagged(line.text)):
        return False
    own, next_ = evidence_at(lines, at), evidence_at(lines, at + 1)
    if as_text(line.cells[line.filled[0]]).endswith(":") and count <= 2:  # as in "Exported:, 2026-01-02"
        return count < width or is_apart or _is_prose(below) or next_.is_plainly_header
    if count >= width:
        is_over_names = next_.is_plainly_header or (_is_comment(line) and next_.verdict == "header")
        return is_over_names or (
            _is_prose(below) and at + 2 < len(lines) and _is_title(lines, at + 1, width, last)
        )
    if _is_comment(line) or (is_apart and count == 1 and (width > 2 or line.filled[0] != last)):
        return True
    if count == 1 and line.filled[0] <= min(each.filled[0] for each in lines[at + 1 :]):
        is_a_row = own.for_data or is_column_name(line.text) or _is_counted(lines[at + 1 :], below.filled[0])
        return not (is_a_row and next_.verdict == "data" and " " not in line.text)
    if next_.verdict != "header":
        return count == 1 and _is_prose(line)
    if len(below.filled) == 1:
        return is_apart or 2 * count <= width
    if _is_prose(line) and (next_.for_header or len(below.filled) >= width) and not own.known_names:
        return True
    # Where groups of columns end is a guess, so their names are left out if the names below can stand alone.
    stands_alone = len(set(below.cells) - {None}) >= width
    is_sparse = (
        2 * count <= width and not _is_tied(line, below) and not (width == 2 and line.filled == [last])
    )
    return (is_apart and (stands_alone or next_.for_header > 0)) or (
        is_sparse and stands_alone and (next_.for_header > 0 or own.known_names < count)
    )


def _is_tied(above: Line, below: Line) -> bool:
    """As by a cell that spans both."""
    return any(upper == lower for upper, lower in zip(above.cells, below.cells, strict=True) if upper)


def _is_comment(line: Line) -> bool:
    return (line.text.startswith(("# ", "//")) and line.cells[line.filled[0]] != "#") or bool(
        is_remark(line.text)
    )


def _is_prose(line: Line) -> bool:
    first = as_text(line.cells[line.filled[0]])
    return (
        _is_comment(line)
        or ": " in first
        or first.endswith(":")
        or is_sentence(line.text.replace(" | ", " ") if " " in first else first)
    )


def find_header(lines: list[Line], is_file: bool) -> Header:
    """`lines` start below the titles."""
    first = _first_row(lines, is_file)
    if first.height == 0 or first.is_unclear:
        return first
    for height in range(1, len(lines)):
        if ended := _ends_at(lines, height, is_file):
            return ended
    return Header(len(lines))


def _first_row(lines: list[Line], is_file: bool) -> Header:
    line = lines[0]
    if line.mark == "th" or (line.section == "thead" and any(each.section != "thead" for each in lines)):
        return Header(1)
    is_file = is_file or line.section == "thead"
    evidence = evidence_at(lines, 0, skips_names=is_file or line.has_spans)
    if not is_file:  # a page has ways to mark a header, so a row without them must earn it
        if len(lines) < 2 or line.spans_all or as_text(line.cells[0]).endswith(":"):
            return Header(0)
        if line.mark == "bold" and any(each.mark != "bold" for each in lines):
            evidence.votes.append(STRONG)
        elif line.mark == "row labels" or not (
            (evidence.labelled and sum(max(evidence.votes[at], 0) for at in evidence.typed) >= STRONG)
            or (evidence.known_names > 1 and evidence.is_plainly_header)
        ):
            return Header(0)
    return Header(int(evidence.verdict != "data"), evidence.verdict == "unclear")


def _ends_at(lines: list[Line], height: int, is_file: bool) -> Header | None:
    """None if the header goes on."""
    above, line, rest = lines[height - 1], lines[height], lines[height + 1 :]
    end = Header(height)
    if line.spans_all or (above.section == "thead" and line.section != "thead"):
        return end
    if line.mark == "th" and line.section == "thead" and any(each.mark != "th" for each in rest):
        return None
    if not (is_file or above.has_spans or line.mark == "th" or line.section == "thead"):
        return end
    evidence = evidence_at(lines, height)
    if line.mark == "th" or (line.mark == "bold" and above.has_spans and rest):
        # Some tables use th for every cell.
        is_tied = above.has_spans or _is_tied(above, line)
        is_last = bool(rest) and rest[0].mark != "th" and evidence.verdict == "header"
        return None if is_last or (is_tied and (line.mark == "th" or evidence.verdict != "data")) else end
    if height >= _TALLEST_HEADER or not rest or line.is_set_off:
        return end
    if line.section == "thead" and any(each.section != "thead" for each in rest[:_TALLEST_HEADER]):
        # A `thead` that is never closed takes in the data.
        is_like_names = above.mark != "th" or evidence.for_header or len(line.filled) < len(above.filled)
        return None if is_like_names and evidence.verdict != "data" else end
    if evidence.verdict == "data" or not (is_file or above.has_spans):
        return end
    return _unmarked_end(lines[:height], line, [each.cells for each in rest[:ROWS_COMPARED]], evidence)


def _unmarked_end(header: list[Line], line: Line, rest: list[Row], evidence: Evidence) -> Header | None:
    """A further row belongs to the header if it tells apart columns that the header so far does not."""
    height, cells = len(header), line.cells
    full = [at for at in range(len(cells)) if 2 * sum(row[at] is not None for row in rest) > len(rest)]
    labels = {at: tuple(each.cells[at] for each in header) for at in full}
    counts = Counter(labels.values())
    vague = [at for at in full if counts[labels[at]] > 1 or not any(labels[at])]
    told = [at for at in vague if cells[at] is not None]
    named = [at for at in told if evidence.votes[at] > 0]
    is_all_names = evidence.verdict == "header" and not any(
        kind_of(cells[at]) and evidence.votes[at] <= 0 and is_figure(cells[at]) and at not in vague
        for at in full
    )
    if not is_all_names:
        return Header(height + 1, True) if len(told) > 1 and evidence.verdict == "unclear" else Header(height)
    # A heading that has no second row leaves its cell empty, or repeats it where cells are merged.
    is_hanging = any(cells[at] in (None, labels[at][-1]) for at in full[:1] if at not in vague)
    if told and len({(labels[at], cells[at]) for at in vague}) == len(vague):
        if any(at in evidence.typed for at in named) or len(named) > 1 or is_hanging:
            return None
        if (
            len(told) > 1
            and not evidence.for_data
            and len(evidence.typed) == 0
            and header[-1].length >= len(cells)
        ):
            return Header(height + 1, True)
    if line.filled == full[:1] and height > 1 and evidence.for_header:  # where pandas names its index
        return None
    words = [as_text(cells[at]) for at in evidence.labelled]
    if len(words) > 1 and evidence.labelled == evidence.typed and not all(map(is_unit, words)):
        is_valued = any(cells[at] is not None and evidence.votes[at] <= 0 for at in full)
        if evidence.known_names > 1 or (not is_valued and (len(set(words)) > 1 or evidence.known_names)):
            return None
        return Header(height, is_next_doubtful=len(set(words)) > 1)
    return Header(height)


def has_row_names(header: Line, body: list[Line]) -> bool | None:
    """R writes no name for the first column, so its header is one cell short. None where that is unclear."""
    width = header.length + 1
    keys = [line.cells[0] for line in body]
    if not body or any(line.length != width for line in body) or None in keys or len(set(keys)) < len(keys):
        return False
    first, lasts = as_text(header.cells[0]), [line.cells[width - 1] for line in body]
    if not first or header.cells[width - 2] is None or lasts.count(None) == len(lasts):
        return False
    if _is_counted(body, 0):
        return None if is_counter_name(first) else True
    if 2 * lasts.count(None) >= len(lasts):  # remarks
        return False
    is_named_right = is_key_name(first) and kind_of(keys[0]) == "word" and is_figure(body[0].cells[1])
    ends_in_figures = all(is_figure(cell) for cell in lasts if kind_of(cell))
    if is_named_right and not ends_in_figures:
        return False
    return True if ends_in_figures and not (is_key_name(first) or any(map(is_figure, keys))) else None


def _is_counted(lines: list[Line], position: int) -> bool:
    """Upwards from 1. Rows may have been filtered out."""
    texts = [as_text(line.cells[position]) for line in lines]
    if not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    numbers = list(map(int, texts))
    return numbers[0] <= 1 and numbers == sorted(set(numbers))
