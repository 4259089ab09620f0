"""The files of the project. Whatever is read or written here is inside its folder."""

import re
from codecs import BOM_UTF8
from pathlib import Path, PureWindowsPath

from webscraper_node.config.data_folder import data_path
from webscraper_node.config.files.connections import CONNECTIONS_FILES
from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.config.files.loading import (
    find_node_files,
    project_files,
    survey_project,
)
from webscraper_node.config.files.yaml_file import parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.config.node import Node
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.designer.model.advice import for_the_designer
from webscraper_node.designer.model.naming import first_free
from webscraper_node.errors import ConfigError
from webscraper_node.text.user_files import replace_file

# Nothing that Dagster or the designer would go on to load as code or as settings.
UPLOADS = (
    ".txt",
    ".rtf",
    ".xml",
    ".gz",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".pem",
    ".crt",
    ".cer",
)


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def survey(self) -> tuple[dict[Path, Node], dict[Path, str]]:
        load_env_file(self.folder)
        nodes, mistakes = survey_project(self.folder)
        return nodes, {path: self.shortened(mistake) for path, mistake in mistakes.items()}

    def version(self) -> object:
        """Changes when a file that Dagster loads does."""
        paths = [*project_files(self.folder, ".yaml", ".yml", ".py"), *self.folder.glob(".env")]
        return [(path, path.stat().st_mtime_ns) for path in paths if path.exists()]

    def label(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def shortened(self, text: str) -> str:
        """A message as the designer shows it: paths start at the project, and no advice is for a terminal."""
        return for_the_designer(text.replace(str(self.folder / "_")[:-1], ""))

    def node_file(self, label: str) -> Path:
        for path in find_node_files(self.folder):
            if self.label(path) == label:
                return self.inside(path)
        raise ConfigError(f"{label} is not a node file of this project; it may have been moved or deleted")

    def inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.folder):
            raise ConfigError(f"{path.name} leads out of the project's folder; edit it where it is")
        return path

    @property
    def nodes_folder(self) -> Path:
        """Where a new node goes: with most of the others."""
        folders = [path.parent for path in find_node_files(self.folder)]
        return max(folders, key=folders.count, default=self.folder)

    def free_name(self, wish: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_")[:60] or "pages"
        nodes, mistakes = self.survey()
        taken = {path.stem for path in (*nodes, *mistakes)} | {node.name for node in nodes.values()}
        folder = self.nodes_folder
        # A deleted node's data stays, and a new one of its name would overwrite it.
        return first_free(stem, lambda name: name in taken or data_path(folder, "output", [name]).exists())

    def free_path(self, folder: Path, name: str) -> Path:
        wish, reserved = Path(name), (*CONNECTIONS_FILES, "defs.yaml")
        return folder / first_free(
            wish.stem, lambda each: each in reserved or (folder / each).exists(), wish.suffix
        )

    def write(self, path: Path, content: str | bytes) -> None:
        with disk_errors(self.inside(path)):
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                has_mark = path.is_file() and path.read_bytes().startswith(BOM_UTF8)
                content = content.encode("utf-8-sig" if has_mark else "utf-8")
            replace_file(path, content)

    def upload(self, name: str, content: bytes, beside: Path) -> str:
        """Gives the path that a node in the folder `beside` knows the file by. No file is overwritten."""
        name = re.sub(r"[^\w.-]+", "_", PureWindowsPath(name).name).lstrip(".")[-100:]
        if not name.lower().endswith(UPLOADS):
            raise ConfigError(f"{name} cannot be uploaded; use one of {', '.join(UPLOADS)}")
        path = beside / "uploads" / name
        if not (path.is_file() and path.read_bytes() == content):
            self.write(path := self.free_path(path.parent, name), content)
        return path.relative_to(beside).as_posix()

    def duplicate(self, path: Path) -> Path:
        text = read_text(self.inside(path))
        settings = parse_yaml(text, self.label(path)).data
        settings["name"] = name = self.free_name(f"{settings['name']}_copy")
        destination = settings.get("destination") or {}
        if destination.get("path"):  # two nodes must not write to one place
            place = destination["path"].rstrip("/")
            is_a_bucket = place.startswith("s3://") and place.count("/") == 2
            destination["path"] = f"{place if is_a_bucket else place.rpartition('/')[0] or 'output'}/{name}"
        if isinstance(destination.get("table"), dict):
            destination["table"]["name"] = name
        self.write(copy := self.free_path(path.parent, f"{name}.yaml"), rewritten(text, settings))
        return copy

    def delete(self, path: Path) -> None:
        with disk_errors(path):
            path.unlink(missing_ok=True)
