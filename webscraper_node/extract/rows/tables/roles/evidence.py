"""Whether a row names the columns that it stands in, or is one more row of their values."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from webscraper_node.extract.rows.tables.roles.wording import (
    FIGURES,
    Kind,
    is_column_name,
    is_figure,
    kind_of,
    number_in,
)
from webscraper_node.extract.rows.tables.table import Line, Row, as_text

ROWS_COMPARED = 20
TALLEST_HEADER = 4
WEAK, STRONG = 1, 2

Verdict = Literal["header", "data", "unclear"]


class HeaderEvidence(NamedTuple):
    """A vote for each column: above zero if the cell is like a name, below zero if it is like a value."""

    votes: list[int]
    typed: list[int]  # the columns whose values are not plain words
    labelled: list[int]  # those of them where the row has a word
    known_names: int  # cells such as "Price"
    key: int  # the first column that the row fills

    @property
    def for_header(self) -> int:
        return sum(vote for vote in self.votes if vote > 0)

    @property
    def for_data(self) -> int:
        return -sum(vote for vote in self.votes if vote < 0)

    @property
    def verdict(self) -> Verdict:
        """A row that nothing speaks against is a header, since most files have one."""
        if self.for_header >= 2 * self.for_data:
            return "header"
        is_keyed = self.key in self.labelled  # as in `wavelength,400,410,425`
        return "data" if self.for_data >= max(STRONG, 3 * self.for_header) and not is_keyed else "unclear"

    @property
    def is_plainly_header(self) -> bool:
        """More than one stray word, such as POA among prices, could explain."""
        return (
            self.verdict == "header"
            and self.for_header > STRONG
            and len(self.labelled) + self.known_names > 1
        )


def weigh(row: Row, others: Sequence[Row]) -> HeaderEvidence:
    others = [other for other in others[:ROWS_COMPARED] if other != row]
    votes, typed, labelled, known_names = [], [], [], 0
    for at, cell in enumerate(row):
        values = [other[at] for other in others if kind_of(other[at])]
        kinds = [kind for value in values if (kind := kind_of(value))]
        is_typed = 2 * kinds.count("word") < len(kinds)
        vote = _vote(cell, values, kinds, is_typed)
        if vote >= 0 and type(cell) is str and is_column_name(cell):
            vote += WEAK
            known_names += 1
        if is_typed:
            typed.append(at)
            if vote > 0 and kind_of(cell) not in FIGURES:
                labelled.append(at)
        votes.append(vote)
    if (series := _series(row)) and 2 * sum(_series(other) == series for other in others) < max(
        len(others), 1
    ):
        # The steps of a scale head columns too. Unless they are years or count from zero, they may be chance.
        is_telling = kind_of(row[series[0]]) == "year" or as_text(row[series[0]]) == "0"
        votes = [0 if at in series else vote for at, vote in enumerate(votes)]
        votes += [WEAK] if is_telling else [WEAK, -WEAK]
    key = next((at for at, cell in enumerate(row) if cell is not None), 0)
    return HeaderEvidence(votes, typed, labelled, known_names, key)


def evidence_at(lines: list[Line], at: int, skips_names: bool = True) -> HeaderEvidence:
    """Further header rows, and lines with a single cell, would blur what the columns hold."""
    below = lines[at + 1 : at + 1 + ROWS_COMPARED + TALLEST_HEADER]
    rows = [line.cells for line in below if len(line.filled) > 1] or [line.cells for line in below]
    with_figures = (index for index, row in enumerate(rows[:TALLEST_HEADER]) if any(map(is_figure, row)))
    return weigh(lines[at].cells, rows[next(with_figures, 0) if skips_names else 0 :])


def _vote(cell: Any, values: list[Any], kinds: list[Kind], is_typed: bool) -> int:
    kind = kind_of(cell)
    if kind is None:
        return 0
    if kind == "word":
        if cell in values:
            return -WEAK
        if is_typed:
            return STRONG if 10 * kinds.count("word") <= len(kinds) else WEAK
        return _vote_on_spelling(cell, list(map(as_text, values)))
    if not kinds:
        return -STRONG if kind in ("number", "address") else -WEAK if kind == "date" else 0
    if kind in kinds or (kind == "number" and "year" in kinds):
        is_rounder = kind == "number" and as_text(cell).isdigit() and all("." in as_text(v) for v in values)
        return -WEAK if is_rounder or kind == "flag" or not is_typed else -STRONG
    if not is_typed:
        return 0
    if kind == "number":  # as 900 is among 1.2K and 3M
        return -WEAK
    return WEAK if kind in FIGURES else STRONG


def _vote_on_spelling(word: str, values: list[str]) -> int:
    if values and all(map(_is_abbreviation, values)):
        return (
            WEAK
            if not word.isupper()
            else -WEAK
            if _is_abbreviation(word) and not is_column_name(word)
            else 0
        )
    return WEAK if values and word.islower() and all(value[0].isupper() for value in values) else 0


def _is_abbreviation(text: str) -> bool:
    return 2 <= len(text) <= 5 and text.isupper() and text.isalpha()


def _series(row: Row) -> list[int]:
    """The positions of the row's numbers, if they go in equal steps or there are many in order."""
    places = [at for at, cell in enumerate(row) if kind_of(cell) in ("number", "year")]
    with suppress(ValueError, TypeError, OverflowError):
        steps = [after - before for before, after in pairwise(number_in(row[at]) for at in places)]
        is_ordered = bool(steps) and (min(steps) > 0 or max(steps) < 0)
        are_years = all(kind_of(row[at]) == "year" for at in places) and steps in ([1], [-1])
        if is_ordered and (len(steps) > 4 or (len(set(steps)) == 1 and (len(steps) > 1 or are_years))):
            return places
    return []
