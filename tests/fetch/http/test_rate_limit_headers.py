import pytest

from tests.support.site import Reply, in_turn
from tests.support.wire import endings, gaps, seen
from webscraper_node.fetch.http.statuses import status_problem

DATE = {"date": "Sun, 09 Sep 2001 01:46:40 GMT"}  # 1,000,000,000 s after 1970


def used_up(reset, prefix="x-ratelimit", remaining="0"):
    return {f"{prefix}-remaining": remaining, f"{prefix}-reset": reset}


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    "headers",
    [
        used_up("1000000090"),
        used_up("1000000090000", "x-rate-limit"),
        used_up("90", "ratelimit"),
        used_up("90.0", remaining="0.0"),
        used_up("Sun, 09 Sep 2001 01:48:10 GMT"),
        used_up("Sun Sep 09 2001 03:48:10 GMT+0200 (Central European Summer Time)"),
        used_up("2001-09-09T03:48:10+02:00", "acme-ratelimit-requests"),
        used_up("1, 90, 5000", remaining="0, 0, 7"),
        used_up("1000000005") | {"x-ratelimit-reset-after": "90"},
        used_up("5") | {"retry-after": "90"},
        used_up("90") | {"retry-after": "0"},
        {"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "1m29s1000ms"},
        {"ratelimit": "limit=100, remaining=0, reset=90"},
        {"ratelimit": '"second";r=0;t=1, "remaining, a";t=90;r=0;pk=:YQ==:, "day"; r=9; t=5000'},
    ],
)
def test_the_reset_of_a_used_up_limit_is_the_wait(status, headers):
    problem = status_problem(status, DATE | headers)
    assert (problem.transient, problem.retry_after_s) == (True, 90)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (403, used_up("90", remaining="10")),
        (403, used_up("soon")),
        (403, used_up("9" * 5000)),
        (403, {"x-ratelimit-remaining": "0"}),
        (403, {"ratelimit": '"day";r=5;t=90'}),
        (404, used_up("90")),
    ],
)
def test_any_other_refusal_is_final(status, headers):
    assert not status_problem(status, DATE | headers).transient


def test_a_reset_that_has_just_passed_is_retried():
    problem = status_problem(403, DATE | {"date": "Sun, 09 Sep 2001 01:46:41 GMT"} | used_up("1000000000"))
    assert (problem.transient, problem.retry_after_s) == (True, 0)


def test_a_run_waits_for_the_reset_up_to_the_cap(project, site):
    routes = {
        "/soon": in_turn(Reply(status=403, headers=used_up("0.4")), "text"),
        "/late": Reply(status=403, headers=used_up("3600")),
    }
    result = project.run(site.serve(routes), http={"retries": 1, "retry_delay_ms": 1})
    assert endings(result) == {"/soon": (None, 2), "/late": ("http_403", 1)}
    assert gaps(seen(site, "/soon"))[0] >= 0.4
    assert "the rate limit is used up; its reset asks for 3600 s" in result.ledger[1]["detail"]
