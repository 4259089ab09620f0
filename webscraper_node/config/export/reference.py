"""The settings reference, generated from the models."""

import json
from collections.abc import Callable, Iterator
from typing import get_origin

from pydantic.fields import FieldInfo

from webscraper_node.config.base import Settings, choices_in, choices_of
from webscraper_node.config.export.documents import connection_kinds, groups_in, settings_of
from webscraper_node.config.files.messages import allowed_range
from webscraper_node.config.node import Node

Definitions = dict[type[Settings], FieldInfo]

_INTRODUCTION = """\
# Settings

<!-- Generated from the models by: webscraper export-schemas --reference docs/settings.md -->

A node is one YAML file. It needs a name and a source, and every other setting has a default:

```yaml
name: docs
source: {method: recursive, urls: [https://docs.example.com/]}
```

- An unknown key is an error. A key left empty keeps its default, or is null where null is allowed.
- Relative paths start at the node file's folder.
- Choices may be in any letter case, and a list of words may be typed as `h1, h2, p`.
- Values are read as typed, so `ON` and `00730` stay text. Put quotes around a value that starts with `#`, `*`, `!` or
  `&`, and around `${VAR}` inside braces or brackets.
- `${VAR}` is a secret from the environment, and is shown only as that placeholder. `${plain:VAR}` is an ordinary
  value, and works in any setting but `notes`.
- `--set http.retries=5` changes a setting for one command. It wins over `extra`, which wins over the rest.
- Connections are named in the nearest `connections.yaml` at or above the node file.
"""


def settings_reference() -> str:
    sections = [*_sections("", [Node]), *_sections("connections.yaml: NAME", connection_kinds())]
    return "\n".join([_INTRODUCTION, *sections])


def _sections(path: str, variants: list[type[Settings]]) -> Iterator[str]:
    settings = settings_of(variants)
    rows = [_row(name, definitions, variants) for name, definitions in settings.items()]
    heading = f"`{path}`" if path else "Top level"
    yield "\n".join([f"## {heading}", "", "| Setting | Default | Help |", "|---|---|---|", *rows, ""])
    for name, definitions in settings.items():
        if groups := groups_in(definitions.values()):
            is_keyed = any(get_origin(field.annotation) is dict for field in definitions.values())
            yield from _sections(f"{path}.{name}{'.NAME' * is_keyed}".lstrip("."), groups)


def _row(name: str, definitions: Definitions, variants: list[type[Settings]]) -> str:
    choices = list(dict.fromkeys(c for field in definitions.values() for c in choices_in(field.annotation)))
    help_ = _by_variant(definitions, _help)
    if len(choices) > 1:
        help_ += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
    elif choices:
        help_ += f" Only `{choices[0]}`."
    if len(definitions) < len(variants):
        help_ = f"For {_names(list(definitions))} only. {help_}"
    if choices:  # the variant that needs no naming gives the default
        definitions = {m: field for m, field in definitions.items() if not field.is_required()} or definitions
    cells = (f"`{name}`", _by_variant(definitions, _default), help_)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _by_variant(definitions: Definitions, describe: Callable[[FieldInfo], str]) -> str:
    """One description, or each with the variants that it holds for."""
    models: dict[str, list[type[Settings]]] = {}
    for model, field in definitions.items():
        models.setdefault(describe(field), []).append(model)
    if len(models) == 1:
        return next(iter(models))
    return "<br>".join(f"{_names(holders)}: {text}" for text, holders in models.items())


def _names(variants: list[type[Settings]]) -> str:
    return ", ".join(
        " or ".join(f"`{choice}`" for _, choice in choices_of(model))
        or model.model_config.get("title")
        or model.__name__
        for model in variants
    )


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    return "see below" if isinstance(default, Settings) else f"`{json.dumps(default)}`"


def _help(field: FieldInfo) -> str:
    bounds = allowed_range(field)
    return f"{field.description} Range: {bounds}." if bounds else str(field.description)
