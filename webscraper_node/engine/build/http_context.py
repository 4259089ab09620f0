"""How a node reaches the web: its `http` settings, with secrets filled in and files read."""

from pathlib import Path

from webscraper_node.config.sections.auth import FormAuth, OAuth2Auth
from webscraper_node.engine.build.plan import Plan
from webscraper_node.errors import ConfigError
from webscraper_node.fetch.auth.credentials import Credentials
from webscraper_node.fetch.auth.form_login import FormAccount
from webscraper_node.fetch.auth.oauth import token_request
from webscraper_node.fetch.browser.chromium import find_chromium
from webscraper_node.fetch.exchanges import OnAnswer
from webscraper_node.fetch.http.proxies import Proxies
from webscraper_node.fetch.http.tls import Truststore
from webscraper_node.fetch.policy.pacing import History, Pacer
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.text.secrets import Secrets

_ACCEPT = {
    "html": "text/html,application/xhtml+xml,*/*;q=0.8",
    "json": "application/json,*/*;q=0.8",
    "xml": "application/xml,text/xml,application/rss+xml,application/atom+xml,*/*;q=0.8",
}


class HttpContext:
    def __init__(self, plan: Plan, secrets: Secrets) -> None:
        self.settings = http = plan.http
        self.secrets = secrets
        self.trust = Trust(http.trusted_hosts, http.allow_private_hosts)
        self.credentials = Credentials(http, secrets)
        self.token_request = token_request(http.auth, secrets) if isinstance(http.auth, OAuth2Auth) else None
        if self.token_request:
            self.trust.allow_private(self.token_request.url)
        self.account = FormAccount(http.auth, secrets) if isinstance(http.auth, FormAuth) else None
        if self.account:
            self.trust.allow_private(self.account.url)
        self.browser = browser = plan.browser
        executable = Path(browser.executable) if browser.executable else None
        self.chromium = find_chromium(executable) if browser.render != "never" else ""
        self.proxies = Proxies(secrets.fill_url(http.proxy, "http.proxy") if http.proxy else None)
        self.truststore = Truststore(
            http.use_default_truststore, Path(http.ca_bundle) if http.ca_bundle else None
        )
        self.accept = "*/*" if plan.output.function else _ACCEPT[plan.output.reads]
        self.pacer = Pacer(http)
        self.history: History | None = None
        self.on_api_call: OnAnswer | None = None  # for the data that a rendered page asks for
        self._has_credentials = bool(http.auth or http.headers or plan.source.has_headers)

    def carry_on(self, history: History) -> None:
        """Keep each host's pace and robots.txt from earlier runs, and for later ones."""
        self.history = history
        self.pacer.paces = history.paces

    def check_credentials_have_a_home(self) -> None:
        """To be called once the source has named its URLs."""
        if self._has_credentials and self.trust.is_ambiguous:
            sites = ", ".join(sorted(self.trust.sites)[:5]) or "whichever its rows name"
            raise ConfigError(
                f"http.trusted_hosts: the source can lead to several sites ({sites}); "
                "list those that may get the auth and the headers"
            )
