"""The node's form, in the sections that its layout gives."""

import json
from collections.abc import Callable, Set
from typing import Any

from nicegui import ui

from webscraper_node.config.export.documents import form_layouts
from webscraper_node.config.files.messages import Mistake
from webscraper_node.designer.model.draft import Place
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.views.form import Form
from webscraper_node.designer.views.inputs import select
from webscraper_node.designer.views.parts import banner, box, button, errors_shown, fold, named
from webscraper_node.designer.views.references import References


class Sections:
    def __init__(self, file: NodeFile) -> None:
        self._file = file
        layout = form_layouts()["node"]["ui:options"]["sections"]
        placed = [field for section in layout for field in section["fields"]]
        widgets = References(file.project, file.folder).widgets | {"base": self._base}
        self._form = Form(file.draft, widgets, placed)
        self._homeless = box("stack padded")
        self._sections = [_FormSection(section, file, self._form) for section in layout]
        file.draft.listeners.append(self._update)
        file.draft.redrawers.append(self._redraw)
        self._update()

    def change(self, settings: dict[str, Any]) -> None:
        """Set dotted settings from outside the form, and scroll to the last."""
        self._file.draft.change(settings)
        self._homeless.client.run_javascript(f"designer.reveal({json.dumps(list(settings)[-1])})")

    def _base(self, place: Place, name: str) -> None:
        file = self._file

        def chosen(base: str) -> None:
            if base != (file.extends or ""):
                with trouble.clear(), errors_shown(file.readable):
                    file.extend(base or None)
                picker.value = file.extends or ""

        options = {"": "None"} | {each: each for each in (*file.possible_bases(), file.extends) if each}
        picker = named(select(options, file.extends or "", chosen), name)
        trouble = box()
        if file.extends:
            ui.label("The form shows its settings too. Only what differs is saved here.").classes("help")

    def _redraw(self, changed: Set[str]) -> None:
        for section in self._sections:
            if any(field.partition(".")[0] in changed for field in section.fields):
                section.draw()

    def _update(self) -> None:
        for section in self._sections:
            section.update()
        with self._homeless.clear():
            for mistake in self._form.update(self._file.mistakes):
                with banner(f"{mistake.setting}: {mistake.message}", "bad"):
                    if mistake.message.startswith(("is not a setting", "applies only when")):
                        button("Remove", self._remover(mistake), look="quiet")

    def _remover(self, mistake: Mistake) -> Callable[[], None]:
        def without(value: Any, path: tuple[Any, ...]) -> Any:
            if isinstance(value, list):
                return [without(item, path[1:]) if n == path[0] else item for n, item in enumerate(value)]
            if not isinstance(value, dict):
                return value
            return {
                key: without(item, path[1:]) if key == path[0] else item
                for key, item in value.items()
                if (key,) != path
            }

        draft = self._file.draft
        return lambda: draft.root.set(without(draft.settings, mistake.path))


class _FormSection:
    def __init__(self, layout: dict[str, Any], file: NodeFile, form: Form) -> None:
        self.fields: list[str] = layout["fields"]
        self._draft = file.draft
        self._form = form
        self._title = layout["title"]
        self._expansion = (
            ui.expansion(self._title, value=layout["open"]).props(":duration=120").classes("section")
        )
        self.draw()

    def draw(self) -> None:
        self._drawn = [place.dotted for place in self._places()]
        with self._expansion.clear(), box("fields"):
            for index, place in enumerate(self._places()):
                is_whole = place.shape.kind in ("group", "union") and not place.shape.is_nullable
                if is_whole and (index == 0 or place.shape.title == self._title):
                    self._form.group_in_section(place)
                elif is_whole:
                    with fold(place.shape.title, place.is_set):
                        self._form.group_in_section(place)
                else:
                    self._form.setting(place, is_untitled=place.shape.title == self._title)

    def update(self) -> None:
        places = self._places()
        if self._drawn != [place.dotted for place in places]:
            self.draw()
        self._expansion.set_visibility(any(map(self._form.applies, places)))
        is_edited = any(place.is_set for place in places)
        self._expansion.classes(add="edited") if is_edited else self._expansion.classes(remove="edited")

    def _places(self) -> list[Place]:
        return [place for field in self.fields if (place := self._draft.find(field))]
