"""Settings that are being edited, as typed: every scalar is text, and a default is not written down."""

import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

from webscraper_node.config.base import SettingPath, as_typed
from webscraper_node.designer.model.masking import unmasked
from webscraper_node.designer.model.shapes import Shape
from webscraper_node.text.secrets.rules import masked_settings

Settings = dict[str, Any]

_ONE_STEP_S = 0.8  # keys that follow each other this closely, in one setting, are undone together


class Draft:
    def __init__(
        self,
        settings: Settings,
        shape: Shape,
        follow: Callable[[Settings, Settings], Settings] = lambda old, new: new,
    ) -> None:
        """`follow` adds to an edit whatever else must change with it."""
        self.settings = settings
        self.root = Place(self, shape)
        self.listeners: list[Callable[[], None]] = []
        # They are told of the top-level settings that changed, where no control of the form shows it yet.
        self.redrawers: list[Callable[[Set[str]], None]] = []
        self.set_aside: dict[tuple[SettingPath, str], Any] = {}  # what each variant held when it was left
        self._follow = follow
        self._earlier: list[Settings] = []
        self._last_edit: float | None = None
        self._last_place: SettingPath = ()

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def edit(self, settings: Settings) -> None:
        """By a control of the form."""
        followed, now = self._follow(self.settings, settings), time.monotonic()
        if followed != self.settings:
            place = _place_of_change(self.settings, settings)
            if self._last_edit is None or now - self._last_edit > _ONE_STEP_S or place != self._last_place:
                self._earlier.append(self.settings)
            self._last_edit, self._last_place = now, place
        self._show(followed, shown=settings)

    def end_step(self) -> None:
        self._last_edit = None

    def change(self, settings: Mapping[str, Any]) -> None:
        """Set dotted settings from outside the form, as one step."""
        changed = Draft(self.settings, self.root.shape)
        for dotted, value in settings.items():
            changed.set(dotted, value)
        if changed.settings != self.settings:
            self._earlier.append(self.settings)
            self.end_step()
            self._show(self._follow(self.settings, changed.settings), shown=self.settings)

    def undo(self) -> None:
        if self._earlier:
            self.end_step()
            self._show(self._earlier.pop(), shown=self.settings)

    def _show(self, settings: Settings, shown: Settings) -> None:
        self.settings = settings
        if unseen := {name for name in {*settings, *shown} if settings.get(name) != shown.get(name)}:
            for redraw in self.redrawers:
                redraw(unseen)
        for listener in self.listeners:
            listener()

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

    def choose(self, variant: Shape | None) -> None:
        """Turn to another variant of a union, or switch an optional group on or off.

        It keeps the settings that both variants have, and gets back the others that it had before.
        """
        old, aside = self.as_chosen().shape, self.draft.set_aside
        if self.value is not None:
            aside[self.path, _variant_name(old)] = self.value
        value = None
        if variant:
            blank = variant.blank()
            value = aside.get((self.path, _variant_name(variant)), {} if blank is None else blank)
            key = self.shape.choosing_key if self.shape.kind == "union" else None
            if key and isinstance(self.value, dict):
                shared = {
                    name
                    for name in old.fields.keys() & variant.fields.keys() - {key}
                    if old.fields[name].help == variant.fields[name].help
                }
                value = {name: item for name, item in value.items() if name not in shared}
                value = blank | value | {k: item for k, item in self.value.items() if k in shared}
        self.draft.end_step()
        self.set(value)

    def set_shown(self, value: Any) -> None:
        self.set(value if self.shown == self.effective else unmasked(value, self.value))

    def set(self, value: Any) -> None:
        if self.parent is None:
            self.draft.edit(value)
        elif isinstance(self.key, int):
            self.parent.set(
                [value if index == self.key else item for index, item in enumerate(self.parent.value)]
            )
        elif self.shape.is_required and self.parent.shape.has_shorthand and self.parent.shape.is_nullable:
            self._set_leading(self.parent, value)
        elif self.parent.shape.kind == "group" and self._goes_without_saying(value):
            self.remove()
        else:
            held = self.parent.value
            self.parent.set((held if isinstance(held, dict) else {}) | {self.key: value})

    def _set_leading(self, group: "Place", value: Any) -> None:
        """Such a group has no switch, so it goes when this is cleared. Its other settings return with a new value."""
        aside, key = self.draft.set_aside, (group.path, _variant_name(group.shape))
        held = group.value if isinstance(group.value, dict) else aside.pop(key, {})
        if not value:
            aside[key] = held
        group.set(held | {self.key: value} if value else None)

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


def _place_of_change(old: Any, new: Any) -> SettingPath:
    old, new = old or {}, new or {}
    if isinstance(old, dict) and isinstance(new, dict):
        changed = [key for key in old | new if old.get(key) != new.get(key)]
        if len(changed) == 1:
            return (changed[0], *_place_of_change(old.get(changed[0]), new.get(changed[0])))
    return ()


def _variant_name(variant: Shape) -> str:
    return f"{variant.kind} {variant.title}"


def is_true(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1", "y", "t")
