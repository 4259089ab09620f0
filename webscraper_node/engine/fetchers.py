"""The stack of fetchers for each role."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from webscraper_node.engine.access import Access
from webscraper_node.extract.image import screen_image
from webscraper_node.extract.login_form import read_login_page
from webscraper_node.extract.refresh import refresh_target
from webscraper_node.fetch.breaker import Breaker, Hosts
from webscraper_node.fetch.browser.assets import Assets
from webscraper_node.fetch.browser.chromium import Chromium
from webscraper_node.fetch.credentials import Login, WithCredentials
from webscraper_node.fetch.exchanges import Exchange, Recording
from webscraper_node.fetch.fetcher import Fetcher, Screen
from webscraper_node.fetch.form_login import FormLogin
from webscraper_node.fetch.gate import Gated
from webscraper_node.fetch.history import RememberingRobots
from webscraper_node.fetch.http.attempt import HttpFetcher
from webscraper_node.fetch.http.client import Client
from webscraper_node.fetch.local import OrLocal
from webscraper_node.fetch.oauth import OAuth2
from webscraper_node.fetch.redirects import Redirecting
from webscraper_node.fetch.refresh import Refreshing
from webscraper_node.fetch.retries import Retrying
from webscraper_node.fetch.robots import Obeying, Robots
from webscraper_node.urls import host_of
from webscraper_node.values import Problem, Response, Role, Task

if TYPE_CHECKING:
    from webscraper_node.fetch.browser.renderer import Renderer


class Fetchers:
    def __init__(self, access: Access, screen_page: Screen, exchanges: list[Exchange] | None = None) -> None:
        http, gate, trust = access.settings, access.gate, access.trust
        self._client = client = Client(http, trust, access.truststore, access.proxies, access.accept)
        self._access = access
        self._renderer: Renderer | None = None
        self.form_login = None
        login: Login | None = None
        if access.token_request:
            issuer = HttpFetcher(client, reads_errors=True)
            login = OAuth2(access.token_request, issuer, http, access.secrets)
        if access.account:
            signed = WithCredentials(Gated(HttpFetcher(client), gate), access.credentials, trust)
            forms = Redirecting(Retrying(signed, http))
            login = self.form_login = FormLogin(access.account, forms, trust, read_login_page)

        def persistent(fetcher: Fetcher) -> Fetcher:
            return Retrying(WithCredentials(Gated(fetcher, gate), access.credentials, trust, login), http)

        rules: Fetcher = Redirecting(persistent(HttpFetcher(client)))
        robots = Robots(
            RememberingRobots(rules, access.history) if access.history else rules, gate, http.user_agent
        )

        hosts = Hosts(http.per_host_concurrency)

        def polite(fetcher: Fetcher) -> Fetcher:
            fetcher = Breaker(persistent(fetcher), hosts)
            return Obeying(fetcher, robots) if http.respect_robots else fetcher

        def hop(fetcher: Fetcher) -> Fetcher:
            return OrLocal(polite(fetcher), trust, http.max_response_bytes)

        self._for_scripts = polite(HttpFetcher(client, reads_errors=True))

        pages: Fetcher = HttpFetcher(client, screen_page, reads_errors=exchanges is not None)
        if exchanges is not None:
            pages = Recording(pages, exchanges, client.headers_of, access.secrets)
        self.files = Redirecting(hop(HttpFetcher(client)))  # of any type, and never rendered
        self._stacks: dict[Role, Redirecting] = {
            "page": Redirecting(Refreshing(hop(pages), refresh_target)),
            "image": Redirecting(hop(HttpFetcher(client, screen_image))),
            "sitemap": self.files,
            "robots": Redirecting(robots),
        }

    async def fetch(self, task: Task, refusal: Callable[[str], Problem | None]) -> Response | Problem:
        return await self._stacks[task.role].fetch(task.request, refusal)

    @property
    def renderer(self) -> "Renderer":
        if self._renderer is None:
            from webscraper_node.fetch.browser.renderer import Renderer  # Playwright is an extra
            from webscraper_node.fetch.browser.traffic import Network

            access, http = self._access, self._access.settings
            network = Network(
                self._for_scripts,
                Assets(self._for_scripts),
                access.trust,
                self._client.cookies.for_scripts,
                lambda url: access.gate.least_seconds(host_of(url), 101) / 100,
                http.max_response_bytes,
            )
            chromium = Chromium(access.chromium, access.browser.sandbox, http.user_agent)
            self._renderer = Renderer(chromium, access.browser, network)
        return self._renderer

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.aclose()
        await self._client.aclose()
