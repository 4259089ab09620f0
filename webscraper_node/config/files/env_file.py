"""A project's `.env`, which holds the values of its `${VAR}`."""

import os
from io import StringIO
from pathlib import Path

from webscraper_node.config.files.project_folder import project_folder
from webscraper_node.config.files.yaml_file import read_text

_loaded: set[str] = set()


def env_file_for(folder: Path) -> Path:
    """The one that a node in this folder reads. It may not exist."""
    return folder / ".env" if os.path.isfile(folder / ".env") else project_folder(folder) / ".env"  # noqa: PTH113


def is_from_env_file(name: str) -> bool:
    return name in _loaded


def load_env_file(folder: Path) -> None:
    """The environment wins over the file. Called again, it takes up the file's edits."""
    if os.path.isfile(path := env_file_for(folder)):  # noqa: PTH113, as Path's raises if it may not look
        from dotenv import dotenv_values

        for name, value in dotenv_values(stream=StringIO(read_text(path))).items():
            if value is not None and (name in _loaded or name not in os.environ):
                os.environ[name] = value
                _loaded.add(name)
