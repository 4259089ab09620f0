"""Which certificate authorities are trusted."""

import ssl
import sys
from functools import cached_property
from pathlib import Path

from webscraper_node.errors import ConfigError


class Truststore:
    def __init__(self, use_default: bool, ca_bundle: Path | None) -> None:
        self._use_default = use_default
        self._ca_bundle = ca_bundle
        if ca_bundle:
            _ = self.context  # a bad bundle is a configuration error, not a failure of every URL

    @cached_property
    def context(self) -> ssl.SSLContext:
        context = _system_context() if self._use_default else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        if self._ca_bundle:
            try:
                context.load_verify_locations(self._ca_bundle)
            except OSError as error:
                cause = "holds no PEM certificate" if isinstance(error, ssl.SSLError) else "cannot be read"
                raise ConfigError(f"http.ca_bundle: {self._ca_bundle} {cause}; give a PEM file") from None
        return context


def _system_context() -> ssl.SSLContext:
    if sys.platform == "linux":
        # Here truststore uses the same files as OpenSSL, but reads them again for every connection.
        return ssl.create_default_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
