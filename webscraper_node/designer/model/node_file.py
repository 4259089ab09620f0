"""A node that is open in the designer: its file, its draft, and what is wrong with it."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.config.files.loading import refuse_twins
from webscraper_node.config.files.messages import Mistake, explain
from webscraper_node.config.files.yaml_file import parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import node_shape
from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets.rules import masked_settings, typed_secrets


class ChangedOnDisk(ConfigError):
    """Someone else has written the file since it was opened."""


class NodeFile:
    def __init__(self, project: Project, path: Path | None, settings: dict[str, Any] | None = None) -> None:
        """A new node has `settings`, and no path until it is saved."""
        self.project = project
        self.path = path
        self.folder = path.parent if path else project.nodes_folder
        self._text = read_text(path) if path else ""
        self._saved = parse_yaml(self._text, self.label).data
        if path and not isinstance(self._saved, dict):
            raise ConfigError(f"{self.label} is not a node; it needs at least `name:` and `source:`")
        self.draft = Draft(settings or self._saved, node_shape())
        self.node: Node | None = None
        self.mistakes: list[Mistake] = []
        self.draft.listeners.append(self._check)
        self._check()

    @property
    def label(self) -> str:
        return self.project.label(self.path) if self.path else ""

    @property
    def is_saved(self) -> bool:
        return bool(self._settings == self._saved)

    @property
    def has_changed_on_disk(self) -> bool:
        return self.path is not None and (not self.path.is_file() or read_text(self.path) != self._text)

    @property
    def shown_text(self) -> str:
        return rewritten(self._text, masked_settings(self._settings))

    def node_for_preview(self) -> Node | None:
        """Fields are picked on a page that a preview has fetched, so a preview must not wait for them."""
        if self.node or any(each.path != ("output", "fields") for each in self.mistakes):
            return self.node
        try:
            return Node.model_validate(self._settings | {"output": {"format": "text"}, "columns": {}}).at(
                self.folder
            )
        except ValidationError:
            return None

    def connections(self) -> Connections:
        """With these, the engine masks the passwords that were typed into the node as it does `${VAR}`."""
        load_env_file(self.folder)
        return self._masking()

    def _masking(self) -> Connections:
        connections = Connections(self.folder)
        connections.secrets.hide_typed(typed_secrets(self.draft.settings))
        return connections

    def readable(self, message: str) -> str:
        """With paths that start at the project, and no typed password."""
        return self._masking().secrets.mask_message(self.project.shortened(message))

    def save(self, overwrite: bool = False) -> None:
        if self.node is None:
            raise ConfigError(f"{self.mistakes[0].setting}: {self.mistakes[0].message}")
        if self.has_changed_on_disk and not overwrite:
            raise ChangedOnDisk(f"{self.label} has changed on disk since it was opened")
        path = self.path or self.project.free_path(self.folder, f"{self.node.name}.yaml")
        others = {other: node for other, node in self.project.survey()[0].items() if other != path}
        refuse_twins(path, self.node, others)
        text = rewritten(self._text, self._settings)
        self.project.write(path, text)
        self.path, self._text, self._saved = path, text, self._settings

    @property
    def _settings(self) -> dict[str, Any]:
        """Without the rows of a form that have been added, but not yet named."""
        settings: dict[str, Any] = _named(self.draft.settings)
        return settings

    def _check(self) -> None:
        try:
            self.node, self.mistakes = Node.model_validate(self._settings).at(self.folder), []
        except ValidationError as error:
            self.node = None
            self.mistakes = [
                each._replace(message=self.readable(each.message)) for each in explain(error, Node)
            ]


def _named(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _named(item) for key, item in value.items() if key or item}
    return list(map(_named, value)) if isinstance(value, list) else value
