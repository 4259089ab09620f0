"""The Launchpad: it opens in the shape of the node file, and what is edited there wins."""

from typing import Any

import dagster as dg

from webscraper_node.config.base import CHOOSING_KEYS, Settings, choices_of, models_in
from webscraper_node.config.files.loading import edited_node
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.config.node import Node
from webscraper_node.dagster.secret_routes import refuse_new_routes
from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets import PLAIN, SECRET

# These make the definitions themselves, so a run cannot change them.
_FIXED = ("name", "notes", "schedule", "partitions", "dagster")
ACCEPT, ACCEPT_COLUMNS = _SWITCHES = "accept", "accept_columns"  # of one run, and so no settings of the node


def config_schema(node: Node) -> dict[str, dg.Field]:
    prefilled: dict[str, Any] = node.shown() | {"extra": {}}
    switches = {ACCEPT: "Publish a result that was refused."}
    if node.dagster.io_manager_key:
        switches[ACCEPT_COLUMNS] = "Give changed columns to the IO manager. Alter or drop its table first."
    return {
        name: dg.Field(
            dg.Any, is_required=False, default_value=value, description=Node.model_fields[name].description
        )
        for name, value in prefilled.items()
        if name not in _FIXED
    } | {
        name: dg.Field(bool, is_required=False, default_value=False, description=description)
        for name, description in switches.items()
    }


def configured(node: Node, config: dict[str, Any]) -> Node:
    """A section that names only some of its settings keeps the node's values for the rest."""
    before, config = node.settings(), {name: value for name, value in config.items() if name not in _SWITCHES}
    _refuse_new_variables(config, before)
    settings = dict(before)
    for name, value in _with_hidden_restored(config, node.shown(), before).items():
        is_section = isinstance(value, dict) and isinstance(getattr(node, name), Settings)
        settings[name] = _merged(getattr(node, name), before[name], value) if is_section else value
    if isinstance(settings.get("extra"), dict):
        try:
            settings = apply_overrides(settings, settings.pop("extra"))
        except ValueError as error:
            raise ConfigError(f"Launchpad extra: {error}") from None
    for name in before:
        if isinstance(getattr(node, name), Settings) and isinstance(settings[name], dict):
            settings[name] = _without_leftovers(node, name, settings[name])
    edited = edited_node(node, settings, "Launchpad")
    for name in _FIXED:
        if getattr(edited, name) != getattr(node, name):
            raise ConfigError(f"Launchpad {name}: a run cannot change it; edit the node file")
    if edited.browser.executable not in (None, node.browser.executable):
        raise ConfigError("Launchpad browser.executable: only a node file can name a program; put it there")
    if (after := edited.settings()) != before:
        refuse_new_routes(before, after)
    return edited


def _merged(old: Settings, before: dict[str, Any], edited: dict[str, Any]) -> dict[str, Any]:
    """A group inside the section keeps its other settings too, unless the edit makes it another kind of group."""
    merged = before | edited
    for name, value in edited.items():
        inner = getattr(old, name, None) if name in before else None
        if isinstance(inner, Settings) and isinstance(value, dict) and value.keys() <= before[name].keys():
            choices = (key for key in CHOOSING_KEYS if key in value)
            if all(str(value[key]).strip().lower() == before[name][key] for key in choices):
                merged[name] = _merged(inner, before[name], value)
    return merged


def _refuse_new_variables(config: dict[str, Any], settings: dict[str, Any]) -> None:
    """Being allowed to launch a run must not mean being able to read the deployment's whole environment."""
    known = SECRET.findall(str(settings | {"notes": ""}))
    new = [match for match in SECRET.finditer(str(config)) if match[1] not in known]
    for match in (*new, *PLAIN.finditer(str(config))):
        raise ConfigError(f"Launchpad: {match[0]} is not read here; put it in the node file")


def _without_leftovers(node: Node, name: str, edited: dict[str, Any]) -> dict[str, Any]:
    """Where another variant is chosen, the old one's defaults and its own settings go, unless they were edited."""
    old: Settings = getattr(node, name)
    new = _variant(name, edited)
    if new is None or isinstance(old, new):
        return edited
    before = old.model_dump(mode="json")
    shared = old.model_dump(exclude_defaults=True).keys() & new.model_fields.keys()
    return {
        key: value for key, value in edited.items() if key in shared or (key, value) not in before.items()
    }


def _variant(name: str, section: dict[str, Any]) -> type[Settings] | None:
    for model in models_in(Node.model_fields[name].annotation):
        if any(str(section.get(key)).strip().lower() == choice for key, choice in choices_of(model)):
            return model
    return None


def _with_hidden_restored(edited: Any, shown: Any, real: Any) -> Any:
    if edited == shown:
        return real
    if isinstance(edited, dict) and isinstance(shown, dict):
        return {
            key: _with_hidden_restored(item, shown.get(key), real.get(key)) for key, item in edited.items()
        }
    if isinstance(edited, list) and isinstance(shown, list):
        return [real[shown.index(item)] if item in shown else item for item in edited]
    return edited
