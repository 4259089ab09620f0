import base64
import time
from urllib.parse import parse_qs

import pytest

from tests.support.site import Reply, json_reply, redirect
from tests.support.wire import gaps
from webscraper_node import RunError

JSON = {"format": "json"}


@pytest.mark.parametrize(
    ("auth", "sent"),
    [
        (
            {"method": "bearer", "token": "${KEY}"},
            lambda request: request.headers["Authorization"] == "Bearer k3y&value",
        ),
        ({"method": "api_key", "key": "${KEY}"}, lambda request: request.headers["X-API-Key"] == "k3y&value"),
        (
            {"method": "api_key", "key": "k3y&value", "name": "k", "location": "query"},
            lambda request: request.path.endswith("k=k3y%26value"),
        ),
    ],
)
def test_a_key_goes_to_its_site_only_and_is_stored_nowhere(project, site, new_site, monkeypatch, auth, sent):
    monkeypatch.setenv("KEY", "k3y&value")
    other = new_site()
    site.serve(
        {
            "/a": lambda request: json_reply({"echo": request.path + str(request.headers)}),
            "/b": redirect(other.url()),
        }
    )
    other["/"] = "{}"
    http = {"auth": auth, "allow_private_hosts": True}
    result = project.run(site.urls("/a?x=1", "/b"), output=JSON, http=http)
    assert all(map(sent, site.requests)) and not any(map(sent, other.requests))
    assert "k3y" not in f"{result.records} {result.ledger} {result.report.node}"


class Provider:
    """Issues tokens, and guards an API with the latest."""

    def __init__(self, issuer, api, uses=1000, lifetime=None):
        self.expires_at = None
        self.tokens, self.uses, self.lifetime, self.used = [], uses, lifetime, 0
        issuer["/token"], api.fallback = self.issue, self.guard
        api["/robots.txt"] = ""
        self.auth = {
            "method": "oauth2",
            "token_url": issuer.url("/token"),
            "client_id": "app",
            "client_secret": "p&ss word",
        }

    def issue(self, request):
        form = parse_qs(request.body.decode())
        by_header = (
            request.headers["Authorization"] == f"Basic {base64.b64encode(b'app:p%26ss+word').decode()}"
        )
        if form["grant_type"] != ["client_credentials"] or not (
            by_header or form.get("client_secret") == ["p&ss word"]
        ):
            return Reply(status=401)
        self.tokens.append(f"token-number-{len(self.tokens)}")
        self.used = 0
        self.expires_at = self.lifetime and request.at + self.lifetime
        return json_reply({"access_token": self.tokens[-1], "expires_in": self.lifetime})

    def guard(self, request):
        self.used += 1
        is_valid = request.headers["Authorization"] == f"Bearer {self.tokens[-1]}" and self.used <= self.uses
        is_valid = is_valid and not (self.expires_at and request.at > self.expires_at)
        return json_reply({"echo": self.tokens[-1]}) if is_valid else Reply(status=401)


def run_with(project, site, provider, count, auth=None, **http):
    urls = [site.url(f"/{number}") for number in range(count)]
    return project.run(urls, output=JSON, http={"auth": provider.auth | (auth or {})} | http)


@pytest.mark.parametrize("client_auth", ["header", "body"])
def test_one_oauth2_token_serves_a_whole_run(project, site, new_site, client_auth):
    provider = Provider(new_site(), site)
    result = run_with(project, site, provider, 20, {"client_auth": client_auth})
    assert (result.column("echo"), len(provider.tokens)) == (["${http.auth}"] * 20, 1)


def test_a_revoked_token_is_renewed(project, site):
    provider = Provider(site, site, uses=12)
    assert len(run_with(project, site, provider, 20, concurrency=1).records) == 20
    assert len(provider.tokens) > 1


def test_a_token_is_renewed_before_it_expires(project, site):
    provider = Provider(site, site, lifetime=1)
    site["/0"] = lambda request: time.sleep(1) or json_reply({"next": "/1"})
    source = {"paging": {"method": "next_link", "json_path": "next"}}
    project.run([site.url("/0")], source=source, output=JSON, http={"auth": provider.auth})
    assert site.paths == ["/token", "/0", "/token", "/1"]


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_request_gets_its_token_after_it_has_waited_for_its_turn(project, site, concurrency):
    provider = Provider(site, site, lifetime=1)
    result = run_with(project, site, provider, 7, min_interval_ms=200, concurrency=concurrency)
    sent = [request for request in site.requests if request.path != "/token"]
    assert (len(result.records), len(sent)) == (7, 8)  # with robots.txt; none was refused and sent again
    assert 1 < len(provider.tokens) < 8 and min(gaps(sent)) > 0.1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            json_reply({"error": "invalid_scope", "error_description": "No scope tea"}, status=400),
            "(400 Bad Request, 'invalid_scope: No scope tea'); check scope",
        ),
        (json_reply({"error": "unauthorized_client"}), "no access_token, 'unauthorized_client')"),
        (
            json_reply(
                {"error": "invalid_client", "error_description": f"{'x' * 477} p&ss word"}, status=401
            ),
            "x ***…'); check client_id, client_secret and client_auth",
        ),
        (Reply("<p>Down", 503), "(503 Service Unavailable)"),
        (Reply("<p>Hello"), "(its answer has no access_token); check token_url"),
    ],
)
def test_the_token_endpoints_own_error_is_shown(project, site, reply, message):
    provider = Provider(site, site)
    site["/token"] = reply
    with pytest.raises(RunError) as raised:
        run_with(project, site, provider, 1, retries=0)
    assert str(raised.value).endswith(message)


def test_a_token_that_never_works_is_not_renewed_for_each_url(project, site):
    provider = Provider(site, site, uses=0)
    assert run_with(project, site, provider, 20).report.counts["failed"] == 20
    assert len(provider.tokens) <= 2


def test_a_refused_client_stops_the_run(project, site):
    with pytest.raises(RunError, match=r"gave no token \(401"):
        run_with(project, site, Provider(site, site), 20, {"client_secret": "wrong"})
    assert site.paths == ["/token"]


def test_a_preview_shows_the_first_requests_as_sent_and_their_answers(project, site, monkeypatch):
    monkeypatch.setenv("KEY", "very-secret")
    site.serve({"/a": json_reply({"error": "no such symbol"}, status=400)})
    site.fallback = lambda request: json_reply({"ok": True})
    source = {"url": site.url("/{s}?key=${KEY}"), "parameters": [{"s": s} for s in "abcdef"]}
    source |= {"http_method": "POST", "body": {"symbol": "{s}"}, "headers": {"X-Token": "typed-secret"}}
    http = {"auth": {"method": "bearer", "token": "${KEY}"}}
    sample = project.preview(method="template", source=source, output=JSON, http=http)
    first = sample.exchanges[0]
    assert (len(sample.exchanges), first.method, first.url) == (3, "POST", site.url("/a?key=${KEY}"))
    assert (first.headers["authorization"], first.body) == ("Bearer ${KEY}", '{"symbol":"a"}')
    assert (first.status, first.response) == (400, '{"error": "no such symbol"}')
    assert "-secret" not in sample.to_json()
