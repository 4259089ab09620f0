"""The lists in a JSON document that may be its rows, each as a JMESPath."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from webscraper_node.extract.rows.json_counts import plain_key
from webscraper_node.extract.rows.json_path import search

# Keys are compared as `plain_key` spells them.
_USUAL_NAME = re.compile(
    r"(?:hydra)?(?:results?|data|items|hits|records|rows|value|docs|documents|edges|nodes|entries|features|members?"
    r"|content|list|objects|elements|products|posts|embedded|itemlistelement)"
)
ASIDE = re.compile(
    r"\w*(?:facet|filter(?!ed)|breadcrumb|menu|navigation|aggregation|refinement|suggest|translation|locale)\w*"
    r"|included|includes|links|errors|warnings|columns|fields|meta|metadata|shards|sort(?!ed)\w*|categories|nav|footer|header"
    r"|languages|currencies|related\w*|recommend\w*|ads|banners|i18n|config|settings"
)
_ENVELOPE = re.compile(r"\w*(?:total|cursor|hasmore|paging|pagination|pageinfo)\w*|next\w*|count|page|offset")
_IDENTITY = ("id", "uuid", "sku", "name", "title")
_WRAPPERS = ("node", "_source", "item", "data", "document")
_TYPE_KEYS = ("@type", "__typename")
_ABOUT_THE_SITE = ("BreadcrumbList", "FAQPage", "Organization", "NewsMediaOrganization", "WebSite")
_BARE_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SAMPLE = 20
_MAX_DEPTH = 14
_MAX_PARTS = 12  # in a longer list, no single item is the holder of the rows


class Rows(NamedTuple):
    path: str | None  # None for the whole document
    items: list[Any]
    list_path: str  # of the list itself, before its items are unwrapped; empty for the document
    weight: float  # how much its place and its name speak for it

    @property
    def score(self) -> float:
        width = sum(len(item) if isinstance(item, dict) else 0 for item in self.items[:_SAMPLE])
        columns = min(width / max(len(self.items[:_SAMPLE]), 1), 12)
        return self.weight * (1 + math.log2(1 + len(self.items))) * (1 + math.log2(1 + columns))


def path_to(holder: str, key: str) -> str:
    return f"{holder}.{_quoted(key)}" if holder else _quoted(key)


def is_writable(text: str) -> bool:
    """In a setting, `${NAME}` would be filled from the user's environment."""
    return "${" not in text


def find_rows(document: Any) -> list[Rows]:
    """Best first."""
    found = [rows for rows in _lists_in(document, "", 1, 0) if is_writable(rows.path or "")]
    return sorted(found, key=lambda rows: -rows.score)


def is_one_record(value: Any) -> bool:
    """Whether its lists are only its details, like a product's variants."""
    keys = [plain_key(key) for key in value] if isinstance(value, dict) else []
    plain_values = sum(not isinstance(item, dict | list) for item in value.values()) if keys else 0
    return (
        plain_values >= 3
        and any(key in _IDENTITY for key in keys)
        and not any(map(_ENVELOPE.fullmatch, keys))
    )


def _quoted(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def _lists_in(value: Any, path: str, weight: float, depth: int, is_named: bool = True) -> Iterator[Rows]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        yield from _in_list(value, path, weight, depth, is_named)
    elif isinstance(value, dict):
        if _is_no_list(value):
            return
        keyed = list(_keyed_rows(value, path, weight))
        yield from keyed
        if keyed and len(value) > _MAX_PARTS and keyed[0].path == f"{path}.*".lstrip("."):
            return
        for key, item in value.items():
            if key and isinstance(item, dict | list):
                name = plain_key(key)
                is_usual = bool(_USUAL_NAME.fullmatch(name))
                share = (
                    0.25
                    if ASIDE.fullmatch(name)
                    else 1
                    if is_usual
                    else 0.6
                    if isinstance(item, list)
                    else 0.9
                )
                yield from _table_rows(value, item, path_to(path, key), weight * share)
                yield from _lists_in(item, path_to(path, key), weight * share, depth + 1, is_usual)


def _in_list(items: list[Any], path: str, weight: float, depth: int, is_named: bool) -> Iterator[Rows]:
    records = [item for item in items if isinstance(item, dict)]
    if not records or len(records) < 0.8 * len(items):
        if is_named:
            yield Rows(path or None, items, path, weight * (0.4 if items else 4))
        return
    if _is_envelope(records[0]) and len(records) <= _MAX_PARTS:  # the answers to a batch of queries
        inner_weight, weight = weight, weight * 0.3
    else:
        inner_weight = weight * 0.4
    if _are_alike(records):
        if unwrapped := _unwrapped(records[:_SAMPLE]):
            yield Rows(f"{path}[].{unwrapped}", search(f"[].{unwrapped}", items), path, weight)
            weight *= 0.5
        yield Rows(path or None, items, path, weight)
    elif "@type" not in records[0]:  # a graph of different things is no list
        yield Rows(path or None, items, path, weight * 0.5)
    if len(items) <= _MAX_PARTS:
        for index, item in enumerate(items):
            yield from _lists_in(item, path + _step_to(index, items), inner_weight, depth + 1, False)
    if not any(map(_is_no_list, records)):  # rows that come in groups
        keys = Counter(key for record in records for key, inner in record.items() if _holds_records(inner))
        for key, count in keys.most_common(_MAX_PARTS):
            if key and count > 1:
                joined = f"[].{_quoted(key)}[]"
                yield Rows(path + joined, search(joined, items), path + joined, weight * 0.3)


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _is_no_list(thing: dict[str, Any]) -> bool:
    return isinstance(kind := thing.get("@type"), str) and kind in _ABOUT_THE_SITE


def _is_envelope(record: dict[str, Any]) -> bool:
    has_rows = any(
        isinstance(item, list) and _USUAL_NAME.fullmatch(plain_key(key)) for key, item in record.items()
    )
    return record.keys() <= {"data", "extensions", "errors"} or (has_rows and "id" not in record)


def _step_to(index: int, items: list[Any]) -> str:
    """By its type if that tells it apart, since its position may change."""
    kinds = [item.get("@type") if isinstance(item, dict) else None for item in items]
    if isinstance(kind := kinds[index], str) and kind.isalnum() and kinds.count(kind) == 1:
        return f"""[?"@type"=='{kind}'] | [0]"""
    return f"[{index}]"


def _are_alike(records: list[dict[str, Any]]) -> bool:
    sample = records[:_SAMPLE]
    if 2 * len({str(record.get("@type")) for record in sample}) > len(sample) + 1:
        return False
    counts = Counter(key for record in sample for key in record)
    return 2 * sum(count for count in counts.values() if count > 0.6 * len(sample)) > counts.total()


def _unwrapped(records: list[dict[str, Any]]) -> str | None:
    """Where each item keeps its record, as GraphQL's edges and Elasticsearch's hits do."""
    for key in _WRAPPERS:
        if all(isinstance(record.get(key), dict) for record in records):
            if key == "_source":
                return "merge({id: _id}, _source)"
            if records[0].keys() <= {key, "cursor", "kind", "position", "url", "name", *_TYPE_KEYS}:
                return key
    return None


def _table_rows(holder: dict[str, Any], items: Any, path: str, weight: float) -> Iterator[Rows]:
    """Lists of values, whose names stand beside them."""
    if not (isinstance(items, list) and items and isinstance(items[0], list)):
        return
    for key in ("columns", "fields", "column_names", "headers"):
        if isinstance(columns := holder.get(key), list) and len(columns) == len(items[0]) > 0:
            names = [
                each.get("name") or each.get("id") if isinstance(each, dict) else each for each in columns
            ]
            if all(name and isinstance(name, str) for name in names) and len(set(names)) == len(names):
                row = ", ".join(f"{_quoted(str(name))}: [{index}]" for index, name in enumerate(names))
                yield Rows(f"{path}[*].{{{row}}}", search(f"[*].{{{row}}}", items), path, weight)


def _keyed_rows(holder: dict[str, Any], path: str, weight: float) -> Iterator[Rows]:
    """Records under their ids or dates, and those of one type in a GraphQL client's cache."""
    records = [item for item in holder.values() if isinstance(item, dict) and item]
    if len(records) < 3:
        return
    every = f"{path}.*".lstrip(".")
    kinds = Counter(kind for record in records if isinstance(kind := record.get("__typename"), str))
    if len(kinds) > 1 or (kinds and len(records) < len(holder)):
        for kind, count in kinds.most_common(_MAX_PARTS):
            if count >= 3 and kind.isidentifier():
                same = [record for record in records if record.get("__typename") == kind]
                typed = f"values({path or '@'})[?__typename=='{kind}']"
                yield Rows(typed, same, typed, weight * 0.6)
    elif len(records) == len(holder) and _are_alike(records):
        yield Rows(every, records, every, weight * 0.7)
