"""Finding published records again in a page whose markup has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.ranking import Ranking
from webscraper_node.detect.row_selectors import selector_for_rows
from webscraper_node.extract.html.images import source_of

Record = Mapping[str, Any]
Pairs = dict[Part, Record]  # by row

_MOST_SHARING = 12  # a value that more records share tells none of them apart
_LONGEST_KEY = 600


class _Keys:
    """Which records each element of a page shows a value of."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records: dict[str, set[int]] = defaultdict(set)
        for number, record in enumerate(records):
            for value in record.values():
                if value is not None and (key := " ".join(str(value).split())):
                    self._records[key].add(number)
        self._shown: dict[Part, list[str]] = {}

    def in_row(self, row: Part) -> set[str]:
        return {key for part in row.inside() for key in self.shown_by(part)}

    def pair(self, rows: Sequence[Part]) -> dict[Part, tuple[int, float]]:
        """One record to a row, the surest first, and in their order where nothing else decides."""
        votes: Counter[tuple[int, int]] = Counter()
        for at, row in enumerate(rows):
            for key in self.in_row(row):
                if len(sharing := self._records[key]) <= _MOST_SHARING:
                    for number in sharing:
                        votes[at, number] += min(len(key), 8) * 1000 // len(sharing)
        pairs, used = dict[Part, tuple[int, float]](), set()
        for (at, number), weight in sorted(votes.items(), key=lambda each: (-each[1], each[0])):
            if rows[at] not in pairs and number not in used:
                pairs[rows[at]] = number, weight
                used.add(number)
        # A new row may share a brand or a price with a record that is gone.
        usual = sorted(weight for _, weight in pairs.values())[len(pairs) * 3 // 4 :][:1]
        return {row: pairs[row] for row in rows if row in pairs and pairs[row][1] >= 0.3 * usual[0]}

    def shown_by(self, part: Part) -> list[str]:
        if part not in self._shown:
            self._shown[part] = [
                key for text in _values_of(part) if (key := " ".join(text.split())) in self._records
            ]
        return self._shown[part]


def pair_rows(rows: Sequence[Part], records: Sequence[Record]) -> Pairs:
    return {row: records[number] for row, (number, _) in _Keys(records).pair(rows).items()}


def rows_for_records(pages: Sequence[Page], old: str, records: Sequence[Record]) -> str:
    """The old selector if it still finds them, or if nothing does."""
    keys = _Keys(records)
    best: tuple[float, Page, Ranking, list[Part]] | None = None
    for page in pages:
        ranking = Ranking(page)
        around: set[Part | None] = set()
        for part in reversed(page.shown):
            if part in around or keys.shown_by(part):
                around.update((part, part.parent))
        groups = [
            (keys.pair(rows), rows) for _, rows in ranking.groups if sum(row in around for row in rows) > 1
        ]
        most = max((_weight(pairs) for pairs, _ in groups), default=0)
        fullest = [(len(pairs), rows) for pairs, rows in groups if _weight(pairs) >= 0.9 * most]
        if most and (best is None or most > best[0]):
            # A carousel or a second view may show the same records. Of equals, the first looks most like a list.
            _, rows = max(fullest, key=lambda each: (each[0], len(each[1]) < 1.5 * len(records) + 1))
            best = most, page, ranking, rows
    if best is None:
        return old
    _, page, ranking, rows = best
    completed = ranking.completed(rows)
    if len(keys.pair(completed)) > len(keys.pair(rows)) or {r.parent for r in completed} == {
        r.parent for r in rows
    }:
        rows = completed
    kept = page.rows(old)
    still_works = _weight(keys.pair(kept)) >= 0.97 * _weight(keys.pair(rows)) and len(kept) <= 1.1 * len(rows)
    return old if still_works else selector_for_rows(page, rows)


def _weight(pairs: dict[Part, tuple[int, float]]) -> float:
    return sum(weight for _, weight in pairs.values())


def _values_of(part: Part) -> Iterator[str]:
    if 0 < part.letters < _LONGEST_KEY:
        yield from (part.text, part.text.partition(":")[2])
    for name in part.element.attrs:
        if name == "href":
            yield part.page.resolver[part.attr(name)]
        elif name in ("alt", "title", "content", "datetime", "id") or name.startswith("data-"):
            yield part.attr(name)[:_LONGEST_KEY]
    if part.tag == "img" and (source := source_of(part.element)):
        yield part.page.resolver[source]
