"""Any tree of settings as a form. Nothing here knows a setting by its name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from nicegui import ui

from webscraper_node.config.files.messages import Mistake
from webscraper_node.designer.model.draft import Draft, Place
from webscraper_node.designer.views import inputs
from webscraper_node.designer.views.parts import FIELD, box, button, fold, icon_button, named
from webscraper_node.text.selectors import is_xpath

Widget = Callable[[Place, str], None]

_OVERRIDDEN = "This value is not used: it is also set under Overrides."


class Form:
    def __init__(self, draft: Draft, widgets: Mapping[str, Widget], placed: Iterable[str] = ()) -> None:
        """`placed` are the settings that have a place of their own, away from their group."""
        self._draft = draft
        self._widgets = widgets
        self._placed = set(placed)
        self._slots: list[tuple[Place, ui.element, ui.label]] = []
        self._conditional: list[tuple[Place, ui.element]] = []

    def applies(self, place: Place) -> bool:
        """A setting that has a value is always shown, or it could not be removed."""
        rule = place.shape.options.get("appliesIf")
        return bool(
            not rule
            or place.is_set
            or re.fullmatch(rule["matches"], str(self._draft.value(rule["setting"])), re.IGNORECASE)
        )

    def update(self, mistakes: Sequence[Mistake]) -> list[Mistake]:
        """Show what applies now, and each mistake at its setting. Gives those that have no place."""
        self._conditional = [pair for pair in self._conditional if not pair[1].is_deleted]
        self._slots = [slot for slot in self._slots if not slot[1].is_deleted]
        for place, element in self._conditional:
            element.set_visibility(self.applies(place))
        messages: dict[int, str] = {}
        homeless = []
        for mistake in mistakes:
            homes = [slot for slot in self._slots if mistake.path[: len(slot[0].path)] == slot[0].path]
            if not homes or mistake.message.startswith(("is not a setting", "applies only when")):
                homeless.append(mistake)
                continue
            _, frame, label = max(reversed(homes), key=lambda slot: len(slot[0].path))
            messages.setdefault(label.id, _sentence(mistake.message))
            for around in frame.ancestors():
                if isinstance(around, ui.expansion) and not label.text:
                    around.open()
        extra = self._draft.value("extra")
        for place, frame, label in self._slots:
            is_overridden = isinstance(extra, dict) and place.dotted in extra
            label.text = messages.get(label.id, _OVERRIDDEN * is_overridden)
            frame.classes(add="invalid") if label.id in messages else frame.classes(remove="invalid")
        return homeless

    def setting(
        self, place: Place, name: str | None = None, is_bare: bool = False, is_untitled: bool = False
    ) -> None:
        """A bare setting has no title or help of its own, as in a list."""
        shape, name = place.shape, name or place.shape.title
        is_switch = shape.kind == "boolean" or (
            shape.kind == "group" and shape.is_nullable and not shape.has_shorthand
        )
        width = "half" if shape.kind in ("number", "choice") and not shape.widget else ""
        with self._frame(place, width):
            if not (is_bare or is_untitled or is_switch):
                ui.label(name).classes("title")
            if shape.kind in ("group", "union", "list", "map"):
                compound = {"group": self._group, "union": self._union, "list": self._list, "map": self._map}
                compound[shape.kind](place, name, not is_bare)
            else:
                self._widgets.get(shape.widget or "", inputs.control)(place, name)
                self._hints(place, not is_bare)

    def settings_in(self, place: Place, but: str | None = None, is_brief: bool = False) -> None:
        """A group's settings, or a union's, with no title over them. If brief, those not set are folded away."""
        if place.shape.kind == "union":
            with self._frame(place):
                self._union(place, place.shape.title, has_help=False, is_flat=True)
            return
        children = [place.child(name) for name in place.shape.fields if name != but]
        children = [child for child in children if child.dotted not in self._placed]
        folded = [
            child
            for child in children
            if (not child.is_set if is_brief else child.shape.options.get("folded"))
        ]
        with box("fields"):
            for child in children:
                if child not in folded:
                    self.setting(child)
            if folded:
                with fold("More settings", any(child.is_set for child in folded)), box("fields"):
                    for child in folded:
                        self.setting(child)

    def group_in_section(self, place: Place) -> None:
        with self._frame(place):
            self.settings_in(place)
            self._hints(place, has_help=False)

    @contextmanager
    def _frame(self, place: Place, width: str = "") -> Iterator[None]:
        with box(f"setting {width}") as frame:
            frame.props["data-setting"] = place.dotted
            if "appliesIf" in place.shape.options:
                self._conditional.append((place, frame))
            yield

    def _hints(self, place: Place, has_help: bool) -> None:
        frame = ui.context.slot.parent
        self._slots.append((place, frame, ui.label().classes("mistake").props("role=alert")))
        if has_help and place.shape.help:
            ui.label(re.sub(r"`|; null for no limit", "", place.shape.help)).classes("help")

    def _redrawn(self, body: ui.element, draw: Callable[[], None], change: Callable[[], Any]) -> None:
        change()
        with body.clear():
            draw()
        self._draft.root.set(self._draft.settings)  # so that the new fields get their mistakes

    def _group(self, place: Place, name: str, has_help: bool) -> None:
        if place.shape.has_shorthand:
            self._shorthand(place, name, has_help)
            return

        def draw() -> None:
            if place.value is not None or not place.shape.is_nullable:
                self.settings_in(place)

        def switched(is_on: bool) -> None:
            self._redrawn(body, draw, lambda: place.choose(place.shape if is_on else None))

        if place.shape.is_nullable:
            ui.switch(
                name, value=place.value is not None, on_change=lambda event: switched(event.value)
            ).props("dense")
        self._hints(place, has_help)
        with box("nested") as body:
            draw()

    def _shorthand(self, place: Place, name: str, has_help: bool) -> None:
        def spelled_out() -> dict[str, Any]:
            if not place.value:
                return dict(place.shape.blank())
            is_path = "xpath" in place.shape.fields and is_xpath(inputs.words_in(place)[0])
            return {"xpath" if is_path else next(iter(place.shape.fields)): place.value}

        def draw(is_brief: bool = False) -> None:
            if isinstance(place.value, dict):
                with box("nested"):
                    self.settings_in(place, is_brief=is_brief)
                return
            with box("line"):
                named(inputs.alternatives(place), name)
                icon_button(
                    "tune",
                    f"More settings of {name}",
                    lambda: self._redrawn(body, draw, lambda: place.set(spelled_out())),
                )

        with box() as body:
            draw(is_brief=bool(place.parent and place.parent.shape.kind == "map"))  # a node has many fields
        self._hints(place, has_help)

    def _union(self, place: Place, name: str, has_help: bool, is_flat: bool = False) -> None:
        variants, key = place.shape.inner, place.shape.choosing_key

        def is_off() -> bool:
            return place.shape.is_nullable and place.value is None

        def draw() -> None:
            chosen = place.as_chosen()
            if is_off():
                return
            if chosen.shape.kind == "group":
                self.settings_in(chosen, but=key)
            else:
                self.setting(chosen, chosen.shape.title, is_bare=True)

        def picked(index: int) -> None:
            self._redrawn(body, draw, lambda: place.choose(None if index < 0 else variants[index]))

        if is_flat and key:
            name = variants[0].fields[key].title
            ui.label(name).classes("title")
        options = ({-1: "None"} if place.shape.is_nullable else {}) | {
            n: each.title for n, each in enumerate(variants)
        }
        chosen = -1 if is_off() else variants.index(place.shape.variant_for(place.value))
        named(inputs.select(options, chosen, picked), name)
        self._hints(place, has_help and bool(key))
        with box("variant" if is_flat else "nested") as body:
            draw()

    def _list(self, place: Place, name: str, has_help: bool) -> None:
        def items() -> list[Any]:
            return place.value if isinstance(place.value, list) else []

        def draw() -> None:
            for index in range(len(items())):
                item = place.child(index)
                with box("entry card"):
                    self.setting(item, f"{name} {index + 1}", is_bare=True)
                    icon_button(
                        "close",
                        f"Remove {name} {index + 1}",
                        lambda item=item: self._redrawn(body, draw, item.remove),
                    )

        body = self._collection(
            place, name, has_help, draw, lambda: place.set([*items(), place.shape.inner[0].blank()])
        )

    def _map(self, place: Place, name: str, has_help: bool) -> None:
        def entries() -> dict[str, Any]:
            return place.value if isinstance(place.value, dict) else {}

        def draw() -> None:
            for key in entries():
                self._map_entry(place, key, name, lambda change: self._redrawn(body, draw, change))

        body = self._collection(
            place, name, has_help, draw, lambda: place.set(entries() | {"": entries().get("", "")})
        )

    def _map_entry(
        self, place: Place, key: str, name: str, redrawn: Callable[[Callable[[], Any]], None]
    ) -> None:
        # The place follows its key as that is typed, so the value's control need not be redrawn.
        item = place.child(key)

        def renamed(new: str) -> None:
            is_taken = new != item.key and new in place.value
            key_input.props.set_bool("error", is_taken)
            key_input.props["error-message"] = "Taken"
            if not is_taken:
                old, item.key = item.key, new
                place.set({new if each == old else each: value for each, value in place.value.items()})

        with box("entry pair"):
            key_input = ui.input(
                value=key, placeholder="Name", on_change=lambda event: renamed(event.value.strip())
            )
            named(key_input.props(f"{FIELD} no-error-icon {'autofocus' * (not key)}"), f"Name in {name}")
            self.setting(item, f"Value in {name}", is_bare=True)
            icon_button("close", f"Remove from {name}", lambda: redrawn(item.remove))

    def _collection(
        self, place: Place, name: str, has_help: bool, draw: Callable[[], None], add: Callable[[], None]
    ) -> ui.element:
        with box("entries") as body:
            draw()
        named(button("Add", lambda: self._redrawn(body, draw, add), "add", "quiet"), f"Add to {name}")
        self._hints(place, has_help)
        return body


def _sentence(message: str) -> str:
    if message.startswith("is missing; add it"):
        return "This is needed."
    text = f"This {message}" if re.match("is |has |needs |works |holds |applies ", message) else message
    return text[:1].upper() + text[1:]
