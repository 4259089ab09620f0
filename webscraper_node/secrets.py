"""`${VAR}` placeholders: filling them in, and putting them back in whatever is shown or stored."""

import html
import os
import re
from collections.abc import Callable
from functools import partial
from string import ascii_lowercase
from typing import Any, TypeVar
from urllib.parse import quote

from webscraper_node.errors import ConfigError

HIDDEN = "***"
SECRET = re.compile(r"\$\{([A-Za-z_]\w*)\}")
PLAIN = re.compile(r"\$\{plain:([A-Za-z_]\w*)\}")

_PATH_HAS_BEGUN = re.compile(r"(?:[a-zA-Z][\w+.-]*://)?+[^/?#]*[/?#]")
_USER_INFO_FOLLOWS = re.compile(r"[^/?#]*@")
# A shorter value, such as "admin", also occurs by chance in ordinary text.
_DISTINCTIVE_LENGTH = 6
_SEAL = "\0"  # no URL can hold it
_SEALED = re.compile(rf"{_SEAL}((?:[0-9a-f]{{2}})+) (\d+) ([a-z=-]*){_SEAL}")
_AS_TYPED, _AS_IN_A_URL = "=", ""

T = TypeVar("T")


class Secrets:
    """Reads secrets from the environment, and remembers them so as to mask them."""

    def __init__(self) -> None:
        self._patterns: dict[str, tuple[re.Pattern[str], str]] = {}
        self._values: dict[str, list[str]] = {}  # by placeholder, which typed passwords share

    def fill(self, text: str, setting: str) -> str:
        return SECRET.sub(lambda match: self._read(match[1], setting), text)

    def fill_hidden(self, text: str, setting: str) -> str:
        """For a password, which is masked even if it was typed into the node."""
        if not SECRET.search(text):
            self.hide(text, HIDDEN)
        return self.fill(text, setting)

    def fill_url(self, url: str, setting: str) -> str:
        """In a URL's path, query or user name, a value is encoded. Before that it is part of the address."""

        def encoded_for_its_place(match: re.Match[str]) -> str:
            value = self._read(match[1], setting)
            before, after = url[: match.start()], url[match.end() :]
            is_data = _PATH_HAS_BEGUN.match(before) or (before and _USER_INFO_FOLLOWS.match(after))
            return _in_a_url(value) if is_data else value

        return SECRET.sub(encoded_for_its_place, url)

    def hide(self, value: str, placeholder: str) -> None:
        if not value:
            return
        pattern = "".join(map(_spellings, value))
        if len(value) < _DISTINCTIVE_LENGTH:
            pattern = rf"(?<=[=/:]){pattern}(?![\w-])"
        if value not in (alike := self._values.setdefault(placeholder, [])):
            alike.append(value)
        self._patterns[value] = (re.compile(pattern), placeholder)
        self._patterns = dict(sorted(self._patterns.items(), key=lambda item: -len(item[0])))

    @property
    def has_any(self) -> bool:
        return bool(self._patterns)

    def mask(self, value: T) -> T:
        """The value, with the placeholder for each secret in its strings, however deep."""
        return self._mapped(value, self._masked)

    def seal(self, value: T) -> T:
        """Like `mask`, but in a form that no page can forge and that `unseal` undoes, for links that are saved."""
        return self._mapped(value, self._sealed)

    def unseal(self, value: T) -> T:
        return self._mapped(value, self._unsealed)

    def _mapped(self, value: T, change: Callable[[str], str]) -> T:
        mapped: T = _map_strings(value, change) if self._patterns else value
        return mapped

    def _masked(self, text: str) -> str:
        for pattern, placeholder in self._patterns.values():
            text = pattern.sub(placeholder, text)
        return text

    def _sealed(self, text: str) -> str:
        for secret, (pattern, placeholder) in self._patterns.items():
            if pattern.search(text):
                label = f"{placeholder.encode().hex()} {self._values[placeholder].index(secret)}"
                text = pattern.sub(partial(_seal_of, secret, label), text)
        return text

    def _unsealed(self, text: str) -> str:
        def spelled(match: re.Match[str]) -> str:
            alike, index = self._values.get(bytes.fromhex(match[1]).decode(), []), int(match[2])
            return _spelled(alike[index], match[3]) if index < len(alike) else ""

        return _SEALED.sub(spelled, text) if _SEAL in text else text

    def _read(self, name: str, setting: str) -> str:
        if name not in os.environ:
            raise ConfigError(f"{setting}: {not_set(name)}")
        value = os.environ[name].rstrip("\r\n")  # secrets mounted from files often end in a line break
        self.hide(value, f"${{{name}}}")
        return value


def not_set(name: str) -> str:
    return f"the environment variable {name} is not set; export it, or write {name}=... in the project's .env"


def _ways_to_spell(character: str) -> list[str]:
    """As typed, percent-encoded once or twice, or escaped for JSON, HTML or Markdown."""
    if character.isascii() and character.isalnum():
        return [character]
    data = character.encode(errors="surrogateescape")
    encoded = ["".join(f"{mark}{byte:02{case}}" for byte in data) for mark in ("%25", "%") for case in "Xx"]
    escaped = [f"\\u{ord(character):04{case}}" for case in "xX"] + [html.escape(character), f"\\{character}"]
    return [*encoded, *escaped, character, *["+"] * (character == " ")]


def _spellings(character: str) -> str:
    ways = _ways_to_spell(character)
    return character if len(ways) == 1 else f"(?:{'|'.join(map(re.escape, dict.fromkeys(ways)))})"


def _seal_of(secret: str, label: str, match: re.Match[str]) -> str:
    """Notes how the secret was spelled, and not what it was."""
    ways = {secret: _AS_TYPED, _in_a_url(secret): _AS_IN_A_URL}.get(rest := match[0])
    if ways is None:
        ways = ""
        for character in secret:
            spellings = _ways_to_spell(character)
            way = next((way for way, spelling in enumerate(spellings) if rest.startswith(spelling)), 0)
            rest = rest[len(spellings[way]) :]
            ways += ascii_lowercase[way] if len(spellings) > 1 else "-"
    return f"{_SEAL}{label} {ways}{_SEAL}"


def _spelled(secret: str, ways: str) -> str:
    """The secret may have been rotated since it was sealed. Where the ways no longer fit, it is encoded."""
    if ways == _AS_TYPED:
        return secret
    if len(ways) != len(secret):
        return _in_a_url(secret)
    return "".join(
        dict(zip(ascii_lowercase, _ways_to_spell(character), strict=False)).get(way, _in_a_url(character))
        for character, way in zip(secret, ways, strict=True)
    )


def _in_a_url(text: str) -> str:
    return quote(text, safe="", errors="surrogateescape")


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): _map_strings(item, change) for key, item in value.items()}
    return [_map_strings(item, change) for item in value] if isinstance(value, list) else value
