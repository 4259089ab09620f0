"""The simple selectors that match an element, each with a cost: the lower, the likelier it is to last."""

import re
from functools import lru_cache
from typing import NamedTuple

from webscraper_node.detect.page import HEADINGS, Part

_IDENTIFIER = re.compile(r"-?[^\W\d][\w-]*")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_TELLING_TAGS = HEADINGS | {"article", "main", "img", "time", "del", "ins", "s", "address", "figcaption"}
_NAMING_ATTRIBUTES = re.compile(
    r"itemprop|data-(?:test|testid|test-id|qa|cy|hook|component|component-type|automation-id|auto-id|label)"
)
_DATA = re.compile(r"data-[a-z-]+")
_ROLE = re.compile(r"(?:[a-z]+[-_])*(?:price|title|name|rating|date|brand|card)(?:[-_][a-z]+)*")
_ITEM_ATTRIBUTES = re.compile(r"itemscope|data-[a-z-]*(?:id|sku|price|product|item|title|name)")
# Bundlers write `Card_title__a1B2c` or `title--3xYz9`, and change the end with each build.
_MODULE_CLASS = re.compile(
    r"([A-Za-z][A-Za-z-]+_[A-Za-z][A-Za-z-]+__)(?![a-z]{5}$)[\w-]{5}"
    r"|([A-Za-z][A-Za-z_-]{3,}?[_-])(?![a-z]+\d+$)(?=[^_-]*(?:\d[A-Za-z]|[A-Z]\d|[A-Z]{2}))[A-Za-z\d]{5,12}(?:-\d+)?"
)
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|astro|emotion|framer|ng|tw)-|^_|\d{3}|\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]"
    r"|^(?=.*[a-z])(?=(?:.*[A-Z]){2})(?!(?:[A-Z]?[a-z]{3,})+$)[A-Za-z]{5,8}$|^[^aeiouyAEIOUY_-]{5,}$"
    r"|^\w\w?[-_]\w\w?$|^\w\w?$"
)
_STYLING = re.compile(
    r"\d|^-?(?:u-)?(?:col|cols|text|bg|flex|font|d|[mp][trblxyse]?|[wh]|min|max|gap|items|justify|align|self"
    r"|border|rounded|shadow|overflow|object|leading|tracking|line-clamp|position|float|pull|cursor|aspect"
    r"|transition|whitespace|break|color|small|medium|large|xs|sm|md|lg|xl|aos|animate|inline|no)(?:-|$)"
    r"|^(?:relative|absolute|block|hidden|grid|row|column|group|clearfix|container|wrapper|inner|truncate|bold"
    r"|uppercase|capitalize|underline|left|right|center|top|bottom|notranslate)$"
)
_STATE = re.compile(
    r"^(?:is|has|no|not|status|category|tag|product_cat|product_tag|format)-"
    r"|(?:^|[-_])(?:active|selected|current|odd|even|first|last|lazy\w*|loaded|loading|instock|taxable|visible"
    r"|purchasable|featured|hover|simple|variable)$",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"product|item|card|post|result|title|name|price|date|rating|entry|tile", re.IGNORECASE)
POSITION_COST = 4.0
GENERATED_COST = 6.0
_MAX_STEPS = 8


class Step(NamedTuple):
    cost: float
    css: str

    def then(self, joint: str, other: "Step") -> "Step":
        return Step(self.cost + other.cost, f"{self.css}{joint}{other.css}")


def tag_step(part: Part) -> Step:
    if not _PLAIN_TAG.fullmatch(part.tag):
        return Step(3, "*")
    if part.tag in _TELLING_TAGS or "-" in part.tag:
        return Step(1.3, part.tag)
    return Step(2.6 if part.tag in ("div", "span") else 1.8, part.tag)


def steps_of(part: Part, with_id: bool = False) -> list[Step]:
    """The cheapest first. The tag is always among them."""
    steps = [step for name in part.classes for step in class_steps(name)]
    for name in part.element.attrs:
        names_it = _NAMING_ATTRIBUTES.fullmatch(name) or (
            _DATA.fullmatch(name) and _ROLE.fullmatch(part.attr(name))
        )
        if names_it and re.fullmatch(r"[^\W\d][\w :.-]{0,50}", part.attr(name)):
            value = part.attr(name)
            cost = POSITION_COST if re.search(r"\d", value) else 1.25
            steps.append(Step(cost, f"[{name}={value if _IDENTIFIER.fullmatch(value) else quoted(value)}]"))
        elif _ITEM_ATTRIBUTES.fullmatch(name):
            steps.append(Step(1.7, f"[{name}]"))
    if with_id and _IDENTIFIER.fullmatch(name := part.attr("id")):
        steps.append(Step(GENERATED_COST + 1 if _GENERATED.search(name) else _cost_of(name), f"#{name}"))
    return sorted([*sorted(set(steps))[:_MAX_STEPS], tag_step(part)])


def position_step(part: Part) -> Step:
    tag = tag_step(part).css
    before = sum(getattr(node, "tag", None) == part.tag for node in part.element.previous_siblings)
    return Step(POSITION_COST + 1, f"{tag}:nth-of-type({before + 1})")


@lru_cache(8192)
def class_steps(name: str) -> tuple[Step, ...]:
    if not _IDENTIFIER.fullmatch(name):
        return ()
    if stem := _stem_of(name):
        return Step(_cost_of(stem) + 0.7, f"[class*={stem}]"), Step(GENERATED_COST, f".{name}")
    return (Step(GENERATED_COST if _GENERATED.search(name) else _cost_of(name), f".{name}"),)


@lru_cache(8192)
def meaningful_name(name: str) -> str | None:
    """The part of a class name that says what the element is, if it has one."""
    name = _stem_of(name) or name
    is_noise = _GENERATED.search(name) or _STYLING.search(name) or _STATE.search(name)
    return name.strip("_-") if _IDENTIFIER.fullmatch(name) and not is_noise else None


def quoted(text: str) -> str:
    """For CSS or XPath. The text has no backslash, and not both kinds of quote."""
    return f"'{text}'" if '"' in text else f'"{text}"'


def _stem_of(name: str) -> str | None:
    stem = module[1] or module[2] if (module := _MODULE_CLASS.fullmatch(name)) else None
    return stem if stem and not _GENERATED.search(stem) and not _STYLING.search(stem) else None


def _cost_of(name: str) -> float:
    cost = 3.5 if _STATE.search(name) else 3 if _STYLING.search(name) else 1 if _SUBJECT.search(name) else 1.2
    return cost + len(name) / 200 + 0.3 * ("--" in name.strip("-") or name.startswith("js-"))
