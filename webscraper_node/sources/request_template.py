"""Filling a template. Each value is encoded for its place, so that it can never be anything but a value."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from webscraper_node.columns.convert import to_json, to_text
from webscraper_node.columns.dates import as_timestamp
from webscraper_node.config.sections.template import TemplateSource
from webscraper_node.model.nested import map_leaves, map_strings
from webscraper_node.model.values import Problem, Request, failed, skipped
from webscraper_node.text.placeholders import Placeholder, placeholders_in, split_template
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import WEB_SCHEMES, read_typed, with_folder

Values = Mapping[str, Any]

_HOLE = "\0"  # stands for a placeholder while the secrets around it are filled in
_HOST_PART = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_WHOLE_HOST = re.compile(rf"{_HOST_PART.pattern}(?::\d+)?")
_END_OF_HOST = re.compile(r"[/?#]")
_NEEDS_NO_ENCODING = re.compile(r"[\w.~-]*", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_DOT_SEGMENT = re.compile(r"/(?:\.|%2e){1,2}(?=/|$)", re.IGNORECASE)


class Unfillable(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class _Text:
    def __init__(self, template: str, fill_secrets: Callable[[str], str]) -> None:
        parts = split_template(template)
        self.placeholders = [part for part in parts if isinstance(part, Placeholder)]
        self.literals = fill_secrets(_HOLE.join(part for part in parts if isinstance(part, str))).split(_HOLE)

    def fill(
        self, values: Values, encode: Callable[[str, str, str], str] = lambda text, before, after: text
    ) -> str:
        filled = self.literals[0]
        for placeholder, after in zip(self.placeholders, self.literals[1:], strict=True):
            try:
                filled += encode(_text_of(placeholder, values), filled, after) + after
            except ValueError as error:
                raise Unfillable(failed("unsafe_value", f"the value of {placeholder.name} {error}")) from None
        return filled


class RequestTemplate:
    def __init__(self, settings: TemplateSource, secrets: Secrets, folder: Path) -> None:
        url, headers, body, form = settings.url, settings.headers, settings.body, settings.form

        def text(setting: str, template: str) -> _Text:
            return _Text(template, lambda literal: secrets.fill(literal, f"source.{setting}"))

        self.shown_url = url
        self.names = list(dict.fromkeys(each.name for each in placeholders_in([url, headers, body, form])))
        self._method = settings.http_method.upper()
        self._url = _Text(url.strip(), lambda literal: secrets.fill_url(literal, "source.url"))
        self._url.literals[0] = with_folder(self._url.literals[0], folder)
        self._own_dot_segments = _dot_segments("x".join(self._url.literals))
        self._headers = {name: text("headers", value) for name, value in headers.items()}
        self._body = map_strings(body, lambda template: text("body", template))
        self._form = None if form is None else {name: text("form", value) for name, value in form.items()}

    @property
    def has_fixed_host(self) -> bool:
        return not self._url.placeholders or _is_past_host(self._url.literals[0])

    @cached_property
    def is_only_a_url(self) -> bool:
        """A GET of a web URL in its normal form, with values only in the path and the query."""
        sample = "x".join(self._url.literals)
        return (
            (self._method, self._headers, self._body, self._form) == ("GET", {}, None, None)
            and self.has_fixed_host
            and sample.startswith(WEB_SCHEMES)
            and read_typed(sample) == sample
        )

    def urls(self, columns: Mapping[str, Sequence[Any]]) -> list[str | None]:
        """Of many rows, if it `is_only_a_url`. None for a row that needs `fill`."""
        pattern = "%s".join(literal.replace("%", "%%") for literal in self._url.literals)
        texts = [_encoded_texts(each, columns[each.name]) for each in self._url.placeholders]
        return [
            None if _HOLE in url or "/." in url or "/%2" in url else url
            for url in map(pattern.__mod__, zip(*texts, strict=True))
        ]

    def fill(self, values: Values) -> Request:
        """Raises `Unfillable`."""
        filled = self._url.fill(values, _in_url)
        if _dot_segments(filled) > self._own_dot_segments and self._url.literals[0]:
            raise Unfillable(failed("unsafe_value", "a value of only dots would change the URL's path"))
        url = read_typed(filled)
        if url is None or not (url.startswith(WEB_SCHEMES) or self._url.literals[0].startswith("file:")):
            raise Unfillable(failed("invalid_url", "the filled-in template is not a web address"))
        headers = {name: value.fill(values, _in_header).strip() for name, value in self._headers.items()}
        body, content_type = None, None
        if self._form is not None:
            body = urlencode({name: value.fill(values) for name, value in self._form.items()})
            content_type = "application/x-www-form-urlencoded"
        elif self._body is not None:
            body, content_type = (
                to_json(map_leaves(self._body, lambda leaf: _json(leaf, values))),
                "application/json",
            )
        if content_type and "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = content_type
        return Request(url, self._method, tuple(headers.items()), None if body is None else body.encode())


def _dot_segments(url: str) -> int:
    """Even percent-encoded, these climb out of the path."""
    return len(_DOT_SEGMENT.findall(url.partition("?")[0]))


def _value_of(placeholder: Placeholder, values: Values) -> Any:
    value = values[placeholder.name]
    if value is None or value == "":
        raise Unfillable(skipped("null_parameter", f"{placeholder.name} has no value in this row"))
    if not placeholder.format:
        return value
    try:
        time = value if isinstance(value, date) else datetime.fromisoformat(str(value))
        says_utc = re.search(r"(?<!%)Z|UTC|GMT", placeholder.format)
        return (as_timestamp(time) if says_utc else time).strftime(placeholder.format)
    except ValueError:
        raise Unfillable(failed("unsafe_value", f"the value of {placeholder.name} is not a date")) from None


def _text_of(placeholder: Placeholder, values: Values) -> str:
    return to_text(_value_of(placeholder, values))


def _encoded_texts(placeholder: Placeholder, values: Sequence[Any]) -> list[str]:
    def encoded(value: Any) -> str:
        try:
            return _past_host(_text_of(placeholder, {placeholder.name: value}))
        except (Unfillable, ValueError):
            return _HOLE

    if placeholder.format or not set(map(type, values)) <= {str, int} or "" in values:
        return list(map(encoded, values))
    texts = list(map(str, values))
    return texts if _NEEDS_NO_ENCODING.fullmatch("".join(texts)) else list(map(encoded, texts))


def _json(template: Any, values: Values) -> Any:
    if not isinstance(template, _Text):
        return template
    # A string that is one placeholder and nothing else takes the value's own type.
    return (
        _value_of(template.placeholders[0], values)
        if template.literals == ["", ""]
        else template.fill(values)
    )


def _is_past_host(url_start: str) -> bool:
    return bool(_END_OF_HOST.search(url_start.partition("://")[2] if "://" in url_start else url_start))


def _in_url(text: str, before: str, after: str) -> str:
    if not before:  # the placeholder is the address, or its start
        return text.strip().removesuffix("/") if after.startswith("/") else text.strip()
    if _is_past_host(before):
        return _past_host(text)
    is_whole_host = before.endswith("://") and after[:1] in "/?"
    if not (_WHOLE_HOST if is_whole_host else _HOST_PART).fullmatch(text):
        raise ValueError("cannot be part of a host name")
    return text


def _past_host(text: str) -> str:
    return text if _NEEDS_NO_ENCODING.fullmatch(text) else quote(text, safe="")


def _in_header(text: str, before: str, after: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("holds a line break or another control character, which is not allowed in a header")
    return text
