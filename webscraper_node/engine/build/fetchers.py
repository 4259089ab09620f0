"""The stack of fetchers for each role."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from webscraper_node.engine.build.http_context import HttpContext
from webscraper_node.extract.html.login_form import read_login_page
from webscraper_node.extract.html.refresh import refresh_target
from webscraper_node.extract.image import reject_image_early
from webscraper_node.fetch.auth.credentials import Login, WithCredentials
from webscraper_node.fetch.auth.form_login import FormLogin
from webscraper_node.fetch.auth.oauth import OAuth2
from webscraper_node.fetch.browser.assets import Assets
from webscraper_node.fetch.browser.chromium import Chromium
from webscraper_node.fetch.exchanges import Exchange, Observed, Recording
from webscraper_node.fetch.fetcher import EarlyRejection, Fetcher
from webscraper_node.fetch.http.attempt import HttpFetcher
from webscraper_node.fetch.http.body import Downloads
from webscraper_node.fetch.http.client import Client
from webscraper_node.fetch.local import OrLocal
from webscraper_node.fetch.policy.breaker import Breaker, host_health
from webscraper_node.fetch.policy.pacing import Paced, RememberingRobots
from webscraper_node.fetch.policy.retries import Retrying
from webscraper_node.fetch.policy.robots import Obeying, Robots
from webscraper_node.fetch.redirects import Redirecting, Refreshing
from webscraper_node.model.values import Problem, Response, Role, Task
from webscraper_node.text.urls import host_of

if TYPE_CHECKING:
    from webscraper_node.fetch.browser.renderer import Renderer


class Fetchers:
    def __init__(
        self,
        context: HttpContext,
        reject_page_early: EarlyRejection,
        exchanges: list[Exchange] | None = None,
        downloads: Downloads | None = None,
    ) -> None:
        http, pacer, trust = context.settings, context.pacer, context.trust
        self._client = client = Client(http, trust, context.truststore, context.proxies, context.accept)
        self._context = context
        self._renderer: Renderer | None = None
        self.form_login = None
        login: Login | None = None
        if context.token_request:
            issuer = HttpFetcher(client, reads_errors=True)
            login = OAuth2(context.token_request, issuer, http, context.secrets)
        if context.account:
            signed = WithCredentials(Paced(HttpFetcher(client), pacer), context.credentials, trust)
            forms = Redirecting(Retrying(signed, http))
            login = self.form_login = FormLogin(context.account, forms, trust, read_login_page)

        def persistent(fetcher: Fetcher) -> Fetcher:
            return Retrying(WithCredentials(Paced(fetcher, pacer), context.credentials, trust, login), http)

        rules: Fetcher = Redirecting(persistent(HttpFetcher(client)))
        robots = Robots(
            RememberingRobots(rules, context.history) if context.history else rules, pacer, http.user_agent
        )

        hosts = host_health(http.per_host_concurrency)

        def polite(fetcher: Fetcher) -> Fetcher:
            fetcher = Breaker(persistent(fetcher), hosts)
            return Obeying(fetcher, robots) if http.respect_robots else fetcher

        def hop(fetcher: Fetcher) -> Fetcher:
            return OrLocal(polite(fetcher), trust, http.max_response_bytes)

        self._for_scripts = polite(HttpFetcher(client, reads_errors=True))

        pages: Fetcher = HttpFetcher(
            client, reject_page_early, reads_errors=exchanges is not None, downloads=downloads
        )
        if exchanges is not None:
            pages = Recording(pages, exchanges, client.headers_of, context.secrets)
        self.files = Redirecting(hop(HttpFetcher(client)))  # of any type, and never rendered
        self._stacks: dict[Role, Redirecting] = {
            "page": Redirecting(Refreshing(hop(pages), refresh_target)),
            "image": Redirecting(hop(HttpFetcher(client, reject_image_early))),
            "sitemap": self.files,
            "robots": Redirecting(robots),
        }

    async def fetch(self, task: Task, refusal: Callable[[str], Problem | None]) -> Response | Problem:
        return await self._stacks[task.role].fetch(task.request, refusal)

    @property
    def renderer(self) -> "Renderer":
        if self._renderer is None:
            from webscraper_node.fetch.browser.renderer import Renderer  # most runs never need it
            from webscraper_node.fetch.browser.traffic import Network

            context, http = self._context, self._context.settings
            data, on_answer = self._for_scripts, context.on_api_call
            network = Network(
                Observed(data, on_answer) if on_answer else data,
                Assets(self._for_scripts),
                context.trust,
                self._client.cookies.for_scripts,
                lambda url: context.pacer.least_seconds(host_of(url), 101) / 100,
                http.max_response_bytes,
            )
            chromium = Chromium(context.chromium, context.browser.sandbox, http.user_agent)
            self._renderer = Renderer(chromium, context.browser, network)
        return self._renderer

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.aclose()
        await self._client.aclose()
