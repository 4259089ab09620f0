"""The settings that rename or drop a column of the preview."""

import re
from collections.abc import Callable, Collection
from typing import Any

from webscraper_node.config.base import COMMA_SEPARATED
from webscraper_node.designer.model.draft import Draft, Settings
from webscraper_node.designer.model.pins import source_of
from webscraper_node.designer.model.tables import without_column
from webscraper_node.engine.finish.batching import PARAMETER_PREFIX
from webscraper_node.errors import ConfigError
from webscraper_node.extract.rows.fields import keeps_its_rules
from webscraper_node.text.criteria import is_plain_value

_ROW_FORMATS = ("table", "fields", "json", "xml", "product", "python")


class ColumnEdits:
    """A parameter's column has a prefix only while its name is taken. No edit may move it to another name."""

    def __init__(self, draft: Draft, parameter_columns: Callable[[], Collection[str]] = tuple) -> None:
        self._draft = draft
        self._parameter_columns = parameter_columns

    @property
    def can_add(self) -> bool:
        return self._draft.find("output.fields") is not None

    def can_rename(self, name: str) -> bool:
        """The node's own columns, such as `_url`, keep their names."""
        return not name.startswith("_")

    def can_drop(self, name: str) -> bool:
        """The format must give rows, as the other kinds of record need all their columns."""
        format_, layout = (
            str(self._draft.value(f"output.{each}")).strip().lower() for each in ("format", "layout")
        )
        return self.can_rename(self._source(name)) and format_ in _ROW_FORMATS and layout != "cells"

    def renaming(self, old: str, new: str, columns: Collection[str]) -> Settings:
        """The settings that name the column follow it."""
        fields, pins, source = self._map("output.fields"), self._map("columns"), self._source(old)
        if not new or new.startswith("_"):
            raise ConfigError("Give a name that does not start with an underscore")
        for other in (*columns, *fields, *pins):  # databases ignore letter case
            if other.casefold() == new.casefold() and other not in (old, source):
                raise ConfigError(f"There is a column named {other} already")
        settings: Settings = {}
        if source in self._parameter_columns() and source == _bare(source):
            # So that a field which gets the freed name is not read in its place.
            prefixed = PARAMETER_PREFIX + source
            if new != source and prefixed not in (*columns, *fields, *self._parameter_columns()):
                pins = {
                    name: _reading(pin, prefixed) if source_of(name, pin) == source else pin
                    for name, pin in pins.items()
                }
                source = prefixed
        read_as = fields[old].get("read_as") if isinstance(fields.get(old), dict) else None
        can_rename_field = source == old and old in fields and keeps_its_rules(old, new, read_as)
        if can_rename_field and not (self._named_like(old) or self._named_like(new)):
            settings["output.fields"] = _with_key_renamed(fields, old, new)
            pins = {
                name: pin | {"from": new} if isinstance(pin, dict) and pin.get("from") == old else pin
                for name, pin in pins.items()
            }
        else:
            pins = pins | {old: _reading(pins.get(old), None if source == new else source)}
        if old in (key := self._key()):
            settings["destination.key"] = [new if each == old else each for each in key]
        if self._draft.value("source.since.column") == old:
            settings["source.since.column"] = new
        return {
            "expect.filled": _with_key_renamed(self._map("expect.filled"), old, new),
            "columns": {name: pin for name, pin in _with_key_renamed(pins, old, new).items() if pin},
        } | settings

    def dropping(self, name: str) -> Settings:
        if name in (*self._key(), self._draft.value("source.since.column")):
            raise ConfigError(f"{name} is the destination's key, or the column of Since; change that first")
        source, pins = self._source(name), _without(self._map("columns"), name)
        settings = {"expect.filled": _without(self._map("expect.filled"), name), "columns": pins}
        if any(source_of(*pin) == source for pin in pins.items()):  # another column is read from it
            return settings
        is_field = source in self._map("output.fields")
        is_of_table = self._draft.find("output.criteria") is not None and is_plain_value(source)
        if source in self._parameter_columns() or not (is_field or is_of_table):
            return settings | {
                "columns": pins | {name: _reading({"drop": True}, None if source == name else source)}
            }
        read = {source_of(*pin) for pin in pins.items()}
        pins |= {each: {"from": each} for each in self._named_like(source) if each not in (*read, *pins)}
        if is_field:
            return settings | {"output.fields": _without(self._map("output.fields"), source)}
        return settings | without_column(self._draft, source)

    def _named_like(self, name: str) -> list[str]:
        """The parameter columns whose prefix depends on whether the answer has this column."""
        return [each for each in self._parameter_columns() if _bare(each).casefold() == name.casefold()]

    def _source(self, name: str) -> str:
        return source_of(name, self._map("columns").get(name))

    def _key(self) -> list[str]:
        return list(COMMA_SEPARATED.func(self._draft.value("destination.key") or []))  # type: ignore[call-arg]

    def _map(self, dotted: str) -> dict[str, Any]:
        value = self._draft.value(dotted)
        return value if isinstance(value, dict) else {}


def _bare(parameter_column: str) -> str:
    return re.sub(f"^({PARAMETER_PREFIX})+", "", parameter_column)


def _reading(pin: Any, source: str | None) -> dict[str, Any]:
    settings = _without(pin, "from") if isinstance(pin, dict) else {"type": pin} if pin else {}
    return settings | ({"from": source} if source else {})


def _with_key_renamed(entries: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in entries.items()}


def _without(entries: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if key != name}
