"""What the user's function is given."""

from collections import UserDict
from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from turbohtml import Document

from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import parse_html, read_text
from webscraper_node.extract.rows.json_rows import read_json
from webscraper_node.model import values


class _Headers(UserDict[str, str]):
    """Its names may be asked for in any letter case."""

    def __getitem__(self, name: str) -> str:
        return self.data[name.lower()]

    def __contains__(self, name: object) -> bool:
        return str(name).lower() in self.data


class Response:
    """One answer of a site, as `format: python` gives it to a function."""

    def __init__(self, response: values.Response, parameters: Mapping[str, Any] | None = None) -> None:
        self._response = response
        self.url: str = response.final_url
        self.status: int = response.status
        self.headers: Mapping[str, str] = _Headers(response.headers)
        self.content: bytes = response.body
        self.parameters: dict[str, Any] = deepcopy(dict(parameters or {}))

    @cached_property
    def text(self) -> str:
        return read_text(self._response)

    @cached_property
    def page(self) -> Document:
        """The parsed HTML, with `select`, `select_one` and `xpath`."""
        return parse_html(self._response)

    def json(self) -> Any:
        """Raises `ValueError` if the answer is not JSON. A number that a float would change is a `Decimal`."""
        return read_json(self._response._replace(document=None))

    def urljoin(self, link: str | None) -> str | None:
        """A link of the page as an absolute URL."""
        return None if link is None else self._resolver[link.strip()]

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.page, self.url)
