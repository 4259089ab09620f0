"""Settings that are being edited, as typed: every scalar is text, and a default is not written down."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from webscraper_node.config.base import SettingPath, as_typed
from webscraper_node.designer.model.masking import unmasked
from webscraper_node.designer.model.shapes import Shape
from webscraper_node.text.secrets.rules import masked_settings


class Draft:
    def __init__(self, settings: dict[str, Any], shape: Shape) -> None:
        self.settings = settings
        self.root = Place(self, shape)
        self.listeners: list[Callable[[], None]] = []

    def find(self, dotted: str) -> "Place | None":
        """None if the variants now chosen have no such setting."""
        place = self.root
        for name in dotted.split("."):
            place = place.as_chosen()
            if name not in place.shape.fields:
                return None
            place = place.child(name)
        return place

    def value(self, dotted: str) -> Any:
        return place.effective if (place := self.find(dotted)) else None

    def set(self, dotted: str, value: Any) -> None:
        if place := self.find(dotted):
            place.set(value)


@dataclass(eq=False)
class Place:
    """One setting of a draft."""

    draft: Draft
    shape: Shape
    parent: "Place | None" = None
    key: str | int = ""

    @property
    def path(self) -> SettingPath:
        return (*self.parent.path, self.key) if self.parent else ()

    @property
    def dotted(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def is_set(self) -> bool:
        held = self.parent.value if self.parent else None
        if isinstance(self.key, int):
            return isinstance(held, list) and self.key < len(held)
        return isinstance(held, dict) and self.key in held

    @property
    def value(self) -> Any:
        if self.parent is None:
            return self.draft.settings
        return self.parent.value[self.key] if self.is_set else None

    @property
    def effective(self) -> Any:
        is_stated = self.value is not None or (self.is_set and self.shape.is_nullable)
        return self.value if is_stated else as_typed(self.shape.default)

    @property
    def shown(self) -> Any:
        return masked_settings(self.effective, self.path)

    def child(self, key: str | int) -> "Place":
        shape = self.shape.fields[str(key)] if self.shape.kind == "group" else self.shape.inner[0]
        return Place(self.draft, shape, self, key)

    def as_chosen(self) -> "Place":
        """A union, seen as the variant that its value is."""
        if self.shape.kind != "union":
            return self
        outer = self.shape
        variant = outer.variant_for(self.value)
        return replace(
            self, shape=replace(variant, is_nullable=outer.is_nullable, is_required=outer.is_required)
        )

    def choose(self, variant: Shape) -> None:
        """Turn a union into another of its variants, which keeps the settings that both have."""
        value, key = variant.blank(), self.shape.choosing_key
        if key and isinstance(self.value, dict):
            old = self.as_chosen().shape.fields
            shared = (name for name in self.value if name != key and name in old and name in variant.fields)
            value |= {
                name: self.value[name] for name in shared if old[name].help == variant.fields[name].help
            }
        self.set({} if value is None else value)

    def set_shown(self, value: Any) -> None:
        self.set(unmasked(value, self.value))

    def set(self, value: Any) -> None:
        if self.parent is None:
            self.draft.settings = value
            for listener in self.draft.listeners:
                listener()
        elif isinstance(self.key, int):
            self.parent.set(
                [value if index == self.key else item for index, item in enumerate(self.parent.value)]
            )
        elif self.parent.shape.kind == "group" and self._goes_without_saying(value):
            self.remove()
        else:
            held = self.parent.value
            self.parent.set((held if isinstance(held, dict) else {}) | {self.key: value})

    def remove(self) -> None:
        if self.parent and self.is_set:
            held = self.parent.value
            if isinstance(self.key, int):
                self.parent.set(held[: self.key] + held[self.key + 1 :])
            else:
                self.parent.set({key: item for key, item in held.items() if key != self.key})

    def _goes_without_saying(self, value: Any) -> bool:
        shape = self.shape
        if shape.is_required:
            return False
        if value is None:
            return not shape.is_nullable or shape.default is None
        if shape.kind in ("group", "union"):
            return value == {} and not shape.is_nullable
        return bool(value == as_typed(shape.default)) or (value in ([], {}) and shape.default is None)


def is_true(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1", "y", "t")
