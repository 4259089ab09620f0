"""How many rows a table's header has."""

from collections import Counter
from typing import NamedTuple

from webscraper_node.extract.rows.tables.roles.evidence import (
    ROWS_COMPARED,
    STRONG,
    TALLEST_HEADER,
    HeaderEvidence,
    evidence_at,
)
from webscraper_node.extract.rows.tables.roles.wording import (
    is_figure,
    is_unit,
)
from webscraper_node.extract.rows.tables.table import Line, Row, as_text


class Header(NamedTuple):
    height: int
    is_unclear: bool = False  # its last row may as well be data
    is_next_doubtful: bool = False  # the row below it is taken for data, but may belong to it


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
    is_file = is_file or (line.section == "thead" and not line.is_set_off)  # not below an empty header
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
        is_tied = above.has_spans or above.is_tied_to(line)
        is_last = bool(rest) and rest[0].mark != "th" and evidence.verdict == "header"
        return None if is_last or (is_tied and (line.mark == "th" or evidence.verdict != "data")) else end
    if height >= TALLEST_HEADER or not rest or line.is_set_off:
        return end
    if line.section == "thead" and any(each.section != "thead" for each in rest[:TALLEST_HEADER]):
        # A `thead` that is never closed takes in the data.
        is_like_names = above.mark != "th" or evidence.for_header or len(line.filled) < len(above.filled)
        return None if is_like_names and evidence.verdict != "data" else end
    if evidence.verdict == "data" or not (is_file or above.has_spans):
        return end
    return _unmarked_end(lines[:height], line, [each.cells for each in rest[:ROWS_COMPARED]], evidence)


def _unmarked_end(header: list[Line], line: Line, rest: list[Row], evidence: HeaderEvidence) -> Header | None:
    """A further row belongs to the header if it tells apart columns that the header so far does not."""
    height, cells = len(header), line.cells
    full = [at for at in range(len(cells)) if 2 * sum(row[at] is not None for row in rest) > len(rest)]
    labels = {at: tuple(each.cells[at] for each in header) for at in full}
    counts = Counter(labels.values())
    vague = {at for at in full if counts[labels[at]] > 1 or not any(labels[at])}
    told = [at for at in vague if cells[at] is not None]
    has_value = any(is_figure(cells[at]) and evidence.votes[at] <= 0 for at in full if at not in vague)
    if evidence.verdict != "header" or has_value:
        is_unclear = len(told) > 1 and evidence.verdict == "unclear"
        return Header(height + is_unclear, is_unclear)
    if told and len({(labels[at], cells[at]) for at in vague}) == len(vague):
        named = {at for at in told if evidence.votes[at] > 0}
        # A heading that has no second row leaves its cell empty, or repeats it where cells are merged.
        is_hanging = any(cells[at] in (None, labels[at][-1]) for at in full[:1] if at not in vague)
        if len(named) > 1 or named.intersection(evidence.typed) or is_hanging:
            return None
        if len(told) > 1 and not (evidence.for_data or evidence.typed) and header[-1].length >= len(cells):
            return Header(height + 1, True)
    if line.filled == full[:1] and height > 1 and evidence.for_header:  # where pandas names its index
        return None
    return _end_below_full_names(height, cells, full, evidence)


def _end_below_full_names(
    height: int, cells: Row, full: list[int], evidence: HeaderEvidence
) -> Header | None:
    """Words above every column of figures may go on with the names, or say "POA" and "sold out"."""
    words = [as_text(cells[at]) for at in evidence.labelled]
    if len(words) < 2 or evidence.labelled != evidence.typed or all(map(is_unit, words)):
        return Header(height)
    differ = len(set(words)) > 1
    has_value = any(cells[at] is not None and evidence.votes[at] <= 0 for at in full)
    if evidence.known_names > 1 or (not has_value and (differ or evidence.known_names)):
        return None
    return Header(height, is_next_doubtful=differ)
