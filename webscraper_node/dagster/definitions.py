"""From nodes to Dagster definitions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg

from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.config.files.extending import Bases
from webscraper_node.config.files.loading import find_node_files, load_node, refuse_twins, survey_project
from webscraper_node.config.files.project_folder import project_folder
from webscraper_node.config.files.yaml_file import YamlDocument, read_yaml
from webscraper_node.config.node import Node
from webscraper_node.dagster.location import CodeLocation, NotLoadable
from webscraper_node.errors import ConfigError


def build_definitions(node: Node, resources: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets `NAME` and `NAME_preview`. A resource that has a connection's name is used in its place."""
    return dg.Definitions.merge(CodeLocation().add(node.name, node), dg.Definitions(resources=resources))


def load_definitions(folder: str | Path, resources: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets of every node file in a folder and below it. A broken node becomes an asset that fails."""
    load_env_file(Path(folder))
    nodes = add_folder(CodeLocation(resources), Path(folder))
    return dg.Definitions.merge(nodes, dg.Definitions(resources=resources))


def add_folder(
    location: CodeLocation, folder: Path, check: Callable[[Node], None] = lambda node: None
) -> dg.Definitions:
    nodes, mistakes = survey_project(folder)
    if not (nodes or mistakes):
        raise ConfigError(f"{folder} holds no node file; write one with: webscraper init")
    parts = []
    for path, node in nodes.items():
        try:
            with mistakes_in(path, path.parent):
                check(node)
                parts.append(location.add(str(path), node))
        except ConfigError as error:
            mistakes[path] = str(error)
    parts += [
        location.add_broken(str(path), settings_in(path, path.parent), text)
        for path, text in mistakes.items()
    ]
    return dg.Definitions.merge(*parts)


def check_loadable(path: Path, node: Node) -> None:
    """Raises what would break the node of this file when Dagster loads it with the others of its project."""
    path = path.resolve()
    root = project_folder(path.parent)
    others = {}
    for each in (
        find_node_files(root) if (root / "definitions.py").exists() else sorted(path.parent.glob("*.y*ml"))
    ):
        if each.resolve() != path:
            with suppress(ConfigError):
                others[each] = load_node(each)
    refuse_twins(path, node, others)
    location = CodeLocation()
    for each, other in others.items():
        with suppress(ConfigError):
            location.add(str(each), other)
    with mistakes_in(path, path.parent):
        location.add(str(path), node)


@contextmanager
def mistakes_in(file: Path | YamlDocument, folder: Path) -> Iterator[None]:
    """Names the file and the line, which may be those of a base file."""
    try:
        yield
    except ConfigError as error:
        own = read_yaml(file) if isinstance(file, Path) else file
        path = error.path if isinstance(error, NotLoadable) else (str(error).partition(":")[0],)
        source = Bases(own, folder).source_of(path) if own.data else own
        whose = "" if source is own else f" (for {own.label})"
        raise ConfigError(f"{source.place_of(path)} {error}{whose}") from None


def settings_in(file: Path | YamlDocument, folder: Path) -> Mapping[str, Any]:
    """As far as they can be read."""
    settings = {}
    with suppress(ConfigError):
        document = read_yaml(file) if isinstance(file, Path) else file
        if isinstance(document.data, dict):
            settings = document.data
            settings = Bases(document, folder).merged(settings)
    return settings
