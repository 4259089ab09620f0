import pytest

from tests.support.site import Reply, in_turn
from tests.support.wire import endings, gaps, hang_up, raw, seen


def test_only_trouble_that_may_pass_is_retried(project, site):
    attempts = dict.fromkeys([400, 401, 403, 404, 410, 501], 1) | dict.fromkeys([408, 429, 500, 502, 503], 3)
    urls = site.serve({f"/{status}": Reply(status=status) for status in attempts})
    result = project.run(urls, http={"retries": 2})
    assert endings(result) == {f"/{status}": (f"http_{status}", count) for status, count in attempts.items()}
    assert len(site.paths) == sum(attempts.values())


def test_each_wait_is_longer_than_the_last(project, site):
    urls = site.serve({"/": in_turn(Reply(status=500), raw(status=b"503"), hang_up, "at last")})
    result = project.run(urls, http={"retry_delay_ms": 50, "backoff_factor": 1})
    assert (result.column("content"), endings(result)) == (["at last"], {"/": (None, 4)})
    assert all(gap >= least for gap, least in zip(gaps(seen(site, "/")), [0.045, 0.095, 0.195], strict=True))


def test_a_timeout_is_retried(project, site):
    urls = site.serve({"/": in_turn(Reply(delay=30), "quick")})
    result = project.run(urls, http={"timeout_s": 0.5, "respect_robots": False})
    assert endings(result) == {"/": (None, 2)}


def once_a_connection():
    """What a client meets when the server closes an idle connection just as a request is sent on it."""
    used = []

    def route(request):
        if request.connection in used:
            return None
        used.append(request.connection)
        return Reply(f"page {request.path}", delay=0.02)

    return route


def test_a_stale_connection_costs_no_attempt(project, site):
    pages = dict.fromkeys([f"/{number}" for number in range(12)], once_a_connection())
    result = project.run(site.serve(pages), http={"retries": 0, "per_host_concurrency": 4})
    assert endings(result) == dict.fromkeys(pages, (None, 1))


def test_a_new_connection_that_is_dropped_costs_an_attempt(project, site):
    result = project.run(site.serve({"/": hang_up}), http={"retries": 1, "respect_robots": False})
    assert (endings(result), site.paths) == ({"/": ("connection", 2)}, ["/", "/"])


def post(project, site, **http):
    source = {"url": site.url(), "http_method": "POST", "form": {"order": "1"}}
    return project.run(method="template", source=source, http=http)


@pytest.mark.parametrize(
    ("reply", "reason", "attempts"),
    [
        (Reply(delay=30), "timeout", 1),
        (hang_up, "connection", 1),
        (Reply(status=500), "http_500", 1),
        (Reply(status=429), "http_429", 4),
        (Reply(status=408), "http_408", 4),
        (Reply(status=413, headers={"Retry-After": 0.01}), "http_413", 4),
        (Reply(status=403, headers={"Retry-After": 0.01}), "http_403", 4),
        (Reply(status=403, headers={"Retry-After": 0}), "http_403", 1),
    ],
)
def test_a_post_is_repeated_only_if_the_server_did_not_act_on_it(project, site, reply, reason, attempts):
    site.serve({"/robots.txt": "", "/": reply})
    (line,) = post(project, site, timeout_s=1 if reason == "timeout" else 60).ledger
    assert (line["reason"], line["attempts"], len(site.paths)) == (reason, attempts, attempts)


@pytest.mark.parametrize(("status", "sent"), [(303, ("GET", b"")), (307, ("POST", b"order=1"))])
def test_a_redirect_says_whether_a_post_is_repeated(project, site, status, sent):
    site.serve({"/": Reply(status=status, headers={"Location": "/next"}), "/next": "done"})
    assert post(project, site).column("content") == ["done"]
    assert (site.requests[-1].method, site.requests[-1].body) == sent
