"""Dagster's `{{ }}` templates in a component's attributes.

Dagster's own resolving would turn the text "1.10" into a number and show every variable in the Launchpad. So only
what is between the braces goes to Dagster, and a variable becomes `${VAR}`.
"""

import os
import re
from dataclasses import replace
from datetime import date
from pathlib import PurePath
from typing import Any

import dagster as dg

from webscraper_node.config.base import TAKES_SECRETS, SettingPath, Settings, fields_of, is_marked, models_in
from webscraper_node.config.files.yaml_file import YamlDocument
from webscraper_node.config.node import Node
from webscraper_node.errors import ConfigError

_TEMPLATE = re.compile(r"(?P<blocks>\{%.*%\})|\{\{(?P<expression>(?:(?!\{\{).)*?)\}\}", re.DOTALL)
_VARIABLE = re.compile(r"""\s*env(?:\.(\w+)|\(\s*["'](\w+)["']\s*\))\s*""")
_NAME = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])([A-Za-z_]\w*)""")
# In these `{{` is also how a brace is written, so only a name that Dagster knows makes a template.
_WITH_BRACES = (("notes",), ("source", "body"), ("source", "form"), ("source", "url"), ("source", "headers"))


def resolved(document: YamlDocument, context: dg.ResolutionContext) -> YamlDocument:
    def resolve(value: Any, path: SettingPath) -> Any:
        if isinstance(value, dict):
            return {key: resolve(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [resolve(item, (*path, index)) for index, item in enumerate(value)]
        if not (path and isinstance(value, str) and _TEMPLATE.search(value)):
            return value
        try:
            return _filled(value, path[1:] if path[:1] == ("extra",) and path[1:] else path, context)
        except ValueError as error:
            raise ConfigError(f"{document.place_of(path)} {'.'.join(map(str, path))}: {error}") from None

    return replace(document, data=resolve(document.data, ()))


def _filled(text: str, keys: SettingPath, context: dg.ResolutionContext) -> Any:
    path = (*str(keys[0]).split("."), *keys[1:])  # under `extra`, the first key is dotted
    is_secret = _takes_secrets(Node, path)
    has_braces = path[:1] in _WITH_BRACES or path[:2] in _WITH_BRACES

    def value_of(found: re.Match[str]) -> Any:
        if variable := _VARIABLE.fullmatch(found["expression"] or ""):
            return f"${{{'' if is_secret else 'plain:'}{variable[1] or variable[2]}}}"
        names = set(filter(None, _NAME.findall(found[0])))
        if not (names & context.scope.keys() if has_braces else names):
            return found[0]
        return _evaluated(found, context, is_secret)

    if (whole := _TEMPLATE.match(text)) and whole.end() == len(text):
        return value_of(whole)
    return _TEMPLATE.sub(lambda found: str(value_of(found)), text)


def _evaluated(found: re.Match[str], context: dg.ResolutionContext, is_secret: bool) -> Any:
    environment = _Environment()
    # In a list, or after a mark, text stays text.
    template = f"<{found[0]}" if found["blocks"] else f"{{{{ [{found['expression']}] }}}}"
    try:
        result = context.with_scope(env=environment).resolve_value(template)
    except Exception as error:  # whatever the user's expression raised
        raise ValueError(f"{found[0]} fails: {str(error).strip().splitlines()[-1]}") from None
    value = result[1:] if found["blocks"] else result[0]
    if isinstance(value, date | PurePath):
        value = str(value)
    if not isinstance(value, str | int | float | list | dict | None):
        raise ValueError(f"{found[0]} gives no value; it can use {', '.join(context.scope)}")
    return environment.hidden_in(value, found[0]) if is_secret else value


class _Environment:
    """Dagster's `env`, noting what is read."""

    def __init__(self) -> None:
        self._read: dict[str, str] = {}

    def __call__(self, name: str, *default: Any, **by_name: Any) -> Any:
        if name not in os.environ:
            return next(iter((*default, *by_name.values())), f"${{{name}}}")
        self._read[name] = os.environ[name]
        return self._read[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("jinja"):
            raise AttributeError(name)
        return self(name, None)

    def hidden_in(self, result: Any, template: str) -> Any:
        names = {value: name for name, value in self._read.items() if value}
        text = str(result)
        if names and isinstance(result, str):
            values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
            if (hidden := re.sub(values, lambda found: f"${{{names[found[0]]}}}", text)) != text:
                return hidden
        if names and text not in template:  # which it is, if a variable only chose between two texts
            raise ValueError(
                f"{template} changes a variable, which could then not be kept secret; "
                "put the final value in the variable"
            )
        return result


def _takes_secrets(model: type[Settings], path: SettingPath) -> bool:
    name, *rest = (part for part in path if isinstance(part, str))
    if (field := fields_of(model).get(name)) is None or name == "notes":
        return False
    inner = models_in(field.annotation)
    if rest and any(rest[0] in fields_of(each) for each in inner):
        return any(_takes_secrets(each, tuple(rest)) for each in inner)
    return is_marked(field, TAKES_SECRETS)
