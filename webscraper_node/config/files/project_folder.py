"""Where the project that a node belongs to starts."""

from pathlib import Path

from webscraper_node.config.files.connections import CONNECTIONS_FILES

_PROJECT_MARKS = (*CONNECTIONS_FILES, "definitions.py", "pyproject.toml")


def project_folder(folder: Path) -> Path:
    """The nearest folder at or above this one that has a project's files, or else this one."""
    folder = folder.resolve()
    upwards = (folder, *folder.parents)
    return next((f for f in upwards if is_project(f)), folder)


def is_project(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _PROJECT_MARKS)
