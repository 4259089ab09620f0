"""A node that is open in the designer: its file, its draft, and what is wrong with it."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.config.files.extending import BASE_ENDINGS, EXTENDS, Bases
from webscraper_node.config.files.loading import find_node_files, function_in, project_files, refuse_twins
from webscraper_node.config.files.messages import Mistake, explain
from webscraper_node.config.files.python_file import FUNCTION, FunctionError, functions_defined
from webscraper_node.config.files.yaml_file import YamlDocument, parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.pins import FieldPins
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
        document = parse_yaml(self._text, self.label)
        self._typed = document.data = document.data if path else {}
        if not isinstance(self._typed, dict):
            raise ConfigError(f"{self.label} is not a node; it needs at least `name:` and `source:`")
        self._bases_by_name: dict[str | None, Bases] = {}  # each that undo can return to
        self._base_texts: dict[Path, str] = {}
        self._saved = self._with_inherited(document)
        shown = self._saved | ({EXTENDS: extends} if (extends := self._typed.get(EXTENDS)) else {})
        self.draft = Draft(settings or shown, node_shape(), FieldPins().follow)
        self.node: Node | None = None
        self.mistakes: list[Mistake] = []
        self.draft.listeners.append(self._check)
        self._check()
        self.saved_node: Node | None = self.node if path else None  # what Dagster knows

    @property
    def label(self) -> str:
        return self.project.label(self.path) if self.path else ""

    @property
    def is_saved(self) -> bool:
        return bool(self._settings == self._saved and self.extends == self._typed.get(EXTENDS))

    @property
    def has_changed_on_disk(self) -> bool:
        texts = {self.path: self._text, **self._base_texts} if self.path else {}
        return any(not path.is_file() or read_text(path) != text for path, text in texts.items())

    @property
    def extends(self) -> str | None:
        """The draft holds the inherited settings too. Saving writes only what differs from them."""
        return self.draft.settings.get(EXTENDS)

    def possible_bases(self) -> list[str]:
        """The project's base files, and then its other nodes, by their paths from this one's folder."""
        files = project_files(self.project.folder, ".yaml", ".yml")
        bases = [path for path in files if path.name.lower().endswith(BASE_ENDINGS)]
        return [
            Path(os.path.relpath(path, self.folder)).as_posix()
            for path in (*bases, *find_node_files(self.project.folder))
            if path != self.path
        ]

    def extend(self, name: str | None) -> None:
        """As if the `extends` line were edited: the node keeps its own settings, and inherits the rest."""
        settings = self._with_inherited(YamlDocument("this node", self._own_settings | {EXTENDS: name}))
        self.draft.change(dict.fromkeys(self.draft.settings) | settings | {EXTENDS: name})

    def _with_inherited(self, document: YamlDocument) -> dict[str, Any]:
        bases = Bases(document, self.folder)
        if self.path and self.path.resolve() in bases.files:
            raise ConfigError(f"{document.data[EXTENDS]} starts from this node; choose another file")
        self._bases_by_name[document.data.get(EXTENDS)] = bases
        self._base_texts |= {base: read_text(base) for base in bases.files}
        return bases.merged(document.data)

    @property
    def _bases(self) -> Bases:
        return self._bases_by_name[self.extends]

    @property
    def shown_text(self) -> str:
        return rewritten(self._text, masked_settings(self._own_settings))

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
        own = self._own_settings
        if not _gives(self._bases.merged(own), self.node):
            raise ConfigError(f"this change cannot be saved on top of {self.extends}; make it in that file")
        text = rewritten(self._text, own)
        self.project.write(path, text)
        self.path, self._text, self._typed, self._saved = path, text, own, self._settings
        self.saved_node = self.node
        self._base_texts = {base: read_text(base) for base in self._base_texts if base.is_file()}

    @property
    def _own_settings(self) -> dict[str, Any]:
        return self._bases.own(self._settings, self._typed | {EXTENDS: self.extends})

    @property
    def _settings(self) -> dict[str, Any]:
        """Those of the node: without `extends`, and without rows of the form that have no name yet."""
        return {key: value for key, value in _named(self.draft.settings).items() if key != EXTENDS}

    def _check_function(self, node: Node) -> None:
        """A browser must not be able to have any installed code called, by a preview or by a run."""
        function = node.function()
        if function is None or node.output.traits().function == function_in(self._saved):
            return
        is_own = Path(function.path) in project_files(self.project.folder, ".py")
        if not (is_own and function.name in functions_defined(function.source)):
            raise FunctionError("is not defined in a file of this project; name it in the node file itself")

    def _check(self) -> None:
        try:
            self.node, self.mistakes = Node.model_validate(self._settings).at(self.folder), []
            self._check_function(self.node)
        except FunctionError as error:
            self.node, self.mistakes = None, [Mistake(FUNCTION, self.readable(error.advice))]
        except ValidationError as error:
            self.node = None
            self.mistakes = [
                each._replace(message=self.readable(each.message)) for each in explain(error, Node)
            ]


def _gives(settings: dict[str, Any], node: Node) -> bool:
    try:
        return Node.model_validate(settings).settings() == node.settings()
    except ValidationError:
        return False


def _named(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _named(item) for key, item in value.items() if key or item}
    return list(map(_named, value)) if isinstance(value, list) else value
