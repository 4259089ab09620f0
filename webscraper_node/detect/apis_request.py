"""A request's parameters wherever they stand, and the request as a node's `source`."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote_plus

from webscraper_node.detect.apis_rows import is_writable
from webscraper_node.extract.rows.json_counts import plain_key
from webscraper_node.model.values import Request
from webscraper_node.text.placeholders import split_template
from webscraper_node.text.secrets.rules import is_secret_name

PAGE_MARK = "\0page\0"  # stands for `{page}` until the braces around it are escaped

_OWN_HEADER = re.compile(
    r"host|cookie|connection|content-length|user-agent|referer|origin|priority|pragma|cache-control|dnt|te|baggage"
    r"|accept-encoding|traceparent|tracestate|sentry-trace|(?::|sec-|if-|proxy-).*"
)
_USUAL_TYPES = ("*/*", "application/json", "application/x-www-form-urlencoded")
# Algolia has a query string inside its JSON, and GraphQL has arguments in its text or JSON in the address.
_INNER_NUMBER = re.compile(
    r"""(?:^|[&{(,\s])"?(?P<name>[A-Za-z_]\w*+)"?\s*+[=:]\s*+(?P<number>\d{1,9})(?![\w.])"""
)
_MAX_DEPTH = 6

Place = tuple[str | int, ...]


class Parameter(NamedTuple):
    place: Place  # "query" or "body", and then the keys
    name: str
    value: Any
    span: tuple[int, int] | None = None  # if it is a number inside the text at that place

    @property
    def key(self) -> str:
        """`page[size]`, and `size` inside `page`, are both `pagesize`."""
        is_in_page = self.place[-2] == "page" and not self.span
        return plain_key(f"page{self.name}" if is_in_page else self.name)

    @property
    def number(self) -> int | None:
        return whole_number(self.value)


def whole_number(value: Any) -> int | None:
    is_whole = type(value) is int or (isinstance(value, str) and value.isdecimal() and len(value) < 16)
    return int(value) if is_whole else None


class ApiRequest(NamedTuple):
    method: str
    address: str  # without the query
    query: tuple[str, ...]  # its pairs, as they were spelled
    headers: dict[str, str]
    body: Any  # JSON, a form's fields, or None
    is_form: bool

    @classmethod
    def of(cls, request: Request) -> "ApiRequest | None":
        """None if a node cannot send it."""
        address, _, query = request.url.partition("#")[0].partition("?")
        headers = {name.lower(): value for name, value in (*request.headers, *request.page_headers)}
        try:
            text = (request.body or b"").decode().strip()
            is_form = bool(text) and not text.startswith(("{", "["))
            pairs = parse_qsl(text, keep_blank_values=True, strict_parsing=True) if is_form else []
            body = dict(pairs) if is_form else json.loads(text) if text else None
        except (ValueError, RecursionError):
            return None
        if is_form and (len(body or ()) < len(pairs) or "multipart" in headers.get("content-type", "")):
            return None
        headers = {
            name: value
            for name, value in headers.items()
            if not _OWN_HEADER.fullmatch(name)
            and not (name in ("accept", "content-type") and value.startswith(_USUAL_TYPES))
        }
        if not is_writable(json.dumps([body, headers])):
            return None
        return cls(
            request.method.lower(), address, tuple(filter(None, query.split("&"))), headers, body, is_form
        )

    def parameters(self) -> list[Parameter]:
        query = {
            unquote_plus(name): unquote_plus(value)
            for name, _, value in (p.partition("=") for p in self.query)
        }
        return [*_parameters_in(query, ("query",)), *_parameters_in(self.body, ("body",))]

    def new_parameter(self, name: str, beside: Parameter | None = None) -> Parameter:
        if beside and not beside.span:
            return Parameter((*beside.place[:-1], name), name, None)
        if (
            beside
            and isinstance(text := self._text_at(beside.place), str)
            and "=" in text
            and "(" not in text
        ):
            return Parameter(beside.place, name, None, (len(text), len(text)))
        return Parameter(("body" if isinstance(self.body, dict) else "query", name), name, None)

    def with_value(self, parameter: Parameter, value: Any) -> "ApiRequest":
        """None removes it."""
        place = parameter.place
        if parameter.span:
            text, (start, end) = self._text_at(place), parameter.span
            value = f"{text[:start]}{'' if end > start else f'&{parameter.name}='}{value}{text[end:]}"
        if place[0] == "body":
            return self._replace(
                body=_with(self.body, place[1:], str(value) if self.is_form and value is not None else value)
            )
        name = str(place[1])
        pairs = [pair for pair in self.query if unquote_plus(pair.partition("=")[0]) != name]
        if value is not None:
            pairs.append(f"{quote(name, safe='$[]')}={quote(str(value), safe=':' + PAGE_MARK)}")
        return self._replace(query=tuple(pairs))

    def source(self) -> tuple[dict[str, Any], dict[str, str]]:
        """The settings, and the values of the `${NAME}` that stand for its secret headers."""
        url = f"{self.address}?{'&'.join(self.query)}" if self.query else self.address
        url = url.replace("{", "%7B").replace("}", "%7D").replace(PAGE_MARK, "{page}")
        if self.method == "get" and not self.headers:
            return {"method": "urls", "urls": [url]}, {}
        headers, secrets = _escaped(self.headers), {}
        for name, value in self.headers.items():
            if is_secret_name(name, value):
                # The prefix keeps a site from naming a variable that the user already has.
                secrets[variable := "SITE_" + re.sub(r"[^A-Z0-9]", "_", name.upper())] = value
                headers[name] = f"${{{variable}}}"
        source = {"method": "template", "url": url}
        source |= {"http_method": self.method} if self.method != "get" else {}
        source |= {"headers": headers} if headers else {}
        source |= {"form" if self.is_form else "body": _escaped(self.body)} if self.body is not None else {}
        return source, secrets

    def _text_at(self, place: Place) -> Any:
        return next(each.value for each in self.parameters() if each.place == place and not each.span)


def _parameters_in(value: Any, place: Place) -> Iterator[Parameter]:
    if isinstance(value, dict | list) and len(place) <= _MAX_DEPTH:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) and not isinstance(item, dict):
                yield Parameter((*place, key), key, item)
                for inner in _INNER_NUMBER.finditer(item) if isinstance(item, str) else ():
                    yield Parameter((*place, key), inner["name"], inner["number"], inner.span("number"))
            yield from _parameters_in(item, (*place, key))


def _with(holder: Any, keys: Place, value: Any) -> Any:
    changed, key = holder.copy(), keys[0]
    if keys[1:]:
        changed[key] = _with(holder[key], keys[1:], value)
    elif value is None:
        changed.pop(key, None)
    else:
        changed[key] = value
    return changed


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    if not isinstance(value, str):
        return value
    if split_template(value) != [value] or PAGE_MARK in value:
        value = value.replace("{", "{{").replace("}", "}}")
    return value.replace(PAGE_MARK, "{page}")
