"""connections.yaml, as the designer edits it. A secret that is typed in goes to `.env`."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dotenv import set_key

from webscraper_node.config.files.connections import CONNECTIONS_FILES
from webscraper_node.config.files.env_file import env_file_for, is_from_env_file, load_env_file
from webscraper_node.config.files.loading import find_connections_file
from webscraper_node.config.files.yaml_file import parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.designer.model.masking import unmasked
from webscraper_node.designer.model.naming import first_free
from webscraper_node.designer.model.project import Project
from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets import HIDDEN
from webscraper_node.text.secrets.rules import Typed, replace_in_urls

Settings = dict[str, Any]

_PASSWORD = re.compile(r"^([\w+]+://[^:/@]*:)([^?]+|[^@]+)(?=@)")


class ConnectionFile:
    """The one that nodes in `folder` read."""

    def __init__(self, project: Project, folder: Path) -> None:
        self._project = project
        self._folder = folder
        self._path = find_connections_file(folder) or project.folder / CONNECTIONS_FILES[0]

    def shown(self, name: str) -> Settings:
        """With `***` for each secret that was typed into the file."""
        if name not in (known := self._known()):
            raise ConfigError(f"{self._path.name} has no connection named {name}")
        return _with_secrets_replaced(known[name], lambda what, secret: HIDDEN)

    def meant(self, name: str, settings: Settings) -> Settings:
        """With the saved secrets, wherever the form still has their masks."""
        meant: Settings = unmasked(settings, _encoded(self._known().get(name, {})))
        return meant

    def add(self, name: str, settings: Settings) -> None:
        if not name:
            raise ConfigError("Give the connection a name, such as warehouse")
        if name in self._known():
            raise ConfigError(f"there is a connection named {name} already; choose another name")
        self.replace(name, settings)

    def replace(self, name: str, settings: Settings) -> None:
        self._project.inside(self._path)
        public = _with_secrets_replaced(
            self.meant(name, settings), lambda what, secret: self._keep_secret(name, what, secret)
        )
        self._write(self._known() | {name: public})

    def remove(self, name: str) -> None:
        """Its secrets stay in `.env`, where something else may read them."""
        self._write({key: each for key, each in self._known().items() if key != name})

    def _keep_secret(self, name: str, what: str, secret: str) -> str:
        """Gives the `${VAR}` that stands for it."""
        known = self._known()
        own = str(known.pop(name, ""))

        def is_taken(variable: str) -> bool:
            is_only_ours = f"${{{variable}}}" in own and f"${{{variable}}}" not in str(known)
            return variable in os.environ and not (is_only_ours and is_from_env_file(variable))

        load_env_file(self._folder)
        stem = re.sub(r"^(?=\d)|[^A-Z0-9]+", "_", f"{name}_{what}".upper())
        variable = first_free(stem, is_taken)
        with disk_errors(path := self._env_file()):
            set_key(path.resolve(), variable, secret)  # a new file is for its owner's eyes only
        load_env_file(path.parent)
        return f"${{{variable}}}"

    def _env_file(self) -> Path:
        path = env_file_for(self._folder)
        return self._project.inside(path if path.exists() else self._path.with_name(".env"))

    def _text(self) -> str:
        return read_text(self._path) if self._path.exists() else ""

    def _known(self) -> dict[str, Settings]:
        known = parse_yaml(self._text(), self._path.name).data or {}
        if not (isinstance(known, dict) and all(isinstance(each, dict) for each in known.values())):
            raise ConfigError(f"{self._path.name} is not a list of connections; fix it in a text editor")
        return known

    def _write(self, connections: dict[str, Settings]) -> None:
        self._project.write(self._path, rewritten(self._text(), connections))


def _with_secrets_replaced(settings: Settings, stand_in: Callable[[str, str], str]) -> Settings:
    """`stand_in` is given what a secret is called, and its value."""

    def replaced(key: str, value: Any) -> Any:
        if not (value and isinstance(value, str)):
            return value
        if key in ("secret_access_key", "session_token"):
            return value if "${" in value else stand_in(key, value)
        return replace_in_urls(value, in_url)

    def in_url(secret: Typed) -> str:
        if "${" in secret.value:
            return secret.value
        return stand_in(secret.before[:-1] if secret.before.endswith("=") else "password", secret.value)

    return {key: replaced(key, value) for key, value in _encoded(settings).items()}


def _encoded(settings: Settings) -> Settings:
    """A database takes a password with spaces or slashes, which in other text would end the URL."""
    if not isinstance(url := settings.get("url"), str):
        return settings
    return settings | {"url": _PASSWORD.sub(lambda m: m[0] if "${" in m[2] else m[1] + quote(m[2], "%"), url)}
