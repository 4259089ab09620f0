"""The Link header, by RFC 8288."""

import re
from collections.abc import Iterator

from webscraper_node.text.urls import resolve

_QUOTED = r'"(?P<quoted>(?:[^"\\]|\\.)*+)"?'
_PART = re.compile(
    rf"""<(?P<target>[^<>]*+)>
    | ;\s*+(?P<name>[^\s=;,<"]*+)\s*+(?:=\s*+(?:{_QUOTED}|(?P<token>[^;,<]*+)))?
    | (?P<comma>,)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def find_link(header: str, relation: str, url: str) -> str | None:
    """Where the first link of this relation leads, from the response at `url`."""
    for target, parameters in _links_in(header):
        # With an anchor, a link may describe another resource, or only a part of this one (section 3.2).
        is_own = resolve(url, parameters.get("anchor", "")) == resolve(url, "")
        if is_own and relation in parameters.get("rel", "").strip("'").lower().split():
            return resolve(url, target) or target
    return None


def _links_in(header: str) -> Iterator[tuple[str, dict[str, str]]]:
    target: str | None = None
    parameters: dict[str, str] = {}
    for part in _PART.finditer(header):
        if part["name"] is not None:
            value = _ESCAPE.sub(r"\1", part["quoted"]) if part["quoted"] else (part["token"] or "").strip()
            parameters.setdefault(part["name"].lower(), value)  # a second `rel` is ignored (section 3.3)
            continue
        if target is not None:
            yield target, parameters
        target, parameters = part["target"], {}
    if target is not None:
        yield target, parameters
