"""The generated documents in schemas/ and ui_forms/, and the settings reference."""

import json
from pathlib import Path
from typing import Any

from webscraper_node.columns.json_schema import json_schema
from webscraper_node.config.export.documents import form_layouts, setting_schemas
from webscraper_node.config.export.reference import settings_reference
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.destinations.report import RunReport
from webscraper_node.extract.pages.extractor import PageExtractor
from webscraper_node.extract.pages.formats import AsTagsJson, AsText
from webscraper_node.model.column_types import struct_of

JSON_SCHEMA_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def export(folder: Path, reference: Path | None = None) -> list[Path]:
    schemas = setting_schemas() | {
        "records": _records_schema(),
        "run": {"$schema": JSON_SCHEMA_DIALECT, **RunReport.model_json_schema()},
    }
    documents = {folder / "schemas" / f"{name}.schema.json": schema for name, schema in schemas.items()}
    documents |= {folder / "ui_forms" / f"{name}.ui.json": layout for name, layout in form_layouts().items()}
    texts = {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}
    if reference:
        texts[reference] = settings_reference()
    with disk_errors(folder):
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
    return list(texts)


def _records_schema() -> dict[str, Any]:
    shapes = {
        "A page as Markdown or text": PageExtractor(AsText(), with_images=True).columns,
        "A page as tags_json": PageExtractor(AsTagsJson(()), with_images=True).columns,
    }
    return {
        "$schema": JSON_SCHEMA_DIALECT,
        "title": "Record",
        "description": "One record, as it stands in a JSONL file when no column is pinned to another type.",
        "anyOf": [
            json_schema(struct_of(columns))
            | {"title": title, "type": "object", "required": [name for name in columns if name != "images"]}
            for title, columns in shapes.items()
        ],
    }
