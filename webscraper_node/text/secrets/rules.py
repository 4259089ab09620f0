"""The one set of rules for what is secret. Every interface uses it."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from webscraper_node.text.names import words_of

HIDDEN = "***"
SECRET = re.compile(r"\$\{([A-Za-z_]\w*)\}")
PLAIN = re.compile(r"\$\{plain:([A-Za-z_]\w*)\}")

_CREDENTIAL = re.compile(
    r"password|passwd|passphrase|secret(?!ar)|credential|cookie$|authorization|signature$|sess(?:ion)? ?id$"
    r"|(?:^| )(?:pass|passcode|pwd|auth|jwt|appid)$"
    r"|(?:api|access|private|app|auth|consumer|subscription|license) ?key"
    r"|(?:api|access|private|app|auth|bearer|refresh|session|security|csrf) ?token"
)
# These also name things that are no secret.
_MAY_BE_CREDENTIAL = re.compile(r"(?:^| )(?:key|token|session|sig)$")
_ORDINARY = re.compile(
    r"(?:sort|order|group|partition|primary|row|cache|search|filter|idempotency|project|issue|series|product|item"
    r"|category|start|page|next|continuation|sync) \w+$"
)
_PLAIN_WORD = re.compile(r"[^\W\d_]{1,10}|\d{1,8}")
_WORDLIKE = re.compile(r"[^\W_]+(?:[-_.,:/@' ]+[^\W_]+)*")
_SWITCH = re.compile(r"(?=[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z])")
_IN_URL = re.compile(
    r"""(?P<user>(?:://|^|['"])[^/:@\s'"]*:)(?P<password>(?!\$?\{|//|\d+[/?#])(?:[^/\s]+|[^\s'"@]+))(?=@)"""
    r"""|(?<=[?&])(?P<name>[\w.\[\]-]+)=(?P<value>(?!\$?\{)[^&#\s'"]+)"""
)
_TOKEN_INSIDE = re.compile(
    r"(?:^(?:bearer|basic|token) |(?:^|; ?)[\w.-]{0,60}(?:sess|sid|token|auth|jwt|remember)[\w.-]{0,60}=)([^\s;]+)",
    re.IGNORECASE,
)
_NAMED_VALUES = frozenset(("headers", "form", "body", "fields"))
AUTH_SECRETS = ("password", "token", "key", "client_secret")

Path = tuple[str | int, ...]


class Typed(NamedTuple):
    """A secret that was typed in, and not read from the environment."""

    value: str
    before: str = ""  # what stands before it in a URL


def is_secret_name(name: str, value: str | None = None) -> bool:
    """With a value, `key` and `token` count only if that is more than a word or a small number."""
    words = words_of(name)
    if _CREDENTIAL.search(words):
        return True
    is_plain = value is not None and _PLAIN_WORD.fullmatch(value)
    return bool(_MAY_BE_CREDENTIAL.search(words)) and not (is_plain or _ORDINARY.search(words))


def is_distinctive(value: str, is_credential: bool) -> bool:
    """Whether scraped data cannot hold it by chance."""
    if len(value) < 6:
        return False
    if value.isdigit():
        return len(value) >= 9
    if "://" in value or not _WORDLIKE.fullmatch(value) or len(_SWITCH.findall(value)) >= 3:
        return True
    return is_credential and len(value) >= (11 if value.isalpha() else 8)


def tokens_in(credential: str) -> list[str]:
    """What a site may repeat of a whole header: the token after `Bearer`, or a session's cookie among others."""
    return [token for token in _TOKEN_INSIDE.findall(credential) if is_distinctive(token, False)]


def hide_in_urls(text: str, found: Callable[[Typed], object] = id, ids: frozenset[str] = frozenset()) -> str:
    def mask(secret: Typed) -> str:
        found(secret)
        return HIDDEN

    return replace_in_urls(text, mask, ids)


def replace_in_urls(text: str, stand_in: Callable[[Typed], str], ids: frozenset[str] = frozenset()) -> str:
    """`ids` are query names that are known to be no secret here."""

    def replaced(match: re.Match[str]) -> str:
        if match["password"]:
            return match["user"] + stand_in(Typed(unquote(match["password"]), match["user"].lstrip(":/'\"")))
        if match["name"] in ids or not is_secret_name(match["name"], match["value"]):
            return match[0]
        before = f"{match['name']}="
        return before + stand_in(Typed(unquote(match["value"]), before))

    return _IN_URL.sub(replaced, text) if "@" in text or "=" in text else text


def restore_in_urls(edited: str, original: str) -> str:
    """The secrets of the original, wherever the edited text still has their masks."""
    for match in _IN_URL.finditer(original):
        edited = edited.replace(f"{match['user'] or match['name'] + '='}{HIDDEN}", match[0], 1)
    return edited


def masked_settings(value: Any, path: Path = (), found: Callable[[Typed], object] = id) -> Any:
    """A node's settings, or the part of them at `path`, with `***` for each secret that was typed in."""
    if isinstance(value, dict):
        return {key: masked_settings(item, (*path, key), found) for key, item in value.items()}
    names = [name for part in path for name in str(part).split(".") if name != "extra"]
    if names[:1] not in (["http"], ["source"]):
        return value
    if isinstance(value, list):
        ids = _names_of_ids(value)
        return [
            _masked(item, names, found, ids) if isinstance(item, str) else masked_settings(item, path, found)
            for item in value
        ]
    return _masked(value, names, found, frozenset())


def typed_secrets(settings: dict[str, Any]) -> list[Typed]:
    found: list[Typed] = []
    masked_settings(settings, (), found.append)
    return found


def _masked(value: Any, names: list[str], found: Callable[[Typed], object], ids: frozenset[str]) -> Any:
    if not isinstance(value, str | int) or isinstance(value, bool) or not (text := str(value)):
        return value
    if _holds_a_secret(names, text) and not SECRET.search(text) and not re.fullmatch(r"\{[^{}]+\}", text):
        for part in {text, text.split()[-1] if "headers" in names else text}:  # as after `Bearer`
            found(Typed(part))
        return HIDDEN
    hidden = hide_in_urls(text, found, ids)
    return value if hidden == text else hidden


def _holds_a_secret(names: list[str], value: str) -> bool:
    if _NAMED_VALUES.intersection(names[:-1]):
        return is_secret_name(names[-1], None if "headers" in names else value)
    return "auth" in names and names[-1] in AUTH_SECRETS


def _names_of_ids(urls: list[Any]) -> frozenset[str]:
    """A `key` or a `token` that differs from URL to URL says what is asked for, and not who asks."""
    values = defaultdict(set)
    for url in urls:
        for match in _IN_URL.finditer(url) if isinstance(url, str) and "=" in url else ():
            if match["name"]:
                values[match["name"]].add(match["value"])
    return frozenset(name for name, each in values.items() if len(each) > 1 and not is_secret_name(name, "a"))
