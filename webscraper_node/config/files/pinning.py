"""Saving `columns` into a node file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webscraper_node.config.files.extending import Bases
from webscraper_node.config.files.yaml_file import parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten, spliced
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns
from webscraper_node.text.user_files import replace_file


def columns_block(columns: Columns) -> str:
    return rewritten("", {"columns": with_types({}, columns)})


def with_types(pins: dict[str, Any], types: Mapping[str, object]) -> dict[str, Any]:
    """A pin keeps its other settings."""
    return pins | {
        name: pins[name] | {"type": str(type_)} if isinstance(pins.get(name), dict) else str(type_)
        for name, type_ in types.items()
    }


def pin_columns(path: Path, columns: Columns) -> None:
    original = read_text(path)
    document = parse_yaml(original, str(path))
    bases = Bases(document, path.parent)
    settings = bases.merged(document.data)
    pinned = with_types(dict(settings.get("columns") or {}), columns)
    if (text := spliced(original, bases.own(settings | {"columns": pinned}, document.data))) is None:
        raise ConfigError(
            f"{path}: the columns cannot be saved into this file; paste in:\n{columns_block(columns)}"
        )
    try:
        replace_file(path, text.encode())
    except OSError as error:
        raise ConfigError(f"{path}: cannot be written ({error.strerror})") from None
