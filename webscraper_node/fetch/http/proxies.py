"""Which proxy a request goes through."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

from webscraper_node.errors import ConfigError
from webscraper_node.text.urls import WEB_SCHEMES, host_of, hostname_of, normalize


class Proxies:
    """The node's own proxy, or else those of HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY."""

    def __init__(self, configured: str | None) -> None:
        self._configured = _as_url(configured) if configured else None
        if configured and not self._configured:
            raise ConfigError("http.proxy: is not an HTTP proxy; write it like http://proxy.example.com:3128")
        found = getproxies()
        self._by_scheme = {scheme: found.get(scheme) or found.get("all") for scheme in ("http", "https")}
        self._exceptions = found.get("no", "").lower().replace(",", " ").split()
        self._is_direct = lru_cache(4096)(self._is_excepted)  # urllib reads the whole environment each time

    def choose(self, url: str) -> str | None:
        if self._configured:
            return self._configured
        proxy = self._by_scheme.get(scheme := url.partition(":")[0])
        if not proxy or self._is_direct(scheme, host_of(url)):
            return None
        if not (usable := _as_url(proxy)):
            raise ConfigError(
                "the proxy environment variables name no HTTP proxy; set http.proxy, or unset them"
            )
        return usable

    def _is_excepted(self, scheme: str, host: str) -> bool:
        """urllib knows names and suffixes. NO_PROXY is also written for curl and Go, which know more."""
        name = hostname_of(host)
        with_port = host if name != host else f"{name}:{443 if scheme == 'https' else 80}"
        return bool(proxy_bypass(with_port)) or any(_covers(entry, name) for entry in self._exceptions)


def _covers(entry: str, name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name.strip("[]")) in ip_network(entry, strict=False)
    return entry.startswith("*") and name.endswith(entry[1:])


def _as_url(proxy: str) -> str | None:
    url = normalize(proxy if "://" in proxy else f"http://{proxy}")
    return url if url and url.startswith(WEB_SCHEMES) else None
