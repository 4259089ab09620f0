"""Filling in `${VAR}`, and putting the placeholder back in whatever is shown or stored."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar
from urllib.parse import unquote

from webscraper_node.errors import ConfigError, WebScraperError
from webscraper_node.model.nested import map_strings
from webscraper_node.text.excerpts import CUT
from webscraper_node.text.secrets.rules import (
    HIDDEN,
    SECRET,
    Typed,
    is_distinctive,
    is_secret_name,
    tokens_in,
)
from webscraper_node.text.secrets.spellings import any_spelling, any_start, in_a_url, spelled_in, ways_of

_PATH_HAS_BEGUN = re.compile(r"(?:[a-zA-Z][\w+.-]*://)?+[^/?#]*[/?#]")
_USER_INFO_FOLLOWS = re.compile(r"[^/?#]*@")
_USER_INFO = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_LAST_WORD = re.compile(r"[^\W_]{0,20}[^\w\0]*\Z")
_NAME_BEFORE = re.compile(r"""([\w-]{1,40})["']?\s?[:=]\s?["']?(?:bearer )?\Z""", re.IGNORECASE)
_SHORT = 6  # a shorter value is too common to mask everywhere, even in a message
_SEAL = "\0"  # no URL can hold it
_SEALED = re.compile(rf"{_SEAL}((?:[0-9a-f]{{2}})+) (\d+) ([a-z=-]*){_SEAL}")

T = TypeVar("T")


@dataclass
class _Secret:
    value: str
    placeholder: str
    is_credential: bool = False
    # What we put before it in a URL, and whether we put a letter or a digit right after it.
    places: set[tuple[str, bool]] = field(default_factory=set)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(any_spelling(self.value))

    @cached_property
    def cut_pattern(self) -> re.Pattern[str]:
        return re.compile(f"{any_start(self.value)}(?={CUT})")

    def is_in_data(self, match: re.Match[str]) -> bool:
        """Whether the match cannot be there by chance."""
        text, (start, end) = match.string, match.span()
        if is_distinctive(self.value, self.is_credential):
            return not (self.value.isdigit() and text[end : end + 1].isdigit())
        before = unquote(unquote(text[max(0, start - 120) : start])).replace("\\", "")
        goes_on = bool(re.match(r"[\w-]", text[end : end + 1]))
        if any(
            before.lower().endswith(word) and (may_go_on or not goes_on) for word, may_go_on in self.places
        ):
            return True
        name = _NAME_BEFORE.search(before) if self.is_credential and not goes_on else None
        return bool(name and is_secret_name(name[1]))

    def is_in_message(self, match: re.Match[str]) -> bool:
        text, (start, end) = match.string, match.span()
        is_whole = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
        is_quoted = text[start - 1 : start] in ('"', "'") and text[end : end + 1] == text[start - 1]
        return (is_whole and (is_quoted or self.is_in_key(match))) or self.is_in_data(match)

    def is_in_key(self, match: re.Match[str]) -> bool:
        """Incremental state finds its answers by this rule, so it must stay as it is."""
        text, (start, end) = match.string, match.span()
        is_a_value = text[start - 1 : start] in ("=", "/", ":") and not re.match(
            r"[\w-]", text[end : end + 1]
        )
        return len(self.value) >= _SHORT or is_a_value


class Secrets:
    """Reads secrets from the environment, and remembers them so as to mask them."""

    def __init__(self) -> None:
        self._secrets: dict[str, _Secret] = {}  # by value, the longest first
        self._values: dict[str, list[str]] = {}  # by placeholder, which typed passwords share
        self._user_info: set[str] = set()  # of listed URLs, which may each have a password of their own
        self._shortest = sys.maxsize  # no spelling of any of them is shorter

    @property
    def has_any(self) -> bool:
        return bool(self._secrets or self._user_info)

    def fill(self, text: str, setting: str) -> str:
        return SECRET.sub(lambda match: self._read(match[1], setting), text)

    def fill_url(self, url: str, setting: str) -> str:
        """In a URL's path, query or user name, a value is encoded. Before that it is part of the address."""
        filled, position = "", 0
        for match in SECRET.finditer(url):
            before, after = url[: match.start()], url[match.end() :]
            filled, position = filled + url[position : match.start()], match.end()
            value = self._read(match[1], setting)
            word = found[0] if filled and (found := _LAST_WORD.search(filled[-60:])) else "://"
            self.hide(value, match[0], is_secret_name(word), word, bool(re.match(r"[\w\0$-]", after)))
            is_data = _PATH_HAS_BEGUN.match(before) or (before and _USER_INFO_FOLLOWS.match(after))
            filled += in_a_url(value) if is_data else value
        return filled + url[position:]

    def hide(
        self,
        value: str,
        placeholder: str,
        is_credential: bool = True,
        before: str = "",
        may_go_on: bool = False,
    ) -> None:
        if not value:
            return
        if value not in self._secrets:
            self._shortest = min(self._shortest, len(value))
            self._values.setdefault(placeholder, []).append(value)
            grown = self._secrets | {value: _Secret(value, placeholder)}
            self._secrets = dict(sorted(grown.items(), key=lambda item: -len(item[0])))
            for token in tokens_in(value):
                self.hide(token, HIDDEN)
        self._secrets[value].is_credential |= is_credential
        if before:
            self._secrets[value].places.add((unquote(before).lower(), may_go_on))

    def hide_typed(self, secrets: Iterable[Typed]) -> None:
        for value, before in secrets:
            self.hide(value, HIDDEN, before=before)

    def hide_password_of(self, url: str) -> None:
        if "@" in url and (found := _USER_INFO.search(url)):
            self._user_info.add(found[0])
            self._shortest = min(self._shortest, len(found[0]))

    def may_be_in(self, text: str) -> bool:
        """A quick look. A number may be stored in another form than its digits."""
        return (bool(self._user_info) and "@" in text) or any(
            secret.value.isdigit() or secret.pattern.search(text) for secret in self._secrets.values()
        )

    def mask(self, value: T) -> T:
        """For URLs and scraped data, however deep. Only what cannot be there by chance is masked."""
        masked: T = self._masked_value(value, "") if self.has_any else value
        return masked

    def mask_message(self, text: str) -> str:
        """For our own words, and the site's that they quote. Masking too much costs little there."""
        for secret in self._secrets.values():
            text = _replaced(secret, secret.is_in_message, text)
            if CUT in text and is_distinctive(secret.value, secret.is_credential):
                text = secret.cut_pattern.sub(secret.placeholder, text)
        return self._without_passwords(text)

    @contextmanager
    def masking_errors(self) -> Iterator[None]:
        """Every error passes through here on its way to the user."""
        try:
            yield
        except WebScraperError as error:
            error.args = tuple(map(self.mask_message, map(str, error.args)))
            raise

    def mask_key(self, text: str) -> str:
        """A request's key stays the same when a variable gets a new value."""
        for secret in self._secrets.values():
            text = text if secret.placeholder == HIDDEN else _replaced(secret, secret.is_in_key, text)
        return text

    def seal(self, value: T) -> T:
        """Like `mask`, but in a form that no page can forge and that `unseal` undoes, for links that are saved."""
        sealed: T = self._sealed_value(value) if self.has_any else value
        return sealed

    def unseal(self, value: T) -> T:
        unsealed: T = map_strings(value, self._unsealed, with_keys=True) if self.has_any else value
        return unsealed

    def unmask_like(self, masked: str, model: str) -> str | None:
        """A stored URL with its secrets again, which are taken only from a URL of this run on the same host."""
        if masked.split("/")[:3] == self.mask(model).split("/")[:3] or masked.startswith("${"):
            for secret in self._secrets.values():
                if found := secret.pattern.search(model):
                    masked = masked.replace(secret.placeholder, found[0], 1)
        return None if SECRET.search(masked) or HIDDEN in masked else masked

    def _masked_value(self, value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {self._masked(key): self._masked_value(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return (
                value if self._are_clean_texts(value) else [self._masked_value(item, name) for item in value]
            )
        if type(value) in (str, int) and (secret := self._secrets.get(str(value))):
            is_named_so = secret.is_credential and is_secret_name(name)
            return (
                secret.placeholder
                if is_named_so or is_distinctive(secret.value, secret.is_credential)
                else value
            )
        return self._masked(value) if isinstance(value, str) else value

    def _sealed_value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._sealed(value)
        if isinstance(value, dict):
            return {self._sealed_value(key): self._sealed_value(item) for key, item in value.items()}
        if isinstance(value, list) and not self._are_clean_texts(value):
            return list(map(self._sealed_value, value))
        return value

    def _are_clean_texts(self, values: list[Any]) -> bool:
        """One look at all of a page's links, in place of one at each."""
        return set(map(type, values)) == {str} and not self.may_be_in("".join(values))

    def _masked(self, text: str) -> str:
        if len(text) < self._shortest:
            return text
        for secret in self._secrets.values():
            text = _replaced(secret, secret.is_in_data, text)
        return self._without_passwords(text)

    def _without_passwords(self, text: str, instead: Callable[[str], str] = lambda _: HIDDEN) -> str:
        def hidden(match: re.Match[str]) -> str:
            is_ours = match[0] in self._user_info
            return f"{match[0][: -len(match[1]) - 1]}{instead(match[0])}@" if is_ours else match[0]

        return _USER_INFO.sub(hidden, text) if self._user_info and "@" in text else text

    def _sealed(self, text: str) -> str:
        if len(text) < self._shortest:
            return text
        for secret in self._secrets.values():
            text = _replaced(secret, secret.is_in_data, text, partial(self._seal_of, secret))
        return self._without_passwords(text, lambda user_info: _seal(user_info.rpartition(":")[0], 0, "="))

    def _seal_of(self, secret: _Secret, spelled: str) -> str:
        index = self._values[secret.placeholder].index(secret.value)
        return _seal(secret.placeholder, index, ways_of(secret.value, spelled))

    def _unsealed(self, text: str) -> str:
        def spelled(match: re.Match[str]) -> str:
            label, index = bytes.fromhex(match[1]).decode(), int(match[2])
            alike = self._values.get(label) or [
                each[len(label) + 1 : -1] for each in self._user_info if each.startswith(f"{label}:")
            ]
            return spelled_in(alike[index], match[3]) if index < len(alike) else ""

        return _SEALED.sub(spelled, text) if _SEAL in text else text

    def _read(self, name: str, setting: str) -> str:
        if name not in os.environ:
            raise ConfigError(f"{setting}: {not_set(name)}")
        value = os.environ[name].rstrip("\r\n")  # secrets mounted from files often end in a line break
        self.hide(value, f"${{{name}}}", is_secret_name(name) or is_secret_name(setting.rpartition(".")[2]))
        return value


def not_set(name: str) -> str:
    return f"the environment variable {name} is not set; export it, or write {name}=... in the project's .env"


def _replaced(
    secret: _Secret,
    is_it: Callable[[re.Match[str]], bool],
    text: str,
    instead: Callable[[str], str] | None = None,
) -> str:
    def replacement(match: re.Match[str]) -> str:
        return match[0] if not is_it(match) else instead(match[0]) if instead else secret.placeholder

    return secret.pattern.sub(replacement, text)


def _seal(label: str, index: int, ways: str) -> str:
    return f"{_SEAL}{label.encode().hex()} {index} {ways}{_SEAL}"
