"""Sets of elements that are built alike, any of which may be a list's rows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.table_rows import Tables

_NEVER_ROWS = frozenset(("body", "td", "th", "br", "img", "svg", "option", "thead", "b", "i", "em", "strong"))
_Item = TypeVar("_Item")
_SAMPLE = 24
_ALIKE = 0.4
_MAX_CLASSES = 6


def repeated_groups(page: Page) -> list[list[Part]]:
    """Siblings, and cousins in containers of one kind. Each group is in page order, and none of it is nested."""
    groups: dict[Hashable, list[Part]] = defaultdict(list)
    paths: dict[Part | None, int] = {}
    path_numbers: dict[Hashable, int] = {}
    tables = Tables(page)
    for part in page.shown:
        step = paths.get(part.parent), part.tag, tables.kind(part)
        path = paths[part] = path_numbers.setdefault(step, len(path_numbers))
        if part.tag in _NEVER_ROWS or not part.parent or not (part.letters or (part.images and part.links)):
            continue
        if tables.is_list(part) or (part.tag == "tbody" and part.letters > 0.8 * part.parent.letters):
            continue  # its own rows are the records
        groups[part.parent, part.tag].append(part)
        groups[path, part.parent.classes[:1], part.classes[:1]].append(part)
        for name in dict.fromkeys(part.classes[:_MAX_CLASSES]):
            groups[part.parent, part.tag, name].append(part)
            groups[path, name].append(part)
    distinct = dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1)
    alike = dict.fromkeys(tuple(rows) for group in distinct for rows in _alike_among(group))
    return [list(rows) for rows in alike]


def likeness(shape: int, other: int) -> float:
    return (shape & other).bit_count() / either.bit_count() if (either := shape | other) else 1.0


def typical_shape(parts: Sequence[Part]) -> int:
    shapes = Counter(part.shape for part in spread(parts, _SAMPLE))
    return max(shapes, key=lambda one: sum(likeness(one, other) * n for other, n in shapes.items()))


def spread(parts: Sequence[_Item], count: int) -> list[_Item]:
    """At most so many, from all over."""
    return list(parts[:: -(-len(parts) // count) or 1])


def _alike_among(group: tuple[Part, ...]) -> Iterator[list[Part]]:
    """Those like the typical one, and then the same for the rest, since the largest kind may be the lesser."""
    rest = list(group)
    for _ in range(2):
        if len(rest) < 2:
            return
        shape = typical_shape(rest)
        usual = Counter(part.own_bit for part in rest).most_common(1)[0][0] & ~shape
        # A box of such rows looks much like one of them.
        fits = [
            likeness(p.shape, shape) >= _ALIKE and (p.own_bit == usual or not p.shape & usual) for p in rest
        ]
        if sum(fits) > 1:
            yield [part for part, fit in zip(rest, fits, strict=True) if fit]
        rest = [part for part, fit in zip(rest, fits, strict=True) if not fit]
