"""`http`: how requests are made."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from webscraper_node.config.base import COMMA_SEPARATED, SHAPES_DATA, TAKES_SECRETS, Settings, setting_error
from webscraper_node.config.sections.auth import Auth
from webscraper_node.config.sections.headers import Headers, HeaderValue
from webscraper_node.text.secrets import SECRET
from webscraper_node.text.urls import normalize
from webscraper_node.version import VERSION


def _check_host(host: str) -> str:
    if "*" in host or normalize(host if "://" in host else f"https://{host}") is None:
        raise ValueError(f"{host!r} is not a host; write it like api.example.com or 10.0.0.5:8080")
    return host


def _check_proxy(proxy: str) -> str:
    if "://" in proxy and not proxy.lower().startswith(("http://", "https://")) and not SECRET.match(proxy):
        raise ValueError("only HTTP proxies work; write it like http://proxy.example.com:3128")
    return proxy


class RateLimit(Settings, title="Rate limit"):
    max_requests: int = Field(
        ge=1, title="Requests", description="The most requests to one host in a period."
    )
    per_s: float = Field(gt=0, title="Period (s)", description="The length of that period.")
    max_wait_s: float | None = Field(
        None,
        ge=0,
        title="Longest wait (s)",
        description="A request that would wait longer fails; null waits as long as needed.",
    )


class Http(Settings, title="Requests"):
    timeout_s: float = Field(
        10,
        gt=0,
        title="Timeout (s)",
        description="The time for one attempt, including the body. Time in the queue does not count.",
    )
    retries: int = Field(3, ge=0, le=100, description="Attempts after the first.")
    retry_delay_ms: float = Field(
        1000, ge=0, title="Retry delay (ms)", description="The wait before the first retry."
    )
    backoff_factor: float = Field(
        0.3,
        ge=0,
        le=10,
        description="Each wait is longer than the last by this share. Retry-After wins if it is longer.",
    )
    use_default_truststore: bool = Field(
        True,
        title="Use the default truststore",
        description="Trust the operating system's certificate authorities; false needs `ca_bundle`.",
    )
    ca_bundle: str | None = Field(
        None, title="CA bundle", description="A PEM file of more certificate authorities to trust."
    )
    concurrency: int = Field(64, ge=1, le=1024, description="Requests at once, to all hosts together.")
    per_host_concurrency: int = Field(
        8, ge=1, le=1024, title="Concurrency per host", description="Requests at once to one host."
    )
    min_interval_ms: float = Field(
        25,
        ge=0,
        title="Minimum interval (ms)",
        description="The time between two requests to one host. A longer Crawl-delay wins.",
    )
    rate_limit: RateLimit | None = Field(None, description="A quota for each host.")
    respect_robots: Annotated[bool, SHAPES_DATA] = Field(
        True, title="Respect robots.txt", description="Obey its rules and its Crawl-delay."
    )
    trusted_hosts: Annotated[list[Annotated[str, AfterValidator(_check_host)]], COMMA_SEPARATED] = Field(
        [],
        description="The hosts that get `auth` and `headers`, and may be private. By default, the source's site.",
    )
    allow_private_hosts: bool = Field(
        False,
        description="Let pages, redirects and sitemaps lead to private, loopback and link-local addresses.",
    )
    max_response_mb: float = Field(
        100, gt=0, le=900, title="Largest response (MB)", description="Measured after decompression."
    )
    user_agent: HeaderValue = Field(
        f"webscraper-node/{VERSION}", description="Also the name looked up in robots.txt."
    )
    headers: Annotated[Headers, TAKES_SECRETS, SHAPES_DATA] = Field(
        {}, description="Sent to trusted hosts only. Cookies go here too, as `Cookie`."
    )
    auth: Annotated[Auth | None, SHAPES_DATA] = Field(
        None, title="Authentication", description="Sent to trusted hosts only."
    )
    proxy: Annotated[Annotated[str, AfterValidator(_check_proxy)] | None, TAKES_SECRETS] = Field(
        None, description="An HTTP proxy's URL. Without it, the proxy environment variables apply."
    )

    @model_validator(mode="after")
    def _needs_some_authority(self) -> Self:
        if not self.use_default_truststore and not self.ca_bundle:
            raise setting_error(
                ("use_default_truststore",),
                "false needs ca_bundle, as certificates are always verified; add it",
            )
        return self

    @property
    def max_response_bytes(self) -> int:
        return int(self.max_response_mb * 1024 * 1024)
