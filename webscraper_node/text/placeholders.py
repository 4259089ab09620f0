"""The `{name}` placeholders of a template."""

import re
from typing import Any, NamedTuple

from webscraper_node.model.nested import map_strings

PAGE, PARTITION, SINCE = "page", "partition", "since"

# A brace followed by a space, as GraphQL has them, is only a brace. `${VAR}` is a secret.
_TOKEN = re.compile(r"\$\{\w+\}|\{\{|\}\}|\{(?P<name>[^{}:\s\"][^{}:\n]*)(?::(?P<format>%[^{}]*))?\}")


class Placeholder(NamedTuple):
    name: str
    format: str | None  # strftime codes


def split_template(text: str) -> list[str | Placeholder]:
    """Text and placeholders in turn. Secrets stay in the text."""
    parts: list[str | Placeholder] = []
    literal, position = "", 0
    for match in _TOKEN.finditer(text):
        literal += text[position : match.start()]
        position = match.end()
        if match["name"]:
            parts += [literal, Placeholder(match["name"].strip(), match["format"])]
            literal = ""
        else:
            literal += match[0] if match[0].startswith("$") else match[0][0]
    return [*parts, literal + text[position:]]


def placeholders_in(value: Any) -> list[Placeholder]:
    parts: list[str | Placeholder] = []
    map_strings(value, lambda text: parts.extend(split_template(text)))
    return [part for part in parts if isinstance(part, Placeholder)]
