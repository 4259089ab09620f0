"""A project's `.env`, which holds the values of its `${VAR}`."""

import os
from io import StringIO
from pathlib import Path

from webscraper_node.config.files.project_folder import project_folder
from webscraper_node.config.files.yaml_file import read_text

_loaded: set[str] = set()


def load_env_file(folder: Path) -> None:
    """The environment wins over the file. Called again, it takes up the file's edits."""
    paths = (each / ".env" for each in (folder, project_folder(folder)))
    if path := next(filter(os.path.isfile, paths), None):
        from dotenv import dotenv_values

        for name, value in dotenv_values(stream=StringIO(read_text(path))).items():
            if value is not None and (name in _loaded or name not in os.environ):
                os.environ[name] = value
                _loaded.add(name)
