"""`auth` and `headers`, added to the requests that may carry them."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Protocol
from urllib.parse import quote, urlencode

from webscraper_node.config.sections.auth import ApiKeyAuth, BasicAuth, BearerAuth
from webscraper_node.config.sections.headers import check_header_value
from webscraper_node.config.sections.http import Http
from webscraper_node.errors import ConfigError
from webscraper_node.fetch.policy.pacing import Paced
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.model.values import Problem, Request, Response
from webscraper_node.text.secrets import HIDDEN, Secrets
from webscraper_node.text.urls import WEB_SCHEMES, read_typed


class Login(Protocol):
    """Credentials that have to be obtained, and that expire."""

    async def send(self, request: Request, through: Paced) -> Response | Problem: ...


def login_url(typed: str, setting: str, secrets: Secrets) -> str:
    url = read_typed(secrets.fill_url(typed, setting))
    if url is None or not url.startswith(WEB_SCHEMES):
        raise ConfigError(f"{setting}: {typed} is not a web address")
    return url


def basic_token(username: str, password: str) -> str:
    return b64encode(f"{username}:{password}".encode()).decode()


class Credentials:
    """Those that never change, with their secrets filled in."""

    def __init__(self, settings: Http, secrets: Secrets) -> None:
        headers = {
            name: secrets.fill(value, f"http.headers.{name}") for name, value in settings.headers.items()
        }
        self.query = ""
        match auth := settings.auth:
            case BasicAuth():
                token = basic_token(
                    secrets.fill(auth.username, "http.auth"),
                    secrets.fill(auth.password, "http.auth.password"),
                )
                secrets.hide(token, "${http.auth}")
                headers["Authorization"] = f"Basic {token}"
            case BearerAuth():
                headers["Authorization"] = f"Bearer {secrets.fill(auth.token, 'http.auth.token')}"
            case ApiKeyAuth(location="header"):
                headers[auth.name] = secrets.fill(auth.key, "http.auth.key")
            case ApiKeyAuth():
                key = secrets.fill(auth.key, "http.auth.key")
                secrets.hide(key, HIDDEN, before=f"{auth.name}=")
                self.query = urlencode({auth.name: key}, quote_via=quote)
        self.headers = tuple(_checked(headers).items())


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    checked = {}
    for name, value in headers.items():
        try:
            checked[name] = check_header_value(value)
        except ValueError as error:
            raise ConfigError(f"http.headers.{name}: {error}") from None
    return checked


class WithCredentials:
    """A request's own headers, which come from a template, are as private as the node's."""

    def __init__(
        self, inner: Paced, credentials: Credentials, trust: Trust, login: Login | None = None
    ) -> None:
        self._inner = inner
        self._credentials = credentials
        self._trust = trust
        self._login = login
        self._has_any = bool(credentials.headers or credentials.query or login)

    async def fetch(self, request: Request) -> Response | Problem:
        if not (self._has_any or request.headers):
            return await self._inner.fetch(request)
        if not request.anonymous and self._trust.may_get_credentials(request.url):
            return await self._as_user(request)
        harmless = tuple(header for header in request.headers if header[0].lower() == "content-type")
        result = await self._inner.fetch(request._replace(headers=harmless))
        if isinstance(result, Problem) and result.status in (401, 403):
            return result._replace(
                detail=f"{result.detail}; no credentials were sent, see http.trusted_hosts"
            )
        return result

    async def _as_user(self, request: Request) -> Response | Problem:
        url, query = request.url, self._credentials.query
        if query and query not in url:
            url += f"&{query}" if "?" in url else f"?{query}"
        signed = request._replace(url=url, headers=self._credentials.headers + request.headers)
        result = await (self._login.send(signed, self._inner) if self._login else self._inner.fetch(signed))
        return result._replace(final_url=request.url) if isinstance(result, Response) else result
