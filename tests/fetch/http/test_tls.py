import json
import ssl
from datetime import UTC, datetime

import pytest
import trustme

from tests.support.programs import webscraper
from webscraper_node import ConfigError


@pytest.mark.parametrize(
    ("with_bundle", "with_default", "reasons"),
    [(False, True, ["tls", None]), (True, True, [None, None]), (True, False, [None, "tls"])],
)
def test_the_bundle_adds_to_the_default_truststore_or_replaces_it(
    project, secure_site, ca_bundle, monkeypatch, with_bundle, with_default, reasons
):
    system = trustme.CA()
    system.cert_pem.write_to_path(project.folder / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(project.folder / "system.pem"))
    urls = secure_site().serve({"/": "private"}) + secure_site(issuer=system).serve({"/": "public"})
    http = {"ca_bundle": ca_bundle if with_bundle else None, "use_default_truststore": with_default}
    assert [line["reason"] for line in project.run(urls, http=http).ledger] == reasons


def test_the_command_line_trusts_the_systems_authorities_and_no_others(project, secure_site, monkeypatch):
    system = trustme.CA()
    system.cert_pem.write_to_path(project.folder / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(project.folder / "system.pem"))
    urls = secure_site().serve({"/": "private"}) + secure_site(issuer=system).serve({"/": "public"})
    ledger = json.loads(webscraper("preview", project.write(urls), "--json").stdout)["ledger"]
    assert [line["reason"] for line in ledger] == ["tls", None]


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1_1 is deprecated")
def test_a_bad_certificate_or_an_old_protocol_is_named_and_not_retried(project, secure_site, ca_bundle):
    old = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    old.set_ciphers("ALL:@SECLEVEL=0")
    old.minimum_version = old.maximum_version = ssl.TLSVersion.TLSv1_1
    sites = {
        "expired": secure_site(not_after=datetime(2020, 1, 1, tzinfo=UTC)),
        "mismatch": secure_site("other.test"),
        "TLS 1.2 or newer": secure_site(context=old),
    }
    result = project.run([each.url() for each in sites.values()], http={"ca_bundle": ca_bundle})
    for words, refused in sites.items():
        line = result.line(refused.url())
        assert (line["reason"], line["attempts"], refused.requests) == ("tls", 1, [])
        assert words in line["detail"]


@pytest.mark.parametrize(("name", "words"), [("missing.pem", "cannot be read"), ("pages.yaml", "no PEM")])
def test_a_bad_bundle_stops_the_run_before_any_request(project, site, name, words):
    with pytest.raises(ConfigError, match=rf"http\.ca_bundle: .*{words}"):
        project.run([site.url()], http={"ca_bundle": name})
    assert site.requests == []
