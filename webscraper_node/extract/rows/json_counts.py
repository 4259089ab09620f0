"""What a JSON answer says, beside its rows, of the whole list."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# Keys as `plain_key` spells them.
TOTAL_KEYS = re.compile(
    r"(?:hydra)?total(?:count|results?|items?|elements|entries|records|rows|hits|size|products)?(?:count)?|nbhits"
    r"|numfound|found|odatacount|(?:filteredtable|total)rowscount|numbermatched|recordsfiltered|numresults"
)
COUNT_KEYS = re.compile(r"(?:results?|items?|records?|products?)?count|hits")  # may be this page's
TOTAL_HEADERS = ("x-total-count", "x-wp-total", "x-total", "total-count", "x-pagination-total-count", "total")

_MORE_KEYS = re.compile(r"has(?:more|next)(?:pages?|results|items)?|more")
_ABOUT_THE_LIST = re.compile(r"meta(?:data)?|pag(?:e|ing|ination)(?:info)?|info|total")
_ESTIMATES = {"relation": "gte", "totalwasestimated": True, "exhaustivenbhits": False, "numfoundexact": False}
_MAX_DEPTH = 4


class Stated(NamedTuple):
    rows: int | None = None
    place: str | None = None  # as `paging.total` would name it
    has_more: bool = False
    is_whole: bool = False  # it says that the list has no further rows


def plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key[:100]).lower()


def marks_an_estimate(key: str, value: Any) -> bool:
    return key in _ESTIMATES and type(value) is type(_ESTIMATES[key]) and value == _ESTIMATES[key]


def stated_in(document: Any, headers: Mapping[str, str], rows: int) -> Stated:
    """Nothing unless the answer has a list of that many `rows`, as the node may take only some of them."""
    if (holders := _holders(document, rows, "", 0)) is None:
        return Stated()
    facts = [fact for path, holder in holders for fact in _facts(holder, path, 0)]
    flag = next((value for _, key, value in facts if _MORE_KEYS.fullmatch(key)), None)
    has_more = flag is True
    places = [
        (path, value)
        for keys in (TOTAL_KEYS, COUNT_KEYS)
        for path, key, value in facts
        if keys.fullmatch(key) or (keys is TOTAL_KEYS and path.endswith("total.value"))
    ]
    places.sort(key=lambda place: "filtered" not in place[0].lower())
    places += [(f"header:{name}", headers[name]) for name in TOTAL_HEADERS if name in headers]
    for place, value in () if any(marks_an_estimate(*fact[1:]) for fact in facts) else places:
        if re.fullmatch(r"[0-9]{1,18}", str(value)) and int(value) > rows:
            return Stated(int(value), place, has_more)
    totals = [value for _, key, value in facts if TOTAL_KEYS.fullmatch(key)]
    totals += [headers[name] for name in TOTAL_HEADERS if name in headers]
    return Stated(has_more=has_more, is_whole=flag is False or str(rows) in map(str, totals))


def _holders(value: Any, rows: int, path: str, depth: int) -> list[tuple[str, dict[str, Any]]] | None:
    """The objects around the list, the nearest first."""
    if isinstance(value, list):
        return [] if len(value) == rows else None
    for name, item in value.items() if isinstance(value, dict) and depth < _MAX_DEPTH else ():
        if (inner := _holders(item, rows, f"{path}{name}.", depth + 1)) is not None:
            return [*inner, (path, value)]
    return None


def _facts(holder: dict[str, Any], path: str, depth: int) -> Iterator[tuple[str, str, Any]]:
    for name, value in holder.items():
        if not isinstance(value, dict | list):
            yield path + name, plain_key(name), value
        elif isinstance(value, dict) and depth < _MAX_DEPTH and _ABOUT_THE_LIST.fullmatch(plain_key(name)):
            yield from _facts(value, f"{path}{name}.", depth + 1)
