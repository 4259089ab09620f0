"""OAuth2 with client credentials (RFC 6749 section 4.4)."""

import asyncio
import json
from math import inf
from time import monotonic
from typing import Any
from urllib.parse import quote_plus, urlencode

from webscraper_node.config.sections.auth import OAuth2Auth
from webscraper_node.config.sections.headers import check_header_value
from webscraper_node.config.sections.http import Http
from webscraper_node.errors import RunError
from webscraper_node.fetch.auth.credentials import basic_token, login_url
from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.fetch.policy.pacing import Paced, Pacer
from webscraper_node.fetch.policy.retries import Retrying
from webscraper_node.model.values import Problem, Request, Response
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.secrets import Secrets

_RENEWED_EARLY_S = 60  # or after half of its life, if a token lasts less than twice this
_TRIES = 8  # other requests can use a new token up before this one has its turn
_CHECK_CLIENT = "client_id, client_secret and client_auth"
_SETTINGS_AT_FAULT = {"invalid_client": _CHECK_CLIENT, "invalid_scope": "scope", "invalid_target": "audience"}


def token_request(auth: OAuth2Auth, secrets: Secrets) -> Request:
    url = login_url(auth.token_url, "http.auth.token_url", secrets)
    client = (
        secrets.fill(auth.client_id, "http.auth"),
        secrets.fill(auth.client_secret, "http.auth.client_secret"),
    )
    form = {"grant_type": "client_credentials", "scope": auth.scope, "audience": auth.audience}
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if auth.client_auth == "body":
        form["client_id"], form["client_secret"] = client
    else:
        login = basic_token(*map(quote_plus, client))  # section 2.3.1
        secrets.hide(login, "${http.auth}")
        headers["Authorization"] = f"Basic {login}"
    body = urlencode({name: value for name, value in form.items() if value is not None})
    return Request(url, "POST", tuple(headers.items()), body.encode())


class OAuth2:
    def __init__(self, request: Request, fetcher: Fetcher, settings: Http, secrets: Secrets) -> None:
        self._request = request
        # A token is fetched in the turn of the request that needs it, so it must not wait for a turn of its own.
        pacer = Pacer(settings.model_copy(update={"min_interval_ms": 0, "rate_limit": None}))
        self._fetcher = Retrying(Paced(fetcher, pacer), settings, repeats_any_method=True)
        self._secrets = secrets
        self._renewing = asyncio.Lock()
        self._token = ""
        self._expires_at = -inf
        self._has_worked = False

    async def send(self, request: Request, through: Paced) -> Response | Problem:
        token = ""

        async def with_token(request: Request) -> Request:
            nonlocal token
            token = await self._current()
            return request._replace(headers=(*request.headers, ("Authorization", f"Bearer {token}")))

        for _ in range(_TRIES):
            result = await through.fetch(request, with_token)
            if not isinstance(result, Problem) or result.status != 401:
                self._has_worked = self._has_worked or token == self._token
                return result
            if token == self._token:
                # A token that never worked is not worth renewing, or each refusal would ask for another.
                if not self._has_worked and monotonic() < self._expires_at:
                    return result
                self._expires_at = -inf
        return result

    async def _current(self) -> str:
        async with self._renewing:
            if monotonic() >= self._expires_at:
                await self._renew()
        return self._token

    async def _renew(self) -> None:
        asked_at = monotonic()
        answer = await self._fetcher.fetch(self._request)
        grant = _json_object(answer.body)
        token = grant.get("access_token")
        if isinstance(answer, Problem) or not isinstance(token, str) or not token.strip():
            raise self._refused(answer, grant)
        try:
            self._token = check_header_value(token)
        except ValueError:
            raise self._refused(answer, {}) from None
        self._secrets.hide(self._token, "${http.auth}")
        lifetime_s = _lifetime_s(grant)
        self._expires_at = asked_at + lifetime_s - min(lifetime_s / 2, _RENEWED_EARLY_S)
        self._has_worked = False

    def _refused(self, answer: Response | Problem, body: dict[str, Any]) -> RunError:
        """With the endpoint's own error (section 5.2), which some send with the status 200."""
        why = answer.detail if isinstance(answer, Problem) else "its answer has no access_token"
        parts = (body.get(name) for name in ("error", "error_description", "error_uri"))
        if said := ": ".join(str(part) for part in parts if part):
            why += f", {excerpt(said, 500)!r}"
            check = _SETTINGS_AT_FAULT.get(str(body.get("error")))
        elif answer.status in (400, 401, 403):
            check = _CHECK_CLIENT
        else:
            check = None if isinstance(answer, Problem) and answer.transient else "token_url"
        message = f"http.auth: {self._request.url} gave no token ({why})"
        return RunError(f"{message}; check {check}" if check else message)


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _lifetime_s(grant: dict[str, Any]) -> float:
    """A token with no stated lifetime is used until it is refused."""
    try:
        return max(1, float(grant.get("expires_in") or inf))
    except (ValueError, TypeError, OverflowError):
        return inf
