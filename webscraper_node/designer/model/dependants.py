"""The nodes that need something which is about to be renamed or deleted."""

from pathlib import Path

from webscraper_node.config.files.extending import Bases
from webscraper_node.config.files.yaml_file import read_yaml
from webscraper_node.config.node import Node
from webscraper_node.config.sections.inputs import FromNode
from webscraper_node.designer.model.project import Project


def readers_of(project: Project, path: Path, name: str, loses_file: bool) -> list[str]:
    """The other nodes that take URLs, parameters or settings from this one, and would no longer find it."""

    def loses_it(other: Path, node: Node) -> bool:
        if loses_file and path in Bases(read_yaml(other), other.parent).files:
            return True
        place = node.source.traits().input
        if not isinstance(place, FromNode):
            return False
        return place.node == name or (loses_file and node.path_to(place.node).resolve() == path)

    nodes = project.survey()[0]
    return [node.name for other, node in nodes.items() if other != path and loses_it(other, node)]


def users_of(project: Project, connection: str) -> list[str]:
    def names_it(value: object) -> bool:
        if isinstance(value, dict):
            return value.get("connection") == connection or names_it(list(value.values()))
        return isinstance(value, list) and any(map(names_it, value))

    return [node.name for node in project.survey()[0].values() if names_it(node.settings())]


def warning_about(readers: list[str]) -> str:
    return f" These nodes read it, and will fail until you change them: {', '.join(readers)}." * bool(readers)
