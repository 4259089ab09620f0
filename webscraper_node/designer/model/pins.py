"""Pins follow their columns. One that is left behind would give an empty column."""

from collections.abc import Collection
from typing import Any


class FieldPins:
    """The pin of a field that goes is kept aside, in case the field comes back."""

    def __init__(self) -> None:
        self._aside: dict[str, Any] = {}

    def follow(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        """The `new` settings, with the pins that suit their fields."""
        pins, before, after = new.get("columns") or {}, _fields(old), _fields(new)
        if not isinstance(pins, dict) or old.get("columns") != new.get("columns"):
            return new
        gone, come = before.keys() - after.keys(), after.keys() - before.keys()
        if len(gone) == len(come) == 1 and before[min(gone)] == after[min(come)]:
            kept = dict(_renamed(name, pin, min(gone), min(come)) for name, pin in pins.items())
        else:
            self._aside |= {name: pin for name, pin in pins.items() if source_of(name, pin) in gone}
            kept = {name: pin for name, pin in pins.items() if source_of(name, pin) not in gone}
            back = [name for name, pin in self._aside.items() if source_of(name, pin) in come]
            kept = {name: self._aside.pop(name) for name in back} | kept
        if kept == pins:
            return new
        return new | {"columns": kept} if kept else {key: new[key] for key in new if key != "columns"}


def pins_for(columns: Collection[str], pins: Any) -> dict[str, Any]:
    """Those that belong to these columns, or to the node's own such as `_url`."""
    sources = {name: source_of(name, pin) for name, pin in pins.items()} if isinstance(pins, dict) else {}
    return {name: pins[name] for name, source in sources.items() if source in columns or source[:1] == "_"}


def _fields(settings: dict[str, Any]) -> dict[str, Any]:
    output = settings.get("output")
    fields = output.get("fields") if isinstance(output, dict) else None
    return fields if isinstance(fields, dict) else {}


def source_of(name: str, pin: Any) -> str:
    return str(pin.get("from") or name) if isinstance(pin, dict) else name


def _renamed(name: str, pin: Any, old: str, new: str) -> tuple[str, Any]:
    if source_of(name, pin) != old:
        return name, pin
    return (name, pin | {"from": new}) if isinstance(pin, dict) and pin.get("from") else (new, pin)
