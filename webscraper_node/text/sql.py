"""Names and values in SQL statements."""

from collections.abc import Iterable, Mapping


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str | None) -> str:
    return "NULL" if text is None else "'" + text.replace("'", "''") + "'"


def listed(names: Iterable[str], prefix: str = "") -> str:
    return ", ".join(prefix + quoted(name) for name in names)


def matching(values: Mapping[str, str], prefix: str = "") -> str:
    return " AND ".join(f"{prefix}{quoted(name)} = {literal(value)}" for name, value in values.items())
