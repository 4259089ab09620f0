"""Pydantic's errors, reworded to name the setting, the bad value and the way out."""

import re
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from webscraper_node.config.base import (
    TAKES_SECRETS,
    SettingPath,
    Settings,
    choices_of,
    fields_of,
    is_marked,
    is_nullable,
    models_in,
    variant_tag,
)
from webscraper_node.text.secrets import SECRET
from webscraper_node.text.secrets.rules import hide_in_urls

_EXPECTED = {
    "int": "a whole number, such as 10",
    "float": "a number, such as 0.5",
    "finite": "a number, such as 0.5",
    "bool": "true or false",
    "string": "one piece of text",
    "list": "a list, such as [a, b]",
    "dict": "`name: value` pairs",
    "model": "`name: value` pairs",
}


class Mistake(NamedTuple):
    path: SettingPath
    message: str
    name_shown: bool = True  # a missing space or a stray comma turns a typed password into a name

    @property
    def setting(self) -> str:
        path = self.path if self.name_shown else self.path[:-1]
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


class _Location(NamedTuple):
    path: SettingPath
    field: FieldInfo | None
    owner: type[BaseModel]  # the model that has, or lacks, the last setting of the path
    siblings: list[type[Settings]]  # the variants that could stand in its place
    inside: list[type[Settings]]  # the groups of settings that it could hold


def explain(error: ValidationError, root: type[BaseModel]) -> list[Mistake]:
    mistakes: dict[SettingPath, Mistake] = {}
    for details in error.errors():
        mistake = _explain(details, root)
        message = hide_in_urls(mistake.message)
        mistakes.setdefault(mistake.path, mistake._replace(message=message))
    return list(mistakes.values())


def _explain(details: ErrorDetails, root: type[BaseModel]) -> Mistake:
    place = _locate(details["loc"], root)
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    if kind == "setting":
        return Mistake((*place.path, *context["path"]), context["message"])
    if kind == "variant":
        key = context["key"]
        if not isinstance(value, dict) and "root" in root.model_fields:  # it may be a password
            return Mistake(place.path, f"this is not valid; write {_EXPECTED['dict']}")
        if isinstance(value, dict) and key not in value:
            return Mistake((*place.path, key), f"is missing; use one of {context['choices']}")
        choice = value[key] if isinstance(value, dict) else value
        return Mistake((*place.path, key), _not_a_choice(choice, context["choices"].split(", ")))
    is_private = _may_hold_secrets(place, root)
    if is_private and len(place.path) > 1:
        is_bad_name = kind == "extra_forbidden" or details["loc"][-1] == "[key]"
        if value is None or (is_bad_name and re.search(r"[\s:=]", str(place.path[-1]))):
            advice = (
                "has an entry that is not `name: value`; fix it, and put quotes around a value with a comma"
            )
            return Mistake(place.path, advice, name_shown=False)
    return Mistake(place.path, _message(details, place, root, is_private))


def _message(details: ErrorDetails, place: _Location, root: type[BaseModel], is_private: bool) -> str:
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind == "extra_forbidden":
        return _unknown(place, root)
    if kind == "missing":
        return f"is missing; add it. {place.field.description if place.field else ''}".strip()
    if kind.endswith("too_short"):
        return "is empty; give at least one value"
    if kind.startswith(("greater_than", "less_than")) and place.field:
        excess = (
            "small" if kind.startswith("greater") else "many" if place.field.annotation is int else "large"
        )
        return f"{value} is too {excess}; use {allowed_range(place.field)}"
    if not is_private and isinstance(value, str) and (secret := SECRET.fullmatch(value)):
        return f"{value} is a secret, but this setting is not hidden; if it is not secret, use ${{plain:{secret[1]}}}"
    if kind == "literal_error":
        return _not_a_choice(value, re.findall("'(.*?)'", context["expected"]))
    expected = _EXPECTED.get(kind.partition("_")[0])
    if expected is None:
        return details["msg"]
    if kind.startswith("model") and place.inside:
        expected += f", with the names {', '.join(fields_of(place.inside[0]))}"
    elif place.field and is_nullable(place.field) and not is_private:
        expected += ", or null"
    if value is None:
        return f"has no value; write {expected}"
    is_shown = isinstance(value, str | float | int) and not is_private
    return f"{f'{value!r:.60}' if is_shown else 'this'} is not valid; write {expected}"


def _may_hold_secrets(place: _Location, root: type[BaseModel]) -> bool:
    if "root" in root.model_fields:  # connections.yaml
        return True
    fields = [place.field, *(field for model in place.inside for field in model.model_fields.values())]
    return len(place.path) > 1 and any(field and is_marked(field, TAKES_SECRETS) for field in fields)


def _locate(location: SettingPath, root: type[BaseModel]) -> _Location:
    wrapped = root.model_fields.get("root")
    candidates: list[Any] = models_in(wrapped.annotation) if wrapped else [root]
    variants = candidates
    place = _Location((), None, root, [], [])
    for part in location:
        if isinstance(part, str) and re.fullmatch(r"<\w+>", part):
            candidates = [model for model in candidates if part in _tags_of(model)]
        elif part != "[key]":
            owner = candidates[0] if candidates else place.owner
            field = fields_of(owner).get(str(part)) if candidates else None
            place = _Location((*place.path, part), field or place.field, owner, variants, [])
            if field:
                variants = candidates = models_in(field.annotation)
    return place._replace(inside=candidates)


def _tags_of(model: type[Settings]) -> list[str]:
    return [variant_tag(name) for name in (model.__name__, *(choice for _, choice in choices_of(model)))]


def _not_a_choice(value: Any, choices: list[str]) -> str:
    shown = f"{value!r:.60} is not a choice" if isinstance(value, str) else "needs one word"
    return f"{shown}; use {'one of ' * (len(choices) > 1)}{', '.join(choices)}"


def _unknown(place: _Location, root: type[BaseModel]) -> str:
    name = str(place.path[-1])
    homes = [pair for model in place.siblings if name in fields_of(model) for pair in choices_of(model)]
    if homes:
        return f"applies only when {homes[0][0]} is {' or '.join(c for _, c in homes)}; remove it, or change that"
    if len(place.path) <= 2 and "root" not in root.model_fields:
        for section, field in root.model_fields.items():
            if any(name in fields_of(model) for model in models_in(field.annotation)):
                return f"is not a setting here; it belongs under {section}"
        if name in root.model_fields:
            return "is not a setting here; it belongs at the top level, without indentation"
        if name.partition(".")[0] in root.model_fields:
            return "is not a setting here; a dotted key belongs under extra"
    known = list(fields_of(place.owner))
    if close := get_close_matches(name.lower(), known, n=1):
        return f"is not a setting; did you mean {close[0]}?"
    return f"is not a setting; use one of {', '.join(known)}"


def allowed_range(field: FieldInfo) -> str:
    bounds = {
        name: getattr(m, name) for m in field.metadata for name in ("ge", "gt", "le") if hasattr(m, name)
    }
    if not bounds:
        return ""
    if "gt" in bounds:
        return f"more than {bounds['gt']}" + (f", up to {bounds['le']}" if "le" in bounds else "")
    return f"{bounds['ge']} to {bounds['le']}" if "le" in bounds else f"{bounds['ge']} or more"
