"""The nodes that need something which is about to be renamed or deleted."""

from pathlib import Path

from webscraper_node.config.files.extending import Bases
from webscraper_node.config.files.yaml_file import read_yaml
from webscraper_node.config.node import Node
from webscraper_node.config.sections.inputs import FromNode
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.tables import dropped_columns


def readers_of(project: Project, path: Path, name: str, loses_file: bool, by_file: bool = False) -> list[str]:
    """The other nodes that take URLs, parameters or settings from this one, and would no longer find it.

    `by_file` adds those that read its data by the name of its file, even if that name stays.
    """

    def loses_it(other: Path, node: Node) -> bool:
        if loses_file and path in Bases(read_yaml(other), other.parent).files:
            return True
        place = node.source.traits().input
        if not isinstance(place, FromNode):
            return False
        is_by_file = (loses_file or by_file) and node.path_to(place.node).resolve() == path
        return place.node == name or is_by_file

    nodes = project.survey()[0]
    return [node.name for other, node in nodes.items() if other != path and loses_it(other, node)]


def warning_about_columns(file: NodeFile) -> str:
    """Empty, unless saving takes a column away from another node."""
    old, new = file.saved_node, file.node
    if not (file.path and old and new):
        return ""
    (had, lacked), (has, lacks) = _named_columns(old), _named_columns(new)
    if not (lost := sorted((had - has) | (lacks - lacked))):
        return ""
    readers = readers_of(file.project, file.path, old.name, loses_file=False, by_file=True)
    return (
        f"These columns are renamed or dropped: {', '.join(lost)}. "
        f"These nodes may fail or lose values until you change them: {', '.join(readers)}."
    ) * bool(readers)


def _named_columns(node: Node) -> tuple[set[str], set[str]]:
    """The columns that the settings make, and those that they take away."""
    renamed = {name: pin.from_ for name, pin in node.columns.items() if pin.from_ and not pin.drop}
    dropped = dropped_columns(node.settings().get("output", {}).get("criteria"))
    gone = {*renamed.values(), *dropped} - node.columns.keys()
    gone |= {name for name, pin in node.columns.items() if pin.drop}
    return {*(getattr(node.output, "fields", None) or ()), *renamed} - gone, gone


def users_of(project: Project, connection: str) -> list[str]:
    def names_it(value: object) -> bool:
        if isinstance(value, dict):
            return value.get("connection") == connection or names_it(list(value.values()))
        return isinstance(value, list) and any(map(names_it, value))

    return [node.name for node in project.survey()[0].values() if names_it(node.settings())]


def warning_about(readers: list[str]) -> str:
    return f" These nodes read it, and will fail until you change them: {', '.join(readers)}." * bool(readers)
