"""A preview's columns, whose types can be changed and pinned."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui
from pydantic import ValidationError

from webscraper_node.columns.convert import to_text
from webscraper_node.config.files.messages import explain
from webscraper_node.config.files.pinning import with_types
from webscraper_node.config.sections.columns import Column
from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.shapes import node_shape
from webscraper_node.designer.views.form import Form
from webscraper_node.designer.views.inputs import select
from webscraper_node.designer.views.parts import banner, box, button, dialog, icon_button, named
from webscraper_node.engine.preview import Preview
from webscraper_node.model.column_types import SCALAR_KINDS
from webscraper_node.text.plurals import counted

_SHOWN = 200


def appearance(sample: Preview, pinned: dict[str, Any]) -> list[Any]:
    """All that `show_schema` shows."""
    rows = [(name, _type_of(name, sample, pinned), _remark_on(name, sample)) for name in sample.columns]
    return [pinned, _drift_in(sample), rows]


def _type_of(name: str, sample: Preview, pinned: dict[str, Any]) -> str:
    pin = pinned.get(name)
    return str((pin.get("type") if isinstance(pin, dict) else pin) or sample.columns[name])


def _remark_on(name: str, sample: Preview) -> str:
    values = (record[name] for record in sample.records if record.get(name) is not None)
    return sample.notes.get(name) or to_text(next(values, ""))[:200]


def _drift_in(sample: Preview) -> list[str]:
    return [line for line in sample.drift if not line.endswith("is not pinned")]  # the pins show that


def show_schema(sample: Preview, pinned: dict[str, Any], on_change: Callable[[dict[str, Any]], None]) -> None:
    type_of = partial(_type_of, sample=sample, pinned=pinned)

    def pin(name: str, type_: str) -> None:
        on_change(with_types(pinned, {name: type_}))

    def pin_all() -> None:
        on_change(with_types(pinned, {name: type_of(name) for name in sample.columns}))

    with box("line"):
        ui.label(
            f"{counted(len(sample.columns), 'column')}. A pinned type holds in every run: a value that does not fit fails the run."
        ).classes("muted grow")
        button("Unpin all", lambda: on_change({})).set_visibility(bool(pinned))
        button("Pin all", pin_all, "push_pin")
    for line in _drift_in(sample):
        banner(line, "warn")
    with box("schema"):
        for name in list(sample.columns)[:_SHOWN]:
            with box("schema-row"):
                ui.label(name).classes("strong clip")
                types = {type_: type_ for type_ in (*SCALAR_KINDS, str(sample.columns[name]), type_of(name))}
                named(select(types, type_of(name), partial(pin, name)), f"Type of {name}")
                if name in pinned:
                    rest = {key: each for key, each in pinned.items() if key != name}
                    icon_button("push_pin", f"Unpin {name}", lambda rest=rest: on_change(rest)).classes(
                        "pinned"
                    )
                else:
                    icon_button("o_push_pin", f"Pin {name}", lambda name=name: pin(name, type_of(name)))
                icon_button(
                    "tune", f"How to read {name}", lambda name=name: _edit_pin(name, pinned, on_change)
                )
                ui.label(_remark_on(name, sample)).classes("note" if name in sample.notes else "muted clip")


def _edit_pin(name: str, pinned: dict[str, Any], on_change: Callable[[dict[str, Any]], None]) -> None:
    """Its date format, decimal mark and so on."""
    pin = pinned.get(name)
    settings = pin if isinstance(pin, dict) else {"type": pin} if pin else {}
    draft = Draft(settings, node_shape().fields["columns"].inner[0])
    form = Form(draft, {})

    def check() -> None:
        mistakes = []
        try:
            Column.model_validate(draft.settings)
        except ValidationError as error:
            mistakes = explain(error, Column)
        with trouble.clear():
            for mistake in form.update(mistakes):
                banner(mistake.message, "bad")
        applier.set_enabled(not mistakes)

    def apply() -> None:
        window.close()
        pins = pinned | {name: draft.settings}
        on_change({key: each for key, each in pins.items() if key != name or each})

    with dialog(f"How to read {name}") as window:
        form.settings_in(draft.root, but="from")
        trouble = box()
        with box("line end"):
            button("Cancel", window.close)
            applier = button("Apply", apply, look="primary")
    draft.listeners.append(check)
