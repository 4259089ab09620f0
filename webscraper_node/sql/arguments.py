"""WebGetTable's arguments, as xSkrape spells them, translated to a node."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator

from webscraper_node.config.base import TAKES_SECRETS, Settings, fields_of
from webscraper_node.config.files.messages import explain
from webscraper_node.config.node import Node
from webscraper_node.config.sections.http import Http
from webscraper_node.config.sections.row_outputs import TableOutput
from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.connections.catalog import Connections
from webscraper_node.errors import ConfigError
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.secrets.rules import hide_in_urls
from webscraper_node.text.urls import host_of, read_typed

Model = TypeVar("Model", bound=Settings)

_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"?|\b([A-Za-z_]\w*+)(?=\s*+:)', re.DOTALL)
_SQL_TEXT = re.compile(r"'((?:[^']|'')*+)'")
_ADDRESS_START = re.compile(r'(?:^\s*|")((?:https?://)?[^/?#"\s]+)', re.IGNORECASE)
_TIMEOUT_S = 90
_NO_TIMEOUT_S = 24 * 3600


def _check_header(line: str) -> str:
    if ":" not in line:
        raise ValueError('has no colon; write it like "Accept-Language: en"')
    return line


class _Counter(Settings):
    start: int = 1
    step: int = 1


class _Expression(Settings):
    url: str = Field(description="It is the address to read.")
    method: Literal["none", "step_sequential"] = "none"
    stop_on: Literal["any"] = "any"
    arguments: list[_Counter] = []  # noqa: RUF012, as Pydantic copies defaults
    max_pass: int = Field(10_000, ge=1)
    max_pass_ok: bool = False
    headers: Annotated[list[Annotated[str, AfterValidator(_check_header)]], TAKES_SECRETS] = []  # noqa: RUF012
    username: str | None = None
    password: Annotated[str, TAKES_SECRETS] = ""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.method == "none" and self.arguments:
            raise ValueError('arguments need "method": "step_sequential"; add it')
        if self.method != "none" and ("{0}" not in self.url or len(self.arguments) > 1):
            raise ValueError("step_sequential needs {0} in the url, and takes one entry in arguments")
        if self.password and self.username is None:
            raise ValueError("password needs a username; add it")
        return self


class _Config(Settings):
    timeout_s: float | None = Field(None, alias="Timeout", ge=0)
    min_interval_ms: float | None = Field(None, alias="MinRequestIntervalMilliseconds", ge=0)
    max_requests: int | None = Field(None, alias="MaxRequestCount", ge=1)
    per_s: float | None = Field(None, alias="MaxRequestIntervalSizeSeconds", gt=0)
    max_wait_s: float | None = Field(None, alias="MaxRequestWaitSeconds", ge=0)
    footers: bool = Field(False, alias="ConsiderFooters")
    error_handling: Literal["exceptionrelaxed", "exception"] = Field("exception", alias="ErrorHandling")

    @model_validator(mode="after")
    def _has_a_whole_quota(self) -> Self:
        if (self.max_requests, self.per_s, self.max_wait_s) != (None,) * 3 and not (
            self.max_requests and self.per_s
        ):
            raise ValueError("a quota needs both MaxRequestCount and MaxRequestIntervalSizeSeconds; add them")
        return self

    def http(self) -> dict[str, Any]:
        quota = {name: getattr(self, name) for name in ("max_requests", "per_s", "max_wait_s")}
        given = {
            "timeout_s": _NO_TIMEOUT_S if self.timeout_s == 0 else self.timeout_s,
            "min_interval_ms": self.min_interval_ms,
            "rate_limit": quota if self.max_requests else None,
        }
        return {name: value for name, value in given.items() if value is not None}


class _Verbatim(Secrets):
    """An argument may have come from a scraped column, so `${VAR}` in it is only text."""

    def fill(self, text: str, setting: str) -> str:
        return text

    def fill_url(self, url: str, setting: str) -> str:
        return url


class Call(NamedTuple):
    node: Node
    connections: Connections
    address: str
    is_relaxed: bool

    def is_typed_in(self, argument: str) -> bool:
        """Whether the text of the query names the host, or else `file:`. What a column holds may be scraped."""
        if self.address.startswith("file:"):
            return "file:" in argument.lower()
        texts = (text.replace("\\/", "/") for text in _SQL_TEXT.findall(argument))
        typed = (read_typed(start) for text in texts for start in _ADDRESS_START.findall(text))
        return host_of(self.address) in map(host_of, filter(None, typed))


def translate(
    parse_url: str, criteria: str | None, config: str | None, http: Mapping[str, Any] | None = None
) -> Call:
    """`http` are the settings that the arguments start from. Raises `ConfigError`."""
    expression = _expression(parse_url)
    settings = _validated(_Config, _pairs(config or ""), "config")
    url = expression.url.strip()
    source: dict[str, Any] = {}
    if expression.method == "step_sequential":
        url = url.replace("{0}", "{page}")
        counter = (expression.arguments or [_Counter()])[0]
        limits = {"max_pages": expression.max_pass, "max_pages_ok": expression.max_pass_ok}
        source["paging"] = {"method": "step", **dict(counter), **limits}
    if not (address := read_typed(url)):
        raise ConfigError(
            f"parseUrl: {excerpt(hide_in_urls(expression.url), 200)!r} is not a web address; "
            "write it like https://example.com/page"
        )
    # The one URL is put in afterwards, since a node's `urls` would split it at a comma and a space.
    listed = _validated(UrlsSource, source | {"urls": ["https://example.com/{page}"]}, "parseUrl")
    output = {"format": "table", "criteria": criteria or "", "layout": "cells", "footers": settings.footers}
    # Validating the node as a whole would read `${plain:VAR}` from the environment.
    node = Node.model_construct(
        name="WebGetTable",
        source=listed.model_copy(update={"urls": [url]}),
        output=_validated(TableOutput, output),
        http=_validated(
            Http,
            {"timeout_s": _TIMEOUT_S, **(http or {}), **settings.http(), **_login(expression)},
            "parseUrl",
        ),
    )
    connections = Connections(Path.cwd())
    connections.secrets = _Verbatim()
    return Call(node, connections, address, settings.error_handling == "exceptionrelaxed")


def check_shared_settings(http: Mapping[str, Any]) -> None:
    settings = _validated(Http, http, "http")
    if settings.auth or settings.headers:
        raise ConfigError(
            "http: auth and headers would go to every site that a query names; put them in parseUrl"
        )


def _expression(parse_url: str) -> _Expression:
    if not parse_url.lstrip().startswith("{"):
        return _Expression(url=parse_url)
    quoted = _STRING_OR_BARE_KEY.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], parse_url)
    try:
        data = json.loads(quoted, object_pairs_hook=lambda pairs: _once_each(pairs, "parseUrl"))
        json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        why = (
            error.msg
            if isinstance(error, json.JSONDecodeError)
            else "it is too large, or has an incomplete Unicode escape"
        )
        raise ConfigError(
            f'parseUrl: the expression is not JSON ({why}); write it like {{url: "https://example.com/"}}'
        ) from None
    return _validated(
        _Expression, {key: value for key, value in data.items() if value is not None}, "parseUrl"
    )


def _login(expression: _Expression) -> dict[str, Any]:
    lines = (line.partition(":") for line in expression.headers)
    auth = {"username": expression.username, "password": expression.password}
    return {
        "headers": _once_each(((name.strip(), value) for name, _, value in lines), "parseUrl.headers"),
        "auth": None if expression.username is None else auth,
    }


def _pairs(config: str) -> dict[str, str]:
    spelled = {name.lower(): name for name in fields_of(_Config)}
    pairs = []
    for entry in filter(str.strip, config.split(";")):
        name, equals, value = (part.strip() for part in entry.partition("="))
        if not equals or name.lower() not in spelled:
            raise ConfigError(
                f"config: {excerpt(repr(entry.strip()), 60)} is not a setting; write key=value, with ; between them, "
                f"and use {', '.join(spelled.values())}"
            )
        pairs.append((spelled[name.lower()], value.lower()))
    return _once_each(pairs, "config")


def _once_each(pairs: Iterable[tuple[str, Any]], argument: str) -> dict[str, Any]:
    found = {}
    for name, value in pairs:
        if name in found:
            raise ConfigError(f"{argument}: {excerpt(repr(name), 60)} is given twice; keep one")
        found[name] = value
    return found


def _validated(model: type[Model], data: Mapping[str, Any], argument: str = "") -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        lines = (f"{f'{argument}.{m.setting}'.strip('.')}: {m.message}" for m in explain(error, model))
        raise ConfigError("\n".join(lines)) from None
