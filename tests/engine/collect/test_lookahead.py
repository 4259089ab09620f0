import random
import threading
from collections import deque

import pytest

from tests.support.site import Reply, links, picture, redirect
from webscraper_node import run


class Interruption(BaseException):
    pass


class Gate:
    """A route that answers only once another route has been asked for."""

    def __init__(self):
        self.opened = threading.Event()
        self.was_opened = []

    def closed(self, reply):
        return lambda request: self.was_opened.append(self.opened.wait(20)) or reply

    def key(self, reply):
        return lambda request: self.opened.set() or reply


def crawl(project, *urls, images=False, **source):
    return project.run(
        list(urls),
        "recursive",
        source={"depth": None} | source,
        http={"timeout_s": 60},
        images={"include": images},
    )


def chain(length):
    return {f"/{number}": links(f"/{number + 1}") for number in range(length)}


def test_a_site_is_crawled_to_its_end_while_an_earlier_one_has_not_answered(project, site, new_site):
    slow, gate = new_site(), Gate()
    slow.serve({"/": gate.closed(links("/next")), "/next": "next"})
    site.serve(
        chain(4)
        | {"/4": "end <img src=/i.png>", "/i.png": gate.key(Reply(picture(), content_type="image/png"))}
    )
    result = crawl(project, slow.url(), site.url("/0"), images=True)
    assert gate.was_opened == [True]
    assert result.column("url") == [
        slow.url(),
        site.url("/0"),
        slow.url("/next"),
        *site.urls("/1", "/2", "/3", "/4"),
    ]
    assert result.column("depth") == [0, 0, 1, 1, 2, 3, 4]
    assert (site.paths, result.report.images) == (["/0", "/1", "/2", "/3", "/4", "/i.png"], 1)


def test_a_sitemap_is_followed_while_an_earlier_site_has_not_answered(project, site, new_site):
    slow, gate = new_site(), Gate()
    slow.serve({"/robots.txt": gate.closed(""), "/sitemap.xml": slow.url("/a"), "/a": "slow a"})
    site.serve({"/sitemap.xml": site.url("/a"), "/a": gate.key("a")})
    result = project.run([slow.url(), site.url()], "sitemap", http={"timeout_s": 60})
    assert (gate.was_opened, result.column("url")) == ([True], [slow.url("/a"), site.url("/a")])
    assert site.paths == ["/sitemap.xml", "/a"]


def test_a_shorter_way_through_the_slow_site_still_sets_the_depth(project, site, new_site):
    slow, gate = new_site(), Gate()
    slow["/"] = gate.closed(links(site.url("/2")))
    site.serve(chain(4) | {"/2": gate.key(links("/3"))})
    result = crawl(project, slow.url(), site.url("/0"), depth=2)
    assert list(zip(result.paths, result.column("depth"), strict=True)) == [
        ("/", 0),
        ("/0", 0),
        ("/2", 1),
        ("/1", 1),
        ("/3", 2),
    ]
    assert (result.line(site.url("/2"))["found_on"], site.paths) == (slow.url(), ["/0", "/1", "/2", "/3"])


def test_pages_that_max_urls_leaves_out_are_few_and_not_kept_or_waited_for(project, site, new_site):
    slow, gate, never = new_site(), Gate(), Gate()
    pages = {f"/a{number}": f"a{number}" for number in range(12)}
    slow.serve({"/": gate.closed(links(*pages))} | pages)
    site.serve(chain(20) | {"/3": gate.key(never.closed("late"))})
    result = crawl(project, slow.url(), site.url("/0"), max_urls=14)
    assert (result.paths, gate.was_opened, never.was_opened) == (["/", "/0", *pages], [True], [])
    assert [line["url"] for line in result.ledger if line["reason"]] == [site.url("/1")]
    never.opened.set()


@pytest.mark.parametrize(("links_a_page", "most"), [(1, 50), (30, 40)])
def test_little_or_nothing_is_requested_beyond_max_urls(project, site, new_site, links_a_page, most):
    slow = new_site()
    slow.serve({"/": Reply(links(*range(50)), delay=0.5)} | {f"/{n}": f"slow {n}" for n in range(50)})
    site.serve({f"/{n}": links(*range(n + 1, n + 1 + links_a_page), text=n) for n in range(99)})
    assert len(crawl(project, slow.url(), site.url("/0"), max_urls=40).records) == 40
    assert len(slow.paths) + len(site.paths) <= most


@pytest.mark.parametrize("order", [1, -1])
def test_a_redirect_to_a_site_that_the_slow_start_page_brings_in_is_followed(project, site, new_site, order):
    slow, moved, gate = new_site(), new_site(), Gate()
    slow["/"] = gate.closed(redirect(moved.url()))
    moved.serve({"/": "home", "/b": "b"})
    site.serve({"/": links("/a", "/c"), "/a": redirect(moved.url("/b")), "/c": gate.key("c")})
    http = {"allow_private_hosts": True, "per_host_concurrency": 1}
    result = project.run([slow.url(), site.url()][::order], "recursive", http=http)
    assert (gate.was_opened, result.line(site.url("/a"))["final_url"]) == ([True], moved.url("/b"))


def test_a_resumed_run_takes_up_what_was_fetched_ahead(project, site, new_site):
    slow, gate, reached = new_site(), Gate(), Gate()
    slow["/"] = gate.closed("slow")
    site.serve(chain(3) | {"/3": reached.key(gate.closed("end"))})
    node = project.node(
        [slow.url(), site.url("/0")], "recursive", source={"depth": None}, http={"timeout_s": 60}
    )

    def stop(progress):
        if reached.opened.is_set():
            raise Interruption

    with pytest.raises(Interruption):
        run(node, on_progress=stop)
    gate.opened.set()
    site.requests.clear()
    report = run(node)
    assert (report.resumed, site.paths) == (True, ["/3"])
    assert report.dataset.to_arrow()["depth"].to_pylist() == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(4))
def test_sites_that_link_to_one_another_give_what_a_plain_breadth_first_search_does(project, new_site, seed):
    chance, sites = random.Random(seed), [new_site() for _ in range(3)]
    graph = {}
    for slowness, site in zip(chance.sample([0, 0.01, 0.05], 3), sites, strict=True):
        for page in range(25):
            out = [chance.choice([site] * 6 + sites).url(f"/{chance.randrange(25)}") for _ in range(3)]
            graph[site.url(f"/{page}")] = out
            site[f"/{page}"] = Reply(links(*out, text=page), delay=slowness * chance.random())
    depths = {site.url("/0"): 0 for site in sites}
    queue, limit = deque(depths), [30, 45, 999, 999][seed]
    while queue:
        for target in graph[page := queue.popleft()]:
            if target not in depths and depths[page] < 4 and len(depths) < limit:
                depths[target] = depths[page] + 1
                queue.append(target)
    result = crawl(project, *(site.url("/0") for site in sites), depth=4, max_urls=limit)
    assert list(zip(result.column("url"), result.column("depth"), strict=True)) == list(depths.items())
    asked = [site.url(path) for site in sites for path in site.paths]
    assert len(asked) == len(set(asked))
    assert limit < 999 or set(asked) == set(depths)
