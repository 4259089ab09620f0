"""Two node files with one name would replace each other's data. The one that published first keeps it."""

from contextlib import suppress
from pathlib import Path

from webscraper_node.config.files.loading import find_connections_file, load_node, nodes_around
from webscraper_node.config.files.project_folder import is_project, project_folder
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.published import target_of
from webscraper_node.errors import ConfigError

_IF_A_RELEASE = ". If they are two releases of one project, put a pyproject.toml in the folder of each"


def refuse_namesakes(node: Node, connections: Connections) -> None:
    """A file that was moved or renamed is no longer in its old place, so it finds no namesake."""
    if not node.file:
        return
    last = _last_published(node, connections)
    if last and last.node_file and _is_one_file(Path(last.node_file), node.file):
        return
    others = nodes_around(node.file.parent, node.name) if last or node.destination.table else {}
    if last and last.node_file:
        with suppress(ConfigError):
            others[Path(last.node_file)] = load_node(last.node_file)
    for path, other in others.items():
        if other.name != node.name or _is_a_copy(other, node):
            continue
        if other.destination_path == node.destination_path:
            report = last
        else:
            report = (
                _last_published(other, connections.at(other.folder)) if _share_rows(node, other) else None
            )
        if report and _is_by(report, other, node):
            raise ConfigError(
                f"name: {path} is also named {node.name}, and has published to {report.table or report.location}. "
                "Give this node another name. If it takes the place of that one, delete or rename that one"
                + _IF_A_RELEASE
                * (path.name == node.file.name)
            )


def _last_published(node: Node, connections: Connections) -> RunReport | None:
    return Publisher(target_of(node), connections).last_published()


def _is_one_file(one: Path, other: Path) -> bool:
    """Also in two copies of a project, such as two releases of a deployment."""
    one, other = one.resolve(), other.resolve()
    return one == other or not _places_of(one).isdisjoint(_places_of(other))


def _is_a_copy(other: Node, node: Node) -> bool:
    """Where no folder shows that it is a project, only the source tells a copy from another node."""
    assert other.file and node.file
    if _is_one_file(other.file, node.file):
        return True
    return _is_named_alike(other.file, node.file) and other.fingerprint("source") == node.fingerprint(
        "source"
    )


def _is_named_alike(one: Path, other: Path) -> bool:
    places = {path.resolve().relative_to(project_folder(path.resolve().parent)) for path in (one, other)}
    return len(places) == 1


def _checkout_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)


def _places_of(path: Path) -> set[Path]:
    """From the start of its project and of its checkout, if it has those."""
    project = project_folder(path.parent)
    roots = (project if is_project(project) else None, _checkout_of(path))
    return {path.relative_to(root) for root in roots if root}


def _share_rows(node: Node, other: Node) -> bool:
    """A table knows its rows by the node's name. Nodes that only append delete none."""
    return (
        node.destination.table is not None
        and node.destination.table == other.destination.table
        and find_connections_file(node.folder) == find_connections_file(other.folder)
        and not (target_of(node).adds_a_package and target_of(other).adds_a_package)
    )


def _is_by(report: RunReport, other: Node, node: Node) -> bool:
    """Earlier releases did not note the file."""
    assert other.file
    if report.node_file:
        file = Path(report.node_file)
        return _is_one_file(file, other.file) or _is_named_alike(file, other.file)
    return node.fingerprint() != report.fingerprint == other.fingerprint()
