"""What a node leaves behind when it is renamed or deleted."""

from pathlib import Path

from webscraper_node.config.node import Node
from webscraper_node.config.sections.inputs import FromNode
from webscraper_node.designer.model.project import Project


def readers_of(project: Project, path: Path, name: str, is_deleted: bool) -> list[str]:
    """The other nodes that take their URLs or parameters from this one, and would no longer find it."""

    def loses_it(node: Node) -> bool:
        place = node.source.traits().input
        if not isinstance(place, FromNode):
            return False
        return place.node == name or (is_deleted and node.path_to(place.node).resolve() == path)

    return [node.name for other, node in project.survey()[0].items() if other != path and loses_it(node)]


def warning_about(readers: list[str]) -> str:
    return f" These nodes read it, and will fail until you change them: {', '.join(readers)}." * bool(readers)
