import threading

from tests.support.site import Reply, json_reply
from tests.support.wire import hang_up


def test_a_dead_host_is_given_up_on_and_others_go_on(project, site, new_site):
    site["/robots.txt"], site.fallback = "", hang_up
    good = new_site().serve({"/": "page"})
    result = project.run([site.url(f"/{number}") for number in range(2000)] + good)
    assert (result.column("url"), result.ledger[1999]["reason"]) == (good, "host_down")
    assert len(site.paths) < 300


def test_a_run_of_broken_urls_does_not_condemn_a_living_host(project, site):
    site.fallback = hang_up
    first, *last = site.serve(
        {"/first": "page"} | {f"/last/{number}": f"page {number}" for number in range(30)}
    )
    site["/robots.txt"] = ""
    result = project.run([first, *(site.url(f"/{number}") for number in range(100)), *last])
    assert result.column("url") == [first, *last]


def test_a_host_that_answers_429_is_slowed_until_it_copes(project, site):
    served = [0.0]

    def one_every_30_ms(request):
        if request.at - served[-1] < 0.03:
            return Reply(status=429)
        served.append(request.at)
        return f"page {request.path}"

    urls = site.serve({f"/{number}": one_every_30_ms for number in range(40)})
    result = project.run(urls, http={"retries": 8})  # on a busy machine, spaced requests arrive together
    assert len(result.records) == 40
    assert len(site.paths) < 100


def test_a_slow_host_neither_holds_up_paging_elsewhere_nor_makes_its_end_a_failure(project, site, new_site):
    quick, ended = new_site(), threading.Event()
    site["/1"] = lambda request: json_reply([{"item": "slow" if ended.wait(10) else "held up"}])
    quick.serve({"/1": json_reply([{"item": "a"}]), "/2": json_reply([{"item": "b"}])})
    quick["/3"] = lambda request: ended.set() or Reply(status=404)
    result = project.run(
        [site.url("/{page}"), quick.url("/{page}")],
        source={"paging": {"method": "step"}},
        output={"format": "json"},
        expect={"max_failed": 0},
    )
    assert result.column("item") == ["slow", "a", "b"]
