"""The places in a row that hold text or a picture, matched up from row to row, and what to call them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from webscraper_node.detect.labels import Label, label_of
from webscraper_node.detect.page import HEADINGS, Part
from webscraper_node.detect.steps import meaningful_name
from webscraper_node.extract.html.class_words import has_class_words

_CONTROLS = frozenset(("button", "label", "svg", "option", "input", "nav"))
_EMPTY_WORD = re.compile(
    r"products?|items?|card|post|entry|result|tile|list(?:ing)?|field|views|block|elementor|wrap(?:per)?|inner"
    r"|container|content|te?xt|value|link|info|details|body|component|module|woocommerce|loop|grid|style[ds]?"
    r"|typography|root|element|widget|gr[ae]y|(?:semi)?bold|size|base|mini|small|medium|font|nowrap|undefined"
    r"|icon|primary|secondary|tertiary|muted|mid|with|display|textual|group|column|row|inline|underline|..?"
)
_BUTTON_CLASS = re.compile(r"\b(?:btn|button)$")
_TITLE_CLASS = re.compile(r"\b(?:title|headline)\b")
_PROSE = frozenset(("p", "ul", "ol", "br", "h2", "h3", "h4", "blockquote", "figure"))
_BY_TAG = {"img": "image", "time": "date", "address": "address", "h1": "name"}
_LONGEST_NAME = 40


@dataclass(eq=False)
class Slot:
    label: Label | None = None
    parts: dict[Part, Part] = field(default_factory=dict)  # by row
    rank: int = 1  # among those of one place, as with a row's tags
    repeats: dict[Part, list[Part]] = field(
        default_factory=dict
    )  # the others of its place, if it is the first

    @cached_property
    def first(self) -> Part:
        return next(iter(self.parts.values()))

    @cached_property
    def name(self) -> str:
        return column_name(self.first, next(iter(self.parts)), self.label)


def slots_of(rows: Sequence[Part], is_wanted: Callable[[Part], bool] = bool) -> list[Slot]:
    """In the order in which they first appear."""
    units = {
        row: [
            (part, label_of(part, row) if part.letters else None) for part in _units(row) if is_wanted(part)
        ]
        for row in rows
    }
    seen = Counter(words for each in units.values() for words in {label.words for _, label in each if label})
    slots: dict[tuple[Hashable, int], Slot] = defaultdict(Slot)
    for row, found in units.items():
        counts: Counter[Hashable] = Counter()
        for part, label in found:
            if (
                label
                and seen[label.words] <= max(1, len(rows) / 3)
                and not _stands_alone(part, label, len(rows), seen)
            ):
                label = None
            key = label.words if label else place_of(part, row)
            counts[key] += 1
            slot = slots[key, counts[key]]
            slot.parts[row], slot.label, slot.rank = part, label, counts[key]
            if counts[key] > 1:
                slots[key, 1].repeats.setdefault(row, []).append(part)
    return list(slots.values())


def _stands_alone(part: Part, label: Label, rows: int, seen: Counter[str]) -> bool:
    """A rare "Weight:" is a label, but the start of a title such as "Review: a kettle" is not."""
    is_title = (
        part.tag in HEADINGS or part.link_letters or (part.parent and part.parent.tag in {"a", *HEADINGS})
    )
    return label.is_marked and (label.regex is None or (not is_title and (rows < 6 or seen[label.words] > 1)))


def place_of(part: Part, row: Part) -> Hashable:
    """Equal for the elements that have the same job in different rows."""
    if (cell := _cell_of(part, row)) and cell.parent:
        return cell.parent.children.index(cell), *(each.tag for each in part.lineage(cell))
    return tuple((each.tag, _own_name(each) or each.classes[:1]) for each in islice(part.lineage(row), 2))


def _units(row: Part) -> list[Part]:
    units, control = [], None
    for part in row.inside():
        if control and control.holds(part):
            continue
        is_control = part.tag in _CONTROLS or has_class_words(part.element, _BUTTON_CLASS)
        if is_control and part is not row and not (part.headings or part.images or part.signs):
            control = part
        elif _is_split_title(part, row):
            units.append(control := part)
        elif part.own_text or part.tag == "img" or (part.letters and _is_one_value(part, row)):
            units.append(part)
    return units


def _is_split_title(part: Part, row: Part) -> bool:
    """For an effect, a theme may put each word of a title into an element of its own."""
    words = part.children
    if len(words) < 2 or part is row or any(each.tag != "span" or each.children for each in words):
        return False
    if len({tuple(each.classes) for each in words}) > 1 or any(len(each.text.split()) != 1 for each in words):
        return False
    return any(has_class_words(each.element, _TITLE_CLASS) for each in islice(part.lineage(row), 2))


def _is_one_value(part: Part, row: Part) -> bool:
    is_prose = len(part.children) > 1 and part.children[0].tag == "p" and part.tag != "body"
    if is_prose and row is row.page.root and all(child.tag in _PROSE for child in part.children):
        return True
    is_cell = part.tag == "td" and (part.parent is row or row is row.page.root) and part.letters < 500
    return part.tag in HEADINGS or part.tag in ("dd", "time") or is_cell


def _cell_of(part: Part, row: Part) -> Part | None:
    return next((p for p in part.lineage(row) if p.parent is row), None) if row.tag == "tr" else None


def _own_name(part: Part) -> str | None:
    stated = part.attr("itemprop") or part.attr("data-testid") or part.attr("data-test")
    return next(filter(None, map(meaningful_name, (stated, *part.classes))), None)


def column_name(part: Part, row: Part, label: Label | None = None) -> str:
    """From its label, the heading of its table column, or a class."""
    if name := _snake_case((label.words if label else _column_heading(part, row)).lower()):
        return name
    for each in islice(part.lineage(row.parent), 3):
        if each is not part and (each is row or each.letters > 2 * part.letters + 10):
            break
        stated = [each.attr(name) for name in ("itemprop", "data-testid", "data-test", "id")]
        for name in filter(None, map(meaningful_name, (stated[0], *each.classes, *stated[1:]))):
            words = _snake_case(name.rpartition("__")[2].partition("--")[0]).split("_")
            if telling := [word for word in words if not _EMPTY_WORD.fullmatch(word)]:
                return "_".join(telling[-2:])
    if part.tag in _BY_TAG:
        return _BY_TAG[part.tag]
    return "title" if part.tag in HEADINGS else "description" if part.letters > 80 else "text"


def free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def _column_heading(part: Part, row: Part) -> str:
    cell = _cell_of(part, row)
    table = row.element.closest("table")
    header = table.select_one("tr") if cell and table is not None else None
    if not cell or header is None or header == row.element or header.select_one("th") is None:
        return ""
    headings = row.page.part(header).children
    return headings[row.children.index(cell)].text if len(headings) == len(row.children) else ""


def _snake_case(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    return re.sub(r"[\W_]+", "_", spaced).lower()[:_LONGEST_NAME].strip("_")
