import socket
import ssl

import pytest
import trustme

from tests.support.proxy import Proxy


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def ca_bundle(authority, tmp_path_factory):
    path = tmp_path_factory.mktemp("authority") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return str(path)


@pytest.fixture
def secure_site(new_site, authority):
    def start(name="127.0.0.1", issuer=authority, context=None, **validity):
        context = context or ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert(name, **validity).configure_cert(context)
        return new_site(context)

    return start


@pytest.fixture
def proxy(new_site):
    return Proxy(new_site)


@pytest.fixture
def deaf_host():
    """A host and port that the test holds, and that refuse connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
