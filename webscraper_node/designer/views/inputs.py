"""The control for each kind of single setting."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from webscraper_node.config.base import COMMA_SEPARATED, Bare, as_typed
from webscraper_node.config.files.yaml_file import parse_yaml
from webscraper_node.config.files.yaml_text import on_one_line
from webscraper_node.designer.model.draft import Place, is_true
from webscraper_node.designer.views.parts import FIELD, named
from webscraper_node.errors import ConfigError

_split: Callable[..., list[str]] = COMMA_SEPARATED.func
_SPELLED = {"top_n": "Top N", "turbohtml": "turbohtml", "markdownify": "markdownify"}
_ACRONYMS = {"csv", "json", "jsonl", "get", "post", "put", "patch", "delete", "sql"}


def control(place: Place, name: str) -> None:
    build: Callable[[Place], ui.element] = (
        _BY_WIDGET.get(place.shape.widget or "") or _BY_KIND[place.shape.kind]
    )
    named(build(place), name)


def select(options: dict[Any, str], value: Any, on_change: Callable[[Any], Any]) -> ui.select:
    return ui.select(options, value=value, on_change=lambda event: on_change(event.value)).props(
        f"{FIELD} options-dense"
    )


def text_input(place: Place) -> ui.input:
    shown = place.shown
    made = ui.input(value="" if shown is None else str(shown)).props(FIELD)
    if place.shape.default not in (None, "") and not place.shape.is_nullable:
        made.props["placeholder"] = as_typed(place.shape.default)

    def show_mask_again() -> None:
        if "*" in (made.value or "") and place.shown != place.effective:
            made.value = str(place.shown)

    made.on("blur", show_mask_again)
    return made.on_value_change(lambda event: place.set_shown(_as_value(place, event.value)))


def _as_value(place: Place, text: str | None) -> str | None:
    if not text:
        return "" if place.parent and place.parent.shape.kind == "map" else None
    return Bare(text.strip()) if place.shape.kind == "number" else text


def _number(place: Place) -> ui.input:
    made = text_input(place).props("inputmode=decimal")
    return made.props('placeholder="No limit"') if "null for no limit" in place.shape.help else made


def _password(place: Place) -> ui.input:
    made = text_input(place).props("autocomplete=new-password")

    def conceal() -> None:  # a ${VAR} is only a name
        made.props["type"] = "text" if (made.value or "$").startswith("$") else "password"

    conceal()
    return made.on_value_change(conceal)


def _switch(place: Place) -> ui.switch:
    return ui.switch(
        place.shape.title,
        value=is_true(place.effective),
        on_change=lambda event: place.set(as_typed(event.value)),
    ).props("dense")


def _choices(place: Place) -> tuple[dict[Any, str], Any]:
    options: dict[Any, str] = {"": "Automatic"} if place.shape.is_nullable else {}
    for choice in place.shape.choices:
        options[choice] = _SPELLED.get(choice) or (
            choice.upper() if choice in _ACRONYMS else choice.replace("_", " ").capitalize()
        )
    chosen = str(place.effective or "").strip().lower()
    return options, chosen if chosen in options else None


def _choice(place: Place) -> ui.select:
    return select(*_choices(place), lambda value: place.set(value or None))


def _radio(place: Place) -> ui.radio:
    options, chosen = _choices(place)
    return ui.radio(options, value=chosen, on_change=lambda event: place.set(event.value)).props(
        "inline dense"
    )


def words_in(place: Place) -> list[str]:
    shown = place.shown
    if isinstance(shown, list):
        return [str(word) for word in shown if word is not None]
    return [str(shown)] if shown else []


def _chips(place: Place) -> ui.input_chips:
    def changed(words: list[str]) -> None:
        if place.dotted.endswith("_tags") and (parts := _split(words)) != words:
            made.value = parts
        else:
            place.set_shown(list(words))

    words = _split(words_in(place)) if place.dotted.endswith("_tags") else words_in(place)
    made = ui.input_chips(
        value=words, new_value_mode="add-unique", on_change=lambda event: changed(event.value or [])
    )
    return made.props(f'{FIELD} placeholder="Type, then Enter"')


def _lines(place: Place) -> ui.textarea:
    made = ui.textarea(value="\n".join(words_in(place)), placeholder="One URL on each line").props(
        f"{FIELD} autogrow"
    )
    return made.classes("lines").on_value_change(lambda event: place.set_shown(lines_of(event.value)))


def alternatives(place: Place) -> ui.input:
    """One on each line, if the setting takes several. A single one is saved as text, and not as a list."""
    if next(iter(place.shape.fields.values()), place.shape).kind != "words":
        return text_input(place)

    def changed(text: str) -> None:
        lines = lines_of(text)
        place.set_shown(lines if len(lines) > 1 else _as_value(place, "".join(lines)))

    made = ui.textarea(value="\n".join(words_in(place)), on_change=lambda event: changed(event.value))
    return made.props(f"{FIELD} autogrow").classes("mono")


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _textarea(place: Place) -> ui.textarea:
    made = ui.textarea(value=place.shown or "", on_change=lambda event: place.set_shown(event.value))
    return made.props(f"{FIELD} autogrow").classes("prose-input")


def _sql(place: Place) -> ui.codemirror:
    made = ui.codemirror(str(place.shown or ""), language="SQL", line_wrapping=True).classes("code-input")
    return made.on_value_change(lambda event: place.set_shown(event.value or None))


def _any(place: Place) -> ui.textarea:
    def changed(text: str) -> None:
        value: Any = Bare(text) if text else None
        if text.lstrip().startswith(("[", "{", '"')):
            try:
                value = parse_yaml(text, "").data
            except ConfigError:  # it is still being typed; the model says what is wrong with it
                value = text
        place.set_shown(value)

    shown = place.shown
    text = "" if shown is None else shown if isinstance(shown, str) else on_one_line(shown)
    return ui.textarea(value=text, on_change=lambda event: changed(event.value)).props(f"{FIELD} autogrow")


_BY_KIND: dict[str, Callable[[Place], ui.element]] = {
    "text": text_input,
    "number": _number,
    "boolean": _switch,
    "choice": _choice,
    "words": _chips,
    "any": _any,
}
_BY_WIDGET: dict[str, Callable[[Place], ui.element]] = {
    "password": _password,
    "radio": _radio,
    "lines": _lines,
    "alternatives": alternatives,
    "textarea": _textarea,
    "sql": _sql,
}
