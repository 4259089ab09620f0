"""Settings written as YAML. An existing text is spliced, so what did not change stays as it was typed."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from ruamel.yaml import MappingNode, ScalarNode, SequenceNode

from webscraper_node.config.base import Bare
from webscraper_node.config.files.yaml_file import compose, parse_yaml
from webscraper_node.errors import ConfigError

Splice = tuple[int, int, str]

_PLAIN = re.compile(r"(?:[\w/]|[.-]\w|\.+/)(?:[^#:]|:(?=\S)|(?<=\S)#)*(?<!\s)")
_LITERAL = re.compile(r"true|false|-?[\d.]+")
_KEEPS_BLANK_LINES = re.compile(r"[|>]\d?\+")
_LINE_WIDTH = 70


def rewritten(text: str, settings: dict[str, Any]) -> str:
    """`text`, changed to say `settings`. No comment is lost."""
    if (result := spliced(text, settings)) is not None:
        return result
    lines = _with_line_feeds(text)
    root = compose(lines, "")
    return _with_endings_of(
        text, _comments(lines, 0, len(lines), [root] if root else [], "") + _block(settings, "")
    )


def spliced(text: str, settings: dict[str, Any]) -> str | None:
    """None where only writing it anew would do: anchors and merge keys can defeat the splicing."""
    result = _with_line_feeds(text)
    root, old = compose(result, ""), parse_yaml(result, "").data
    if _is_block(root, MappingNode):
        splices = list(_mapping_splices(result, root, old, settings))
    else:
        splices = _flow_splices(result, root, old, settings) or []
    for start, end, new in reversed(splices):
        result = result[:start] + new + result[end:]
    return _with_endings_of(text, result) if _says(result, settings) else None


def on_one_line(value: Any, as_json: bool = False) -> str:
    inner = partial(on_one_line, as_json=as_json)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inner(key)}: {inner(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inner, value))}]"
    if as_json and not (isinstance(value, Bare) and _LITERAL.fullmatch(value)):
        return json.dumps(value)
    return _scalar(value, in_brackets=True)


def _with_line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"


def _with_endings_of(original: str, text: str) -> str:
    return text.replace("\n", next((ending for ending in ("\r\n", "\r") if ending in original), "\n"))


def _says(text: str, settings: dict[str, Any]) -> bool:
    try:
        return bool(parse_yaml(text, "").data == settings)
    except ConfigError:
        return False


def _mapping_splices(text: str, node: Any, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
    indent = " " * node.value[0][0].start_mark.column
    added = {key: item for key, item in new.items() if key not in old}
    successors = _successors(list(old), list(new))
    for key_node, value_node in node.value:
        key, start = key_node.value, key_node.start_mark.index
        if key == "<<" or (key in new and old.get(key) == new[key]):
            continue
        before, after = old.get(key), new.get(key)
        if key == "fields" and _is_reordered(before, after):  # their order is that of the columns
            yield _replacing(text, start, [key_node, value_node], _block({key: after}, indent), indent)
        elif after and isinstance(after, dict) and _is_block(value_node, MappingNode):
            yield from _mapping_splices(text, value_node, before or {}, after)
        elif after and isinstance(after, list) and _is_block(value_node, SequenceNode):
            yield from _sequence_splices(text, value_node, before or [], after)
        elif within := _flow_splices(text, value_node, before, after):
            yield from within
        else:
            in_its_place = {name: added.pop(name) for name in successors.get(key, ())}
            entry = _block({key: after} if key in new else in_its_place, indent)
            yield _replacing(text, start, [key_node, value_node], entry, indent)
    end = _line_end(text, _end(text, node))
    yield end, end, _block(added, indent)


def _is_reordered(old: Any, new: Any) -> bool:
    are_maps = isinstance(old, dict) and isinstance(new, dict)
    return are_maps and [key for key in old if key in new] != [key for key in new if key in old]


def _successors(old: list[str], new: list[str]) -> dict[str, list[str]]:
    """For a key that goes, the new ones in its place. A renamed field must stay where its column is."""
    return {
        gone[0]: [key for key in new[new_first:new_last] if key not in old]
        for _, first, last, new_first, new_last in SequenceMatcher(
            None, old, new, autojunk=False
        ).get_opcodes()
        if (gone := [key for key in old[first:last] if key not in new])
    }


def _flow_splices(text: str, node: Any, old: Any, new: Any) -> list[Splice] | None:
    """Changes and additions inside braces, so that JSON stays JSON. None if an entry or a comment would go."""
    if not (isinstance(node, MappingNode) and old and isinstance(new, dict) and old.keys() <= new.keys()):
        return None
    first = node.value[0][0]
    as_json, splices = first.style == '"', []
    for key_node, value_node in node.value:
        start = text.find(":", key_node.end_mark.index) + 1
        end = max(start, _end(text, value_node))
        before, after = old.get(key_node.value), new.get(key_node.value)
        if before == after:
            continue
        if within := _flow_splices(text, value_node, before, after):
            splices += within
        elif _comments(text, start, end, [value_node], ""):
            return None
        else:
            splices.append((start, end, f" {on_one_line(after, as_json)}"))
    gap = " " if first.start_mark.line == node.start_mark.line else "\n" + " " * first.start_mark.column
    added = "".join(f",{gap}{on_one_line({key: new[key]}, as_json)[1:-1]}" for key in new if key not in old)
    is_open = added and text[end - 1] == ":" and not (splices and splices[-1][1] == end)
    return [*splices, (end, end, " " * bool(is_open) + added)]


def _sequence_splices(text: str, node: Any, old: list[Any], new: list[Any]) -> Iterator[Splice]:
    indent = re.match(" *", text[_line_start(text, node.value[0].start_mark.index) :])[0]  # type: ignore[index]
    end = _line_start(text, node.value[0].start_mark.index)
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for change, first, last, new_first, new_last in matcher.get_opcodes():
        added = new[new_first:new_last] if change != "equal" else []
        for item, before in zip(node.value[first:last], old[first:last], strict=True):
            if added:
                yield from _item_splices(text, item, before, added.pop(0), indent)
            elif change != "equal":
                yield _replacing(text, item.start_mark.index, [item], "", indent)
            end = _line_end(text, _end(text, item))
        yield end, end, _block(added, indent)


def _item_splices(text: str, node: Any, old: Any, new: Any, indent: str) -> list[Splice]:
    at = node.start_mark.index
    if within := _flow_splices(text, node, old, new):
        return within
    if _is_block(node, MappingNode) and isinstance(new, dict) and (key := node.value[0][0].value) in new:
        (start, end, entry), *rest = _mapping_splices(text, node, old, new)
        if start > at:
            return [(start, end, entry), *rest]
        if entry.lstrip().startswith(key):  # that line begins with the item's dash
            return [(at, end, entry.lstrip()), *rest]
    return [_replacing(text, at, [node], _block([new], indent), indent)]


def _replacing(text: str, at: int, nodes: list[Any], entry: str, indent: str) -> Splice:
    """Whole lines give way to `entry`. A comment at the end of a lone line stays there; others go above."""
    start, last = _line_start(text, at), max(_end(text, node) for node in nodes)
    end = _line_end(text, last)
    if text.count("\n", start, end) == 1 and entry.count("\n") == 1:
        remark = re.search(r" +#.*", text[last:end])
        return start, end, f"{entry[:-1]}{remark[0] if remark else ''}\n"
    return start, end, _comments(text, start, end, nodes, indent) + entry


def _comments(text: str, start: int, end: int, nodes: list[Any], indent: str) -> str:
    gaps = []
    for scalar in (scalar for node in nodes for scalar in _scalars(node)):
        if scalar.start_mark.index >= start:  # an alias points back at its anchor
            gaps.append(text[start : scalar.start_mark.index])
            start = scalar.end_mark.index
    gaps.append(text[start:end])
    return "".join(f"{indent}{comment}\n" for gap in gaps for comment in re.findall("#.*", gap))


def _scalars(node: Any) -> Iterator[Any]:
    if isinstance(node, ScalarNode):
        if node.value or node.style:
            yield node
        return
    for child in node.value:
        for part in child if isinstance(child, tuple) else [child]:
            yield from _scalars(part)


def _end(text: str, node: Any) -> int:
    """Where a node's own text ends. A block's end mark lies beyond the comments that follow it."""
    if _is_block(node, MappingNode):
        return max(_end(text, part) for part in node.value[-1])
    if _is_block(node, SequenceNode):
        return _end(text, node.value[-1]) or node.value[-1].start_mark.index
    start = int(node.start_mark.index)
    typed = text[start : node.end_mark.index]
    typed = typed.removesuffix("\n") if _KEEPS_BLANK_LINES.match(typed) else typed.rstrip()
    return start + len(typed) if typed else 0


def _is_block(node: Any, kind: Any) -> bool:
    return isinstance(node, kind) and not node.flow_style


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return text.index("\n", at) + 1


def _block(value: dict[str, Any] | list[Any], indent: str) -> str:
    if isinstance(value, dict):
        return "".join(f"{indent}{_key(key)}:{_after(item, indent)}" for key, item in value.items())
    return "".join(
        f"{indent}- {_block(item, indent + '  ').lstrip()}"
        if item and isinstance(item, dict)
        else f"{indent}-{_after(item, indent)}"
        for item in value
    )


def _after(value: Any, indent: str) -> str:
    if isinstance(value, dict | list):
        is_short = all(isinstance(item, str) for item in value) and len(on_one_line(value)) <= _LINE_WIDTH
        if not value or (is_short and isinstance(value, list)):
            return f" {on_one_line(value)}\n"
        return "\n" + _block(value, indent + "  ")
    if isinstance(value, str) and "\n" in value:
        lines = value.removesuffix("\n").split("\n")
        if value[0].strip() and lines[-1].strip() and all(map(str.isprintable, lines)):
            body = "".join(f"{indent}  {line}\n" if line else "\n" for line in lines)
            return (" |\n" if value.endswith("\n") else " |-\n") + body
    return f" {_scalar(value, in_brackets=False)}\n"


def _key(key: str) -> str:
    return _scalar(key, in_brackets=True)


def _scalar(value: Any, in_brackets: bool) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    is_plain = (
        _PLAIN.fullmatch(value)
        and value.isprintable()
        and value.lower() != "null"
        and (isinstance(value, Bare) or not _LITERAL.fullmatch(value))
        and not (in_brackets and re.search(r"[,\[\]{}?]", value))
    )
    if "\\" in value and "'" not in value and value.isprintable() and not is_plain:
        return f"'{value}'"  # so that a regular expression reads as it is typed
    return value if is_plain else json.dumps(value, ensure_ascii=not value.isprintable())
