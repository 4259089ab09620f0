"""Node and connections files, to validated models."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from webscraper_node.config.files.connections import CONNECTIONS_FILES, Connection, ConnectionsFile
from webscraper_node.config.files.extending import BASE_ENDINGS, Bases
from webscraper_node.config.files.messages import Mistake, explain
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.config.files.project_folder import is_project, project_folder
from webscraper_node.config.files.python_file import FUNCTION, FunctionError
from webscraper_node.config.files.yaml_file import YamlDocument, parse_yaml, read_text, read_yaml
from webscraper_node.config.node import Node
from webscraper_node.config.variables import expand_plain
from webscraper_node.errors import ConfigError

Model = TypeVar("Model", bound=BaseModel)

_MAX_MISTAKES_SHOWN = 20
_NOT_A_PROJECTS_OWN = ("pyvenv.cfg", "run.json")  # they mark a virtual environment and a run's output


def load_node(path: str | Path, overrides: Mapping[str, Any] | None = None) -> Node:
    """Read a node file. `overrides` maps dotted keys, such as `http.retries`, to values that win over it."""
    path = Path(path)
    if path.name.lower().endswith(BASE_ENDINGS):
        raise ConfigError(f"{path} is a base file, not a node; give a file that extends it")
    return parse_node(read_yaml(path), path.parent, overrides).at(path.parent, path)


def parse_node(document: YamlDocument, folder: Path, overrides: Mapping[str, Any] | None = None) -> Node:
    data, overrides = document.data, overrides or {}
    if not isinstance(data, dict):
        raise ConfigError(f"{document.label}:1 is not a node; it needs at least `name:` and `source:`")
    bases = Bases(document, folder)
    data = in_file = bases.merged(data)
    extra = data.get("extra") or {}
    if overrides and isinstance(extra, dict):
        data = data | {"extra": {key: extra[key] for key in extra if key not in overrides} | dict(overrides)}

    def describe(mistake: Mistake) -> str:
        source = bases.source_of(mistake.path)
        line = _described(mistake, source, overrides)
        return line if source is document or line.startswith("--set") else f"{line} (for {document.label})"

    node = _validate(Node, data, describe).at(folder)
    if overrides:
        _refuse_new_function(node, function_in(in_file), "--set")
    try:
        node.function()
    except FunctionError as error:
        raise ConfigError(describe(Mistake(FUNCTION, error.advice))) from None
    return node


def edited_node(node: Node, settings: dict[str, Any], label: str) -> Node:
    """The node with all its settings given again, by someone who may not edit its file."""
    edits = YamlDocument(label)
    edited = _validate(Node, settings, lambda mistake: _described(mistake, edits, {})).at(
        node.folder, node.file
    )
    _refuse_new_function(edited, node.output.traits().function, label)
    return edited


def _refuse_new_function(node: Node, in_file: object, label: str) -> None:
    """Being allowed to change a run's settings must not mean being able to run any code."""
    if node.output.traits().function not in (None, in_file):
        raise ConfigError(f"{label} output.function: only a node file can name a function; put it there")


def function_in(settings: dict[str, Any]) -> object:
    try:
        return expand_plain(apply_overrides(settings, settings.get("extra") or {})["output"]["function"])
    except (KeyError, TypeError, ValueError):
        return None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`key=value` texts as overrides. A value in brackets or braces is YAML; any other is taken as typed."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or not re.fullmatch(r"[^:]+", key):
            name = re.split(r"[\s:=]", key)[0]  # the rest may be a password
            raise ConfigError(f"--set {name}: write it as key=value, such as http.retries=5")
        is_yaml = value.startswith(("[", "{", '"', "'")) or value in ("", "null", "~")
        overrides[key] = parse_yaml(value, f"--set {key}").data if is_yaml else value
    return overrides


def find_connections_file(folder: Path) -> Path | None:
    """The nearest connections.yaml at or above `folder`."""
    folder = folder.resolve()
    paths = (parent / name for parent in (folder, *folder.parents) for name in CONNECTIONS_FILES)
    return next(filter(Path.is_file, paths), None)


def load_connections(folder: Path) -> dict[str, Connection]:
    if (path := find_connections_file(folder)) is None:
        return {}
    document = read_yaml(path)
    if not isinstance(document.data, dict | None):
        raise ConfigError(f"{path}:1 names no connection; write each like `lake: {{type: s3}}`")
    return _validate(ConnectionsFile, document.data or {}, lambda each: _described(each, document, {})).root


def survey_project(folder: Path) -> tuple[dict[Path, Node], dict[Path, str]]:
    """The sound nodes of a project, and what is wrong with each other node file."""
    nodes: dict[Path, Node] = {}
    mistakes: dict[Path, str] = {}
    for path in find_node_files(folder):
        try:
            node = load_node(path)
            refuse_twins(path, node, nodes)
        except ConfigError as error:
            mistakes[path] = str(error)
        else:
            nodes[path] = node
    return nodes, mistakes


def nodes_around(folder: Path, name: str | None = None) -> dict[Path, Node]:
    """The sound nodes of this folder and of its project, with which a new node may not share a name.

    With `name`, only the files that seem to have that name are loaded.
    """
    folder = folder.resolve()
    root = project_folder(folder)
    # A folder that is no project may be a whole home folder, so it is not searched below.
    paths = project_files(root, ".yaml", ".yml") if is_project(root) else folder.glob("*.y*ml")
    nodes = {}
    for path in paths:
        with suppress(ConfigError):
            if (name is None or _may_be_named(path, name)) and _is_node_file(path):
                nodes[path] = load_node(path)
    return nodes


def refuse_twins(path: Path, node: Node, others: Mapping[Path, Node]) -> None:
    for other_path, other in others.items():
        if other.asset_path == node.asset_path:
            raise ConfigError(f"{path} name: {node.name} is also the name of {other_path}; rename one")
        if other.destination_path == node.destination_path:
            raise ConfigError(f"{path} destination.path: {other_path} writes there too; change one")


def find_node(name: str, beside: Node) -> Node:
    """Another node of the same project, by its name or by the path of its file."""
    if name.lower().endswith((".yaml", ".yml")):
        return load_node(beside.path_to(name))
    folder = beside.folder.resolve()
    root = project_folder(folder)
    for searched in dict.fromkeys((folder, root)):
        found: dict[Path, Node] = {}
        for path in sorted(find_node_files(searched), key=lambda each: len(each.parts)):
            if any(len(path.parts) > len(nearer.parts) for nearer in found):
                break
            # Only the likely files are loaded, so that a broken node elsewhere stops no other.
            if _may_be_named(path, name) and (node := load_node(path)).name == name:
                found[path] = node
        if not found:
            continue
        (path, node), *twins = found.items()
        if twins:
            raise ConfigError(
                f"source: {path} and {twins[0][0]} are both named {name}; rename one, or give the file's path"
            )
        return node
    raise ConfigError(
        f"source: no node file in {root} is named {name}; check the name, or give the file's path"
    )


def _may_be_named(path: Path, name: str) -> bool:
    return bool(re.search(rf"""name["']?\s*:\s*["']?{re.escape(name)}(?![\w-])""", read_text(path)))


def find_node_files(folder: Path) -> list[Path]:
    """The node files of a project: its YAML files and those below it, but for other tools' files."""
    return [path for path in project_files(folder, ".yaml", ".yml") if _is_node_file(path)]


def project_files(folder: Path, *suffixes: str) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise ConfigError(f"{folder}: {error.strerror}; give the folder that holds the node files") from None
    for path in paths:
        if path.name.startswith(".") or path.name == "node_modules":
            continue
        if path.is_dir():
            is_open = not path.is_symlink() and os.access(path, os.R_OK | os.X_OK)
            if is_open and not any((path / mark).exists() for mark in _NOT_A_PROJECTS_OWN):
                yield from project_files(path, *suffixes)
        elif path.suffix.lower() in suffixes:
            yield path


def _is_node_file(path: Path) -> bool:
    """Judged by its text and not by parsing it, so that a broken node is reported, never skipped."""
    if path.name in (*CONNECTIONS_FILES, "defs.yaml") or path.name.lower().endswith(BASE_ENDINGS):
        return False
    lines = [line for line in read_text(path).splitlines() if not re.match(r"\s*(#|---|$)", line)]
    text = dedent("\n".join(lines))
    start = r"[\s{,]" if text.startswith("{") else "^"

    def has(key: str, before: str) -> bool:
        return bool(re.search(rf"""{before}["']?{key}["']?\s*:""", text, re.IGNORECASE | re.MULTILINE))

    if has("extends", start) and (has("name", start) or any(ending in text for ending in BASE_ENDINGS)):
        return True
    return has("source", start) or (has("name", start) and has("urls", r"\b"))


def _validate(model: type[Model], data: Any, describe: Callable[[Mistake], str]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise ConfigError("\n".join(map(describe, explain(error, model)[:_MAX_MISTAKES_SHOWN]))) from None


def _described(mistake: Mistake, document: YamlDocument, overrides: Mapping[str, Any]) -> str:
    return f"{_origin(mistake, document, overrides)} {mistake.setting}: {mistake.message}"


def _origin(mistake: Mistake, document: YamlDocument, overrides: Mapping[str, Any]) -> str:
    """Where the setting was typed: on the command line, under `extra`, or in its own place."""
    paths = [mistake.path[:length] for length in range(len(mistake.path), -1, -1)]
    dotted = [".".join(map(str, path)) for path in paths]
    if mistake.path not in document.lines:  # a section that only a dotted key brought into being
        keys = (*overrides, *(place[1] for place in document.lines if place[:-1] == ("extra",)))
        dotted += [key for key in map(str, keys) if key.startswith(f"{dotted[0]}.")]
    if any(key in overrides for key in dotted):
        return "--set"
    return document.place_of(*(("extra", key) for key in dotted), *paths)
