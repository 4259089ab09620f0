"""What the user's naming of a host allows: private addresses, credentials and local files."""

import asyncio
import errno
import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from webscraper_node.text.urls import host_of, hostname_of, normalize, origin_of, site_of


class Trust:
    def __init__(self, trusted_hosts: Iterable[str] = (), allow_private: bool = False) -> None:
        self._allow_private = allow_private
        self._trusted: set[str] = set()
        self._on_every_port: set[str] = set()  # those listed with neither scheme nor port
        self._only_over_https: set[str] = set()
        self._sites_over_http: set[str] = set()
        self._named: set[str] = set()
        self._inherited: set[str] = set()
        self._named_schemes: set[str] = set()
        self._files: set[str] = set()
        self._is_open_ended = False
        self.sites: set[str] = set()
        for entry in trusted_hosts:
            scheme = "" if "://" in entry else "http://" if entry.endswith(":80") else "https://"
            url = normalize(scheme + entry) or ""
            self._trusted.add(host_of(url))
            if url.startswith("http:"):
                self._sites_over_http.add(site_of(url))
            elif not scheme:
                self._only_over_https.add(host_of(url))
            elif not re.search(r":\d+(/|$)", entry):
                self._on_every_port.add(host_of(url))

    def name(self, url: str) -> None:
        """Note a URL that the user wrote down."""
        if url.startswith("file:"):
            self._files.add(url)
            return
        self._named.add(host_of(url))
        self._named_schemes.add(url.partition(":")[0])
        self.sites.add(site_of(url))
        if url.startswith("http:"):
            self._sites_over_http.add(site_of(url))

    def allow_private(self, url: str) -> None:
        """Note a URL that the user wrote down, but that is not of the source's site."""
        self._named.add(host_of(url))

    def refuse_private(self) -> None:
        """The URLs that were noted so far may have been scraped."""
        self._named.clear()

    def meet(self, url: str = "") -> None:
        """Note a URL to start from that the user did not write. It may be of any site."""
        if origin_of(url) in self._inherited:
            self.name(url)
        else:
            self._is_open_ended = True

    def inherit(self, url: str) -> None:
        """Note a URL that the user wrote down in a node whose links this one reads."""
        self._inherited.add(origin_of(url))
        self.allow_private(url)

    @property
    def is_ambiguous(self) -> bool:
        """There is no telling which site the credentials are for."""
        return not self._trusted and (len(self.sites) > 1 or self._is_open_ended)

    def may_read_file(self, url: str) -> bool:
        return url in self._files

    def may_be_private(self, url: str) -> bool:
        host = host_of(url)
        return self._allow_private or host in self._named or self._is_listed(host)

    def may_get_credentials(self, url: str) -> bool:
        host, site = host_of(url), site_of(url)
        if not (self._is_listed(host) if self._trusted else site in self.sites):
            return False
        if url.startswith("https:") or site in self._sites_over_http:
            return True
        # A node that starts only from http has no https to come down from.
        return self._named_schemes == {"http"} and host not in self._only_over_https

    def _is_listed(self, host: str) -> bool:
        return host in self._trusted or hostname_of(host) in self._on_every_port


# Told by its text, which is all that survives when the errors of several addresses are merged.
NOT_PUBLIC = "not a public address"

_NAT64 = IPv6Network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # these forms carry an IPv4 address, which is what gets reached
        ip = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


def public_socket(address_info: Any) -> socket.socket:
    family, kind, protocol, _, address = address_info
    _require_public(address[0])
    return socket.socket(family, kind, protocol)


async def refuse_private_name(hostname: str) -> None:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(hostname.strip("[]"), None)
    except socket.gaierror:
        return  # on many networks only the proxy can look up outside names
    for *_, address in found:
        _require_public(str(address[0]))


def _require_public(address: str) -> None:
    if not is_public(address):
        raise OSError(errno.EACCES, NOT_PUBLIC)
