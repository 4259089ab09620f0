"""The JSON Schemas and form layouts that are generated from the models."""

from collections.abc import Iterable
from typing import Any, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import WithDefaultSchema

from webscraper_node.config.base import Settings, fields_of, models_in
from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.node import Node
from webscraper_node.text.secrets.rules import AUTH_SECRETS

JSON_SCHEMA_DIALECT = "https://json-schema.org/draft/2020-12/schema"

# By a setting's name, wherever it stands.
_WIDGETS = {
    **dict.fromkeys((*AUTH_SECRETS, "secret_access_key", "session_token"), "password"),
    **dict.fromkeys(("file", "ca_bundle"), "file"),
    **dict.fromkeys(("query", "sql"), "sql"),
    "notes": "textarea",
    "urls": "lines",
    "connection": "connection",
    "node": "node",
    "sampling": "radio",
}
_TAKE_S3_CONNECTIONS = ("S3", "Destination")  # by title; any other group's `connection` is a SQL one

_CATCH_ALL = "More configurations"  # takes the top-level settings that no section names
_SECTIONS = {
    "Schema type": ["preview", "columns"],
    "Data source": ["name", "source", "http.auth"],
    "Tags": ["output.include_tags", "output.exclude_tags", "output.main_only"],
    "Images": ["images"],
    "Output": ["output"],
    "Add configuration": ["extra"],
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
    "output": ("format", "criteria", "layout", "rows", "explode", "flatten", "fields", "chunk"),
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
        return factory() if factory else super().get_default_value(schema)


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
    return {"$schema": JSON_SCHEMA_DIALECT, **model.model_json_schema(schema_generator=_WithSectionDefaults)}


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
        entry: dict[str, Any] = {"ui:title": field.title, "ui:help": field.description}
        if dotted == "source.urls":
            entry["ui:title"] = "URL fetch method"
        if isinstance(field.default, list) and not groups_in(by_model.values()):
            entry["ui:widget"] = "chips"
        elif name in _WIDGETS and dotted != "destination.key":
            entry["ui:widget"] = _WIDGETS[name]
        if options := _options(dotted, list(by_model)):
            entry["ui:options"] = options
        if models := groups_in(by_model.values()):
            inner = _layout(models, dotted)
            entry |= {"additionalProperties": inner} if get_origin(field.annotation) is dict else inner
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
