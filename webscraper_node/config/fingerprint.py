"""The hash of the settings that shape the data. It is stored, so how it is made must never change."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any

from webscraper_node.config.base import SHAPES_DATA, Settings, is_marked

# What is left out of the hash, so that a new password is no change of settings. These are not rules for showing.
_NAME_LEFT_OUT = re.compile(r"auth|cookie|token|key|secret|password|session", re.IGNORECASE)
_AUTH_LEFT_OUT = ("password", "token", "key", "client_secret")
_URL_PART_LEFT_OUT = re.compile(r"^((?:\w+://)?[^/:@]*:)(?!\$\{)[^/]+@")
_VARIABLE = re.compile(r"\$\{[A-Za-z_]\w*\}")


def fingerprint_of(node: Settings, sections: Collection[str], code: str | None = None) -> str:
    """`code` is a digest of the user's function, which counts as a part of `output`."""
    shaping = _shaping(node, _without_passwords(node.model_dump(mode="json")))
    if code:
        shaping["output"] |= {"code": code}
    chosen = {name: shaping[name] for name in shaping if name in sections or not sections}
    return hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest()[:16]


def _without_passwords(settings: dict[str, Any]) -> dict[str, Any]:
    http, source = settings["http"], settings["source"]
    auth = http["auth"] or {}
    groups: list[Any] = [auth.get("fields"), http["headers"], *map(source.get, ("headers", "form", "body"))]
    for named in groups:
        for name, value in named.items() if isinstance(named, dict) else ():
            if isinstance(value, str) and _NAME_LEFT_OUT.search(name):
                named[name] = _left_out(value)
    for name in auth.keys() & _AUTH_LEFT_OUT:
        auth[name] = _left_out(auth[name])
    if http["proxy"]:
        http["proxy"] = _without_password(http["proxy"])
    if "url" in source:
        source["url"] = _without_password(source["url"])
    elif isinstance(source["urls"], list):
        source["urls"] = list(map(_without_password, source["urls"]))
    return settings


def _without_password(url: str) -> str:
    return _URL_PART_LEFT_OUT.sub(r"\1***@", url) if "@" in url else url


def _left_out(value: str) -> str:
    return value if not value or _VARIABLE.search(value) else "***"


def _shaping(model: Settings, settings: dict[str, Any]) -> dict[str, Any]:
    """The marked settings that differ from their defaults, so that a new setting changes no fingerprint."""
    changed = model.model_dump(mode="json", exclude_defaults=True)
    shaping = {}
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if is_marked(field, SHAPES_DATA):
            shaping[name] = _only(changed[name], settings[name]) if name in changed else None
        elif isinstance(value, Settings):
            shaping[name] = _shaping(value, settings[name])
    return {name: value for name, value in shaping.items() if value not in (None, {})}


def _only(changed: Any, shown: Any) -> Any:
    return {key: _only(changed[key], shown[key]) for key in changed} if isinstance(changed, dict) else shown
