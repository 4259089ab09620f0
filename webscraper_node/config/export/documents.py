"""The JSON Schemas and form layouts that are generated from the models."""

from collections.abc import Iterable
from typing import Any, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import WithDefaultSchema

from webscraper_node.config.base import CHOOSING_KEYS, Settings, choices_of, fields_of, is_nullable, models_in
from webscraper_node.config.export.unions import simplified
from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.node import Node
from webscraper_node.text.secrets.rules import AUTH_SECRETS

# The designer's controls, by a setting's name, wherever it stands.
_CONTROLS = {
    **dict.fromkeys((*AUTH_SECRETS, "secret_access_key", "session_token"), "password"),
    **dict.fromkeys(("file", "ca_bundle"), "file"),
    **dict.fromkeys(("query", "sql"), "sql"),
    **dict.fromkeys(("css", "xpath"), "alternatives"),
    "notes": "textarea",
    "urls": "lines",
    "connection": "connection",
    "node": "node",
    "extends": "base",
    "sampling": "radio",
}
# react-jsonschema-form throws on a widget that it does not have.
_STOCK_WIDGETS = {"password": "password", "radio": "radio", "textarea": "textarea", "sql": "textarea"}
_HOLDERS: dict[object, str] = {dict: "additionalProperties", list: "items"}
_FILE_ONLY = "extends"  # the stock form holds a whole node, and cannot read a base file
_TAKE_S3_CONNECTIONS = ("S3", "Destination")  # by title; any other group's `connection` is a SQL one

_CATCH_ALL = "Requests"  # takes the top-level settings that no section names
_SECTIONS = {
    "Preview and columns": ["preview", "columns"],
    "Data source": ["name", "extends", "source", "http.auth"],
    "Tags": ["output.include_tags", "output.exclude_tags", "output.main_only"],
    "Images": ["images", "preview.max_image_kb", "preview.image_count"],
    "Output": ["output"],
    "Overrides": ["extra"],
    _CATCH_ALL: ["http", "browser"],
    "Destination": ["destination", "expect", "dagster", "work_dir"],
    "Schedule": ["schedule", "incremental", "partitions"],
    "Pre-actions": ["pre_actions"],
    "Notes": ["notes"],
}
_OPEN_SECTIONS = ("Data source", "Tags", "Output")

# In these groups, all other settings are folded away.
_UPFRONT = {
    "source": ("method", "urls", "url", "parameters", "depth", "max_urls", "same_domain", "paging", "since"),
    "output": ("format", "criteria", "layout", "rows", "embedded", "explode", "flatten", "fields", "chunk"),
    "browser": ("render", "wait_for", "scroll", "click"),
    "http": (
        "timeout_s",
        "retries",
        "retry_delay_ms",
        "backoff_factor",
        "use_default_truststore",
        "ca_bundle",
    ),
}
# A setting applies if the other one's value matches the pattern.
_APPLIES_IF = {
    "images": ("output.format", "markdown|text|tags_json"),
    "images.formats": ("images.include", "true"),
    "preview.seed": ("preview.sampling", "random"),
    **dict.fromkeys(("preview.max_image_kb", "preview.image_count"), ("images.include", "true")),
    **dict.fromkeys(("source.body", "source.form"), ("source.http_method", "post|put|patch|delete")),
    **dict.fromkeys(
        ("browser.wait_for", "browser.scroll", "browser.click"), ("browser.render", "auto|always")
    ),
    "http.ca_bundle": ("http.use_default_truststore", "false"),
    "destination.connection": ("destination.path", "s3://.*"),
    "destination.format": ("destination.table", "none"),
    "destination.key": ("destination.mode", "merge|upsert|history"),
}


class _WithSectionDefaults(GenerateJsonSchema):
    def get_default_value(self, schema: WithDefaultSchema) -> Any:
        factory: Any = schema.get("default_factory")
        if not factory:
            return super().get_default_value(schema)
        # Of a variant only the choice, as a form would carry its other defaults over into the other variants.
        choices = choices_of(type(factory()))
        return dict(choices) if len(choices) == 1 else factory()


def setting_schemas() -> dict[str, dict[str, Any]]:
    return {"node": _schema(Node), "connections": _schema(ConnectionsFile)}


def form_layouts() -> dict[str, dict[str, Any]]:
    """uiSchema documents, by the conventions of react-jsonschema-form."""
    return {
        "node": {"ui:options": {"sections": _sections()}, **_layout([Node])},
        "connections": {"additionalProperties": _layout(connection_kinds())},
    }


def connection_kinds() -> list[type[Settings]]:
    return models_in(ConnectionsFile.model_fields["root"].annotation)


def settings_of(variants: list[type[Settings]]) -> dict[str, dict[type[Settings], FieldInfo]]:
    """Each setting of a section, with its definition in each variant that has it."""
    settings: dict[str, dict[type[Settings], FieldInfo]] = {}
    for model in variants:
        for name, field in fields_of(model).items():
            settings.setdefault(name, {})[model] = field
    return settings


def groups_in(fields: Iterable[FieldInfo]) -> list[type[Settings]]:
    return list(dict.fromkeys(model for field in fields for model in models_in(field.annotation)))


def _schema(model: type[BaseModel]) -> dict[str, Any]:
    """It names no dialect: it means the same in draft 7 and in 2020-12, and a validator may know only one."""
    schema: dict[str, Any] = simplified(model.model_json_schema(schema_generator=_WithSectionDefaults))
    return schema


def _sections() -> list[dict[str, Any]]:
    placed = {field for fields in _SECTIONS.values() for field in fields}
    unplaced = [name for name in Node.model_fields if name not in placed]
    sections = _SECTIONS | {_CATCH_ALL: _SECTIONS[_CATCH_ALL] + unplaced}
    return [
        {"title": title, "fields": fields, "open": title in _OPEN_SECTIONS}
        for title, fields in sections.items()
    ]


def _layout(variants: list[type[Settings]], path: str = "") -> dict[str, Any]:
    settings = settings_of(variants)
    upfront = [name for name in _UPFRONT.get(path, ()) if name in settings]
    layout: dict[str, Any] = {"ui:order": [*dict.fromkeys([*upfront, *settings]), "*"]}
    for name, by_model in settings.items():
        field, dotted = next(iter(by_model.values())), f"{path}.{name}".lstrip(".")
        entry: dict[str, Any] = {}  # labels and help are in the schema, where each variant has its own
        if dotted == "source.urls":
            entry["ui:title"] = "URL fetch method"
        options, models = _options(dotted, list(by_model)), groups_in(by_model.values())
        if isinstance(field.default, list) and not models:
            options["control"] = "chips"
        elif name in _CONTROLS and dotted != "destination.key":
            options["control"] = _CONTROLS[name]
        if dotted == _FILE_ONLY or (name in CHOOSING_KEYS and len(variants) > 1):  # the menu sets a choice
            entry["ui:widget"] = "hidden"
        elif widget := _STOCK_WIDGETS.get(options.get("control", "")):
            entry["ui:widget"] = widget
        if all(map(is_nullable, by_model.values())) and not models:
            entry["ui:emptyValue"] = None  # or emptying "Maximum URLs" would bring its default back
        if options:
            entry["ui:options"] = options
        if models:
            holder = _HOLDERS.get(get_origin(field.annotation))
            entry |= {holder: _layout(models, dotted)} if holder else _layout(models, dotted)
        layout[name] = entry
    return layout


def _options(dotted: str, owners: list[type[Settings]]) -> dict[str, Any]:
    group, _, name = dotted.rpartition(".")
    options: dict[str, Any] = {}
    is_required = any(fields_of(model)[name].is_required() for model in owners)
    if name not in _UPFRONT.get(group, [name]) and not is_required:
        options["folded"] = True
    if dotted in _APPLIES_IF:
        options["appliesIf"] = dict(zip(("setting", "matches"), _APPLIES_IF[dotted], strict=True))
    if name == "connection":
        titles = [model.model_config.get("title") or model.__name__ for model in owners]
        options["connectionType"] = {
            title: "s3" if title in _TAKE_S3_CONNECTIONS else "sql" for title in titles
        }
    return options
