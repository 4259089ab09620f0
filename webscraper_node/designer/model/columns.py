"""The settings that rename or drop a column of the preview."""

from collections.abc import Collection
from typing import Any

from webscraper_node.config.base import COMMA_SEPARATED
from webscraper_node.designer.model.draft import Draft, Settings
from webscraper_node.designer.model.pins import source_of
from webscraper_node.designer.model.tables import without_column
from webscraper_node.errors import ConfigError
from webscraper_node.text.criteria import is_plain_value


class ColumnEdits:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    @property
    def can_add(self) -> bool:
        return self._draft.find("output.fields") is not None

    def can_rename(self, name: str) -> bool:
        """The node's own columns, such as `_url`, keep their names."""
        return not name.startswith("_")

    def can_drop(self, name: str) -> bool:
        """Only fields and tables can leave a column out."""
        source = self._source(name)
        is_table = str(self._draft.value("output.layout")).strip().lower() == "rows"
        return source in self._map("output.fields") or (
            is_table and self.can_rename(source) and is_plain_value(source)
        )

    def renaming(self, old: str, new: str, columns: Collection[str]) -> Settings:
        """The settings that name the column follow it."""
        fields, pins, source = self._map("output.fields"), self._map("columns"), self._source(old)
        if not new or new.startswith("_"):
            raise ConfigError("Give a name that does not start with an underscore")
        if new != source and new in (*columns, *fields, *pins):
            raise ConfigError(f"There is a column named {new} already")
        settings: Settings = {}
        if source == old and old in fields:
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
        if self.can_add:
            return settings | {"output.fields": _without(self._map("output.fields"), source)}
        return settings | without_column(self._draft, source)

    def _source(self, name: str) -> str:
        return source_of(name, self._map("columns").get(name))

    def _key(self) -> list[str]:
        return list(COMMA_SEPARATED.func(self._draft.value("destination.key") or []))  # type: ignore[call-arg]

    def _map(self, dotted: str) -> dict[str, Any]:
        value = self._draft.value(dotted)
        return value if isinstance(value, dict) else {}


def _reading(pin: Any, source: str | None) -> dict[str, Any]:
    settings = _without(pin, "from") if isinstance(pin, dict) else {"type": pin} if pin else {}
    return settings | ({"from": source} if source else {})


def _with_key_renamed(entries: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in entries.items()}


def _without(entries: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if key != name}
