"""`extends`: a node file that starts from the settings of another file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from webscraper_node.config.base import (
    CHOOSING_KEYS,
    SettingPath,
    Settings,
    as_typed,
    choices_of,
    fields_of,
    is_nullable,
    models_in,
)
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.config.files.yaml_file import YamlDocument, read_yaml
from webscraper_node.config.node import Node
from webscraper_node.config.variables import expand_plain
from webscraper_node.errors import ConfigError

EXTENDS = "extends"
BASE_ENDINGS = (".base.yaml", ".base.yml")

_Group = dict[str, Any]
_READS_A_FIELD_BY = {"css", "xpath", "json_ld", "value"}  # a field has one of these


class Bases:
    """The files that a node file extends, nearest first, and the settings that they give together."""

    def __init__(self, document: YamlDocument, folder: Path) -> None:
        self._document = document
        self.files = _read_chain(document, folder)
        self._inherited: _Group = {}
        for base in reversed(self.files.values()):
            self._inherited = _with_extra_applied(base, self.merged(base.data))
            self._inherited.pop("name", None)

    def merged(self, own: _Group) -> _Group:
        """The settings of a file, laid over those that it inherits."""
        merged: _Group = _merged(self._inherited, _without_extends(own), _NODE)
        return merged

    def own(self, settings: _Group, typed: _Group) -> _Group:
        """What a file must say to have these settings. What it has `typed` stays, even if a base says the same."""
        if not self.files:
            return settings
        return {EXTENDS: typed[EXTENDS], **_difference(self._inherited, settings, typed, _NODE)}

    def source_of(self, path: SettingPath) -> YamlDocument:
        """The file that gives this setting, or else the node's own."""
        documents = (self._document, *self.files.values())
        return next((each for each in documents if _states(each.data, path)), self._document)


def _read_chain(document: YamlDocument, folder: Path) -> dict[Path, YamlDocument]:
    chain: dict[Path, YamlDocument] = {}
    while (name := document.data.get(EXTENDS)) is not None:
        place = f"{document.place_of((EXTENDS,))} {EXTENDS}:"
        if not isinstance(name, str) or not name.strip():
            raise ConfigError(f"{place} needs the path of one file, such as shop.base.yaml")
        try:
            path = Path(os.path.normpath(folder / expand_plain(name).replace("\\", "/")))
        except ValueError as error:
            raise ConfigError(f"{place} {error}") from None
        if not os.path.isfile(path):  # noqa: PTH113, as Path's raises for a name that is too long
            raise ConfigError(f"{place} there is no file {path}; give its path from this file's folder")
        if path.resolve() in chain:
            raise ConfigError(f"{place} {name} leads back to this file; remove one `extends`")
        document, folder = read_yaml(path), path.parent
        if not isinstance(document.data, dict):
            raise ConfigError(f"{path}:1 holds no settings; write them as in a node file")
        chain[path.resolve()] = document
    return chain


def _without_extends(settings: _Group) -> _Group:
    return {name: value for name, value in settings.items() if name != EXTENDS}


def _with_extra_applied(base: YamlDocument, settings: _Group) -> _Group:
    """Otherwise a base's `extra` would win over the file that extends it."""
    extra = settings.pop("extra", None) or {}
    try:
        if not isinstance(extra, dict):
            raise ValueError("write `dotted.key: value` pairs")
        return apply_overrides(settings, extra)
    except ValueError as error:
        raise ConfigError(f"{base.place_of(('extra',))} extra: {error}") from None


def _states(data: _Group, path: SettingPath) -> bool:
    dotted = ".".join(map(str, path)) + "."
    if isinstance(extra := data.get("extra"), dict) and any(dotted.startswith(f"{key}.") for key in extra):
        return True
    value: Any = data
    for part in path:
        if not isinstance(value, dict):  # a list or a text replaces the base's whole
            return value is not None
        if part not in value:
            return False
        value = value[part]
    return True


class _Kind(NamedTuple):
    """What a place in the settings can hold: one of some groups, or else entries that the user names."""

    parts: tuple[Any, ...]  # of its annotation

    @classmethod
    def of(cls, *annotations: Any) -> "_Kind":
        return cls(tuple(part for each in annotations for part in _parts(each)))

    @property
    def variants(self) -> list[type[Settings]]:
        return [part for part in self.parts if isinstance(part, type) and models_in(part)]

    def fields(self, group: _Group) -> dict[str, FieldInfo]:
        """The settings of the variant that a group is, even if it is not complete."""

        def fit(model: type[Settings]) -> tuple[bool, int]:
            is_named = any(_choice(group, key) == choice for key, choice in choices_of(model))
            return is_named, len(fields_of(model).keys() & group)

        return fields_of(max(self.variants, key=fit)) if self.variants else {}

    def inside(self, field: FieldInfo | None) -> "_Kind":
        if field:
            return _Kind.of(field.annotation, *field.metadata)
        return _Kind.of(*(get_args(part)[1] for part in self.parts if get_origin(part) is dict))

    def spelled_out(self, value: Any) -> Any:
        """A group that was typed as one text, as `price: .price` is, with its setting's name."""
        if not (isinstance(value, str) and self.variants):
            return value
        readings = (part.func(value) for part in self.parts if isinstance(part, BeforeValidator))  # type: ignore[call-arg]
        return next((each for each in readings if isinstance(each, dict)), value)


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) not in (list, dict):
        for argument in get_args(annotation):
            yield from _parts(argument)


_NODE = _Kind.of(Node)


def _choice(group: _Group, key: str) -> str:
    return str(group.get(key)).strip().lower()


def _kept(base: _Group, own: _Group, kind: _Kind) -> _Group:
    """Where a file chooses another variant, it inherits only the settings that mean the same in both."""
    if not kind.variants:
        return base
    old = kind.fields(base)
    if "css" in old:
        named = [{key for key in _READS_A_FIELD_BY if group.get(key) is not None} for group in (base, own)]
        return {} if all(named) and named[0] != named[1] else base
    keys = [key for key in CHOOSING_KEYS if key in old]
    if keys:
        is_same = all(own.get(key) is None or _choice(own, key) == _choice(base, key) for key in keys)
    else:
        is_same = own.keys() <= old.keys()
    if is_same or len(kind.variants) == 1:
        return base
    new = kind.fields(base | own if keys else own)
    return {
        name: value
        for name, value in base.items()
        if name not in old or (name in new and new[name].description == old[name].description)
    }


def _merged(base: Any, own: Any, kind: _Kind) -> Any:
    base = kind.spelled_out(base)
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    base = _kept(base, own, kind)
    fields, merged = kind.fields(base | own), dict(base)
    for name, value in own.items():
        field = fields.get(name)
        if value is not None or name not in base or (field and is_nullable(field)):
            merged[name] = _merged(base.get(name), value, kind.inside(field))
        elif not field:
            del merged[name]
    return merged


def _difference(base: Any, wanted: Any, typed: Any, kind: _Kind) -> Any:
    """The opposite of `_merged`."""
    base = kind.spelled_out(base)
    if not (isinstance(base, dict) and isinstance(wanted, dict)):
        return wanted
    typed = typed if isinstance(typed, dict) else {}
    fields = kind.fields(wanted)
    choices = {key: _default(fields[key], None) for key in CHOOSING_KEYS if key in fields and key in base}
    wanted = choices | wanted
    base = _kept(base, wanted, kind)
    own = {}
    for name in (*wanted, *base):
        field = fields.get(name)
        value = wanted[name] if name in wanted else _default(field, base[name])
        if name not in base or value != base[name] or name in typed:
            own[name] = _difference(base.get(name), value, typed.get(name), kind.inside(field))
    return own


def _default(field: FieldInfo | None, inherited: Any) -> Any:
    """What undoes an inherited value."""
    if field is None or field.is_required() or field.default is None:
        return None
    return {} if isinstance(inherited, dict) or field.default_factory else as_typed(field.default)
