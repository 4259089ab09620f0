"""How many of a table's first rows stand above its header."""

from collections import Counter
from itertools import pairwise, takewhile

from webscraper_node.extract.rows.tables.roles.evidence import (
    TALLEST_HEADER,
    evidence_at,
)
from webscraper_node.extract.rows.tables.roles.row_names import is_counted
from webscraper_node.extract.rows.tables.roles.wording import (
    is_column_name,
    is_figure,
    is_remark,
    is_sentence,
    may_be_remark,
)
from webscraper_node.extract.rows.tables.table import Line, as_text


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
    rows = takewhile(lambda line: not _has_figures(line), lines[: 2 * TALLEST_HEADER])
    *above, names = list(rows) or lines[:1]
    if not above or len(above) + 1 == len(lines) or not _has_distinct_names(names, width):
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
        elif line.mark or line.section == "thead" or at > TALLEST_HEADER:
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
    gap = next((at for at in range(start + 1, len(lines) - 1)[:TALLEST_HEADER] if lines[at].is_set_off), None)
    if gap is None:
        return start
    first, below = lines[start].text, lines[gap].text
    between = [line for line in lines[start + 1 : gap] if line.text]
    if between and all(map(_is_comment, between)):
        return gap
    is_title = " " in first and not is_column_name(first) and (not between or is_column_name(below))
    return gap if is_title and evidence_at(lines, gap).for_header > 0 else start


def _preamble_height(lines: list[Line]) -> int:
    """Details of an export, whatever their shape, end at an empty row or at a header that is wider."""
    for at, line in enumerate(lines[1:-1], 1):
        is_wider = at > 1 and all(each.filled[-1] < line.filled[-1] for each in lines[:at])
        if len(line.filled) < 2 or not (line.is_set_off or (is_wider and _has_figures(lines[at - 1]))):
            continue
        as_wide = [
            each for each in lines[:at] if len(each.filled) >= len(line.filled) and not _is_prose(each)
        ]
        if len(as_wide) > 2 or (as_wide and evidence_at(as_wide, 0).known_names):
            break  # that is a table already
        evidence = evidence_at(lines, at)
        labels_values = bool(evidence.labelled) and evidence.verdict == "header"
        if evidence.is_plainly_header and (labels_values or not as_wide):
            return at
        if labels_values and line.is_set_off and at > 2 * len(as_wide) > 0:
            return at
    return 0


def _is_title(lines: list[Line], at: int, width: int, last: int) -> bool:
    """`width` is how many cells the table's rows fill, and `last` the position of the last."""
    line, below = lines[at], lines[at + 1]
    count = len(line.filled)
    if count >= width and not (_is_prose(line) or may_be_remark(line.text)):
        return False
    own, next_ = evidence_at(lines, at), evidence_at(lines, at + 1)
    if line.first.endswith(":") and count <= 2:  # as in "Exported:, 2026-01-02"
        return count < width or below.is_set_off or _is_prose(below) or next_.is_plainly_header
    if count >= width:  # commas have cut a sentence into cells, or the header has long names
        if next_.is_plainly_header or (_is_comment(line) and next_.for_header > next_.for_data):
            return True
        return _is_comment(line) and _is_comment(below)
    names_second_column = width == 2 and line.filled == [last]  # beside one of row labels
    if _is_comment(line) or (count == 1 and below.is_set_off and not names_second_column):
        return True
    if count == 1 and line.filled[0] <= min(each.filled[0] for each in lines[at + 1 :]):
        may_be_row = own.for_data or own.known_names or is_counted(lines[at + 1 :], below.filled[0])
        return not (may_be_row and next_.verdict == "data" and " " not in line.text)
    if next_.verdict != "header":
        return count == 1 and _is_prose(line)
    if len(below.filled) == 1:
        return below.is_set_off or 2 * count <= width
    stands_alone = _has_distinct_names(below, width)
    if below.is_set_off or (_is_prose(line) and not own.known_names):
        return stands_alone or next_.for_header > 0
    # Where groups of columns end is a guess, so their names are left out if the names below can stand alone.
    is_sparse = 2 * count <= width and not (line.is_tied_to(below) or names_second_column)
    return is_sparse and stands_alone and (next_.for_header > 0 or own.known_names < count)


def _has_distinct_names(line: Line, width: int) -> bool:
    return len(set(line.cells) - {None}) >= width


def _has_figures(line: Line) -> bool:
    return any(map(is_figure, line.cells))


def _is_comment(line: Line) -> bool:
    return line.first.startswith(("# ", "//")) or bool(is_remark(line.text))


def _is_prose(line: Line) -> bool:
    is_labelled = ": " in line.first or line.first.endswith(":")
    return _is_comment(line) or is_labelled or (" " in line.first and is_sentence(line.text))
