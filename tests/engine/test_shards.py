from collections import Counter

import pytest

from tests.support.programs import wait_until
from tests.support.site import Reply, json_reply, links, picture, with_etag
from tests.support.sitemaps import urlset
from webscraper_node import run
from webscraper_node.engine import shards
from webscraper_node.journal.workspace import new_run_id


def in_shards(node, count=3):
    """Each step has a work folder of its own, as on separate machines. Gives the report and each shard's records."""

    def machine(name):
        return node.model_copy(update={"work_dir": f".work-{name}"})

    shards.prepare(machine("plan"), plan := shards.Sharding(new_run_id(), count))
    counts = [shards.scrape_shard(machine(index), plan, index) for index in range(count)]
    return shards.merge(machine("merge"), plan), counts


def comparable(report):
    table = report.dataset.to_arrow()
    return table.drop_columns(
        [name for name in table.column_names if "fetched_at" in name]
    ).to_pylist(), report.counts


@pytest.mark.parametrize("method", ["urls", "sitemap", "template"])
def test_a_list_on_one_host_is_split_and_gives_the_unsharded_result(project, site, method):
    urls = [*site.serve({f"/{number}": json_reply({"n": number}) for number in range(40)}), site.url("/gone")]
    site["/map.xml"] = urlset(*urls)
    source = {
        "urls": {"urls": urls},
        "sitemap": {"urls": [site.url("/map.xml")]},
        "template": {
            "url": site.url("/{id}"),
            "parameters": [{"id": str(number % 41)} for number in range(45)],
        },
    }[method]
    node = project.node(method=method, source=source, output={"format": "json"})
    report, counts = in_shards(node)
    assert (sum(counts), min(counts) > 0, max(Counter(site.paths).values())) == (40, True, 1)
    assert not (project.output / "work").exists()
    assert comparable(report) == comparable(run(node))


def test_a_crawled_site_belongs_to_one_shard_and_links_between_sites_are_not_lost(project, new_site):
    sites = [new_site() for _ in range(4)]
    for site, other in zip(sites, sites[1:] + sites[:1], strict=True):
        site.serve(
            {"/": links("/a", other.url("/only-from-outside")), "/a": "<img src=i.png>", "/i.png": picture()}
        )
        site["/only-from-outside"] = "page"
    node = project.node([site.url() for site in sites], "recursive", images={"include": True})
    report, _ = in_shards(node)
    assert all(sorted(site.paths) == ["/", "/a", "/i.png", "/only-from-outside"] for site in sites)
    assert comparable(report) == comparable(run(node))


def test_a_hosts_limits_are_divided_among_the_shards(project, site):
    urls = site.serve({f"/{number}": Reply("page") for number in range(12)})
    node = project.node(
        urls, http={"per_host_concurrency": 2, "min_interval_ms": 40, "respect_robots": False}
    )
    shards.prepare(node, plan := shards.Sharding(new_run_id(), 4))
    spans = []
    for index in range(4):
        site.requests.clear()
        if count := shards.scrape_shard(node, plan, index):
            spans.append((site.requests[-1].at - site.requests[0].at, count))
    assert len(spans) == 2
    assert all(span >= (count - 2) * 0.08 for span, count in spans)


def test_shards_revalidate_against_the_state_of_the_last_run(project, site):
    node = project.node(
        site.serve({f"/{number}": with_etag(str(number)) for number in range(9)}), incremental=True
    )
    run(node)
    site["/4"] = "edited"
    report, _ = in_shards(node)
    assert (report.changes["unchanged"], report.changes["changed"], len(site.paths)) == (8, 1, 18)


def test_a_shard_queues_only_its_own_pages(project, site):
    progress = []

    def once_progress_was_shown(request):
        wait_until(lambda: progress)
        return "page"

    node = project.node(site.serve({f"/{number}": once_progress_was_shown for number in range(20)}))
    shards.prepare(node, plan := shards.Sharding(new_run_id(), 2))
    count = shards.scrape_shard(node, plan._replace(on_progress=progress.append), 0)
    assert 0 < count < 20
    assert {now.queued for now in progress} == {count}
