"""Saving a node under a new name. Its data, its work and its file follow."""

from contextlib import ExitStack, suppress
from pathlib import Path

from pydantic import ValidationError

from webscraper_node.config.files.loading import find_node_files, load_node, refuse_twins
from webscraper_node.config.files.yaml_file import read_yaml
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.engine.published import target_of
from webscraper_node.errors import ConfigError
from webscraper_node.journal.workspace import has_living_run


def still_running(node: Node) -> ConfigError:
    return ConfigError(f"{node.name} is running. Wait for the run, or stop it, and then rename the node.")


def is_named_after(path: Path, node: Node) -> bool:
    return path.stem == node.name


def before_renaming(file: NodeFile) -> Node | None:
    """The node as it is known now, if saving would give it another name or key, and what has that name is its own."""
    if not (file.path and file.node):
        return None
    old = file.saved_node
    if old is None:  # it was opened with a mistake, and may have run before that
        with suppress(ConfigError, ValidationError):
            name = read_yaml(file.path).data.get("name")
            old = Node.model_validate(file.node.settings() | {"name": name}).at(file.folder)
    if old is None or old.asset_path == file.node.asset_path:
        return None
    for path in find_node_files(file.project.folder):
        with suppress(ConfigError):  # a file that was copied by hand has the name of its original
            if path != file.path and load_node(path).asset_path == old.asset_path:
                return None
    return old


def save_renamed(file: NodeFile, old: Node, overwrite: bool = False) -> None:
    """If any step fails, the steps before it are undone."""
    assert file.node and file.path
    project = file.project
    # Other edits, such as another destination, come after the rename and move nothing.
    new = old.model_copy(update={"name": file.node.name})
    if has_living_run(old.work_path):
        raise still_running(old)
    others = {path: node for path, node in project.survey()[0].items() if path != file.path}
    refuse_twins(file.path, file.node, others)
    places = Path(old.destination_path), Path(new.destination_path)
    if places[0] != places[1] and _is_taken(*places):
        raise ConfigError(f"name: {places[1]} holds the data of an earlier node; choose another name")
    with ExitStack() as undo:
        connections, there, here = file.connections(), new.destination_path, old.destination_path
        _rename_data(old, new.name, here, there, connections)
        undo.callback(_rename_data, new, old.name, here, here, connections)
        _move(*places, undo)
        if not new.work_path.exists():
            _move(old.work_path, new.work_path, undo)
        file.save(overwrite)
        undo.pop_all()
    if is_named_after(file.path, old):
        path = project.free_path(file.path.parent, new.name + file.path.suffix)
        with disk_errors(path):
            file.path = file.path.rename(path)


def _rename_data(node: Node, name: str, path: str, new_path: str, connections: Connections) -> None:
    Publisher(target_of(node)._replace(path=path), connections).rename(name, new_path)


def _is_taken(old: Path, new: Path) -> bool:
    """Where letter case does not count, `Shop` is the folder `shop`."""
    return new.exists() and not (old.exists() and old.samefile(new))


def _move(old: Path, new: Path, undo: ExitStack) -> None:
    if old != new and old.exists():
        with disk_errors(new):
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)
        undo.callback(new.rename, old)
