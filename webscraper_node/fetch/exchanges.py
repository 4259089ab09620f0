"""Requests as they were sent, with their answers, for a preview to show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.model.values import Problem, Request, Response
from webscraper_node.text.decoding import decode_text
from webscraper_node.text.secrets import HIDDEN, Secrets
from webscraper_node.text.secrets.rules import is_secret_name

MAX_EXCHANGES = 3
_SHOWN_CHARACTERS = 4000

OnAnswer = Callable[[Request, Response], None]


@dataclass(frozen=True)
class Exchange:
    """Secrets are masked, and the response is cut to its start."""

    method: str
    url: str
    headers: dict[str, str]
    body: str | None
    status: int | None
    content_type: str | None
    response: str

    def __str__(self) -> str:
        sent = [f"{self.method} {self.url}", *(f"{name}: {value}" for name, value in self.headers.items())]
        answer = " ".join(str(part) for part in (self.status or "no answer", self.content_type) if part)
        return "\n".join([*sent, *(["", self.body] if self.body else []), "", f"-> {answer}", self.response])


@dataclass
class Recording:
    inner: Fetcher
    exchanges: list[Exchange]
    headers_of: Callable[[Request], Mapping[str, str]]
    secrets: Secrets

    async def fetch(self, request: Request) -> Response | Problem:
        result = await self.inner.fetch(request)
        url = self.secrets.mask(request.url)
        body = self._as_sent(request.body.decode()) if request.body else None
        if len(self.exchanges) < MAX_EXCHANGES and all(
            (e.url, e.body) != (url, body) for e in self.exchanges
        ):
            headers = {name: self._header(name, value) for name, value in self.headers_of(request).items()}
            text = decode_text(result.body[: 8 * _SHOWN_CHARACTERS]) or getattr(result, "detail", "")
            media_type = result.media_type if isinstance(result, Response) else None
            shown = self.secrets.mask(text)[:_SHOWN_CHARACTERS]
            self.exchanges.append(
                Exchange(request.method, url, headers, body, result.status, media_type, shown)
            )
        return result

    def _as_sent(self, text: str) -> str:
        """A short secret is masked only where it is a whole value."""
        return self.secrets.mask_message(f"={text}")[1:]

    def _header(self, name: str, value: str) -> str:
        masked = self._as_sent(value)
        return HIDDEN if masked == value and is_secret_name(name) else masked


@dataclass
class Observed:
    inner: Fetcher
    on_answer: OnAnswer

    async def fetch(self, request: Request) -> Response | Problem:
        result = await self.inner.fetch(request)
        if isinstance(result, Response):
            self.on_answer(request, result)
        return result
