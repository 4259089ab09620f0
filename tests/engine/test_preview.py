import asyncio
import os

import pytest

from tests.support.site import Reply, links, picture
from tests.support.sitemaps import index, urlset
from webscraper_node import preview, run


def numbered(site, count, prefix=""):
    return site.serve({f"{prefix}/{number}": f"page {prefix}{number}" for number in range(count)})


def test_top_n_fetches_only_the_first_pages_and_writes_nothing(project, site):
    urls = numbered(site, 50)
    sample = project.preview(urls, preview={"max_records": 3})
    assert [record["url"] for record in sample.records] == urls[:3]
    assert sorted(site.paths) == ["/0", "/1", "/2"]
    assert [path.name for path in project.folder.iterdir()] == ["pages.yaml"]
    assert list(sample.columns) == list(sample.records[0])


def test_failures_are_shown_and_made_up_for(project, site):
    urls = [site.url("/gone"), *numbered(site, 5)]
    sample = project.preview(urls, preview={"max_records": 2})
    assert [record["url"] for record in sample.records] == urls[1:3]
    assert [reason.reason for reason in sample.reasons] == ["http_404"]


def test_a_list_that_only_fails_is_not_fetched_to_its_end(project, site):
    assert project.preview([site.url(f"/{number}") for number in range(500)]).records == []
    assert len(site.paths) <= 40


def test_top_n_of_a_crawl_is_the_start_of_the_run(project, site):
    site["/"] = links(*numbered(site, 20))
    node = project.node([site.url()], "recursive", preview={"max_records": 4})
    sample = preview(node)
    assert (len(site.paths), sample.estimate) == (4, None)
    assert [r["content"] for r in sample.records] == run(node).dataset.to_arrow()["content"].to_pylist()[:4]


def test_top_n_reads_only_the_sitemaps_that_it_needs(project, site):
    site["/index.xml"] = index(
        *site.serve({f"/{n}.xml": urlset(*numbered(site, 5, f"/{n}")) for n in range(9)})
    )
    sample = project.preview([site.url("/index.xml")], "sitemap", preview={"max_records": 7})
    assert [path for path in site.paths if path.endswith("xml")] == ["/index.xml", "/0.xml", "/1.xml"]
    assert (len(sample.records), sample.estimate.urls, sample.estimate.is_complete) == (7, 10, False)


def test_a_large_sitemap_is_counted_whole_and_searched_as_far_as_the_globs_need(project, site):
    site["/map.xml"] = urlset(*(urls := numbered(site, 3500)))
    estimate = project.preview([site.url("/map.xml")], "sitemap").estimate
    assert (estimate.urls, estimate.is_complete) == (3500, True)
    sample = project.preview([site.url("/map.xml")], "sitemap", {"include_urls": "*/3499"})
    assert [record["url"] for record in sample.records] == urls[-1:]


@pytest.mark.parametrize(("method", "fetches"), [("urls", 5), ("sitemap", 6), ("recursive", 10)])
def test_a_random_sample_depends_on_its_seed_alone(project, site, method, fetches):
    urls = numbered(site, 80)
    site.serve({"/": links(*urls), "/map.xml": urlset(*urls)})
    start = {"urls": urls, "sitemap": [site.url("/map.xml")], "recursive": [site.url()]}[method]

    def sampled(seed):
        settings = {"sampling": "Random", "seed": seed, "max_records": 5}
        return [record["url"] for record in project.preview(start, method, preview=settings).records]

    first = sampled(1)
    assert (len(set(first)), len(site.paths)) == (5, fetches)
    assert first == sampled(1) != sampled(2)


@pytest.mark.parametrize(
    ("http", "robots", "seconds"),
    [
        ({"min_interval_ms": 100}, "", 10),
        ({}, "User-agent: *\nCrawl-delay: 0.2", 20),
        ({"rate_limit": {"max_requests": 10, "per_s": 60}}, "", 600),
    ],
)
def test_the_estimate_follows_the_slowest_limit(project, site, http, robots, seconds):
    site["/robots.txt"] = robots
    estimate = project.preview(numbered(site, 101), http=http, preview={"max_records": 1}).estimate
    assert (estimate.urls, estimate.min_seconds) == (101, pytest.approx(seconds))


@pytest.fixture
def gallery(site):
    sizes = [3000, 30_000, 3000, 3000, 3000, 3000]
    images = {
        f"/{n}.png": Reply(picture() + os.urandom(size), content_type="image/png")
        for n, size in enumerate(sizes)
    }
    site.serve({"/": "".join(f"<img src={path}>" for path in images)} | images)
    return [site.url()]


def test_a_preview_stops_at_image_count_and_a_run_does_not(project, site, gallery):
    settings = {"images": {"include": True}, "preview": {"image_count": 2, "max_image_kb": 100}}
    sample = project.preview(gallery, **settings)
    assert site.paths == ["/", "/0.png", "/1.png"]
    assert [image["path"] for image in sample.records[0]["images"]] == list(sample.images)
    assert len(project.run(gallery, **settings).records[0]["images"]) == 6


def test_a_previews_images_together_stay_within_max_image_kb(project, site, gallery):
    sample = project.preview(gallery, images={"include": True}, preview={"max_image_kb": 7})
    assert [image["url"] for image in sample.records[0]["images"]] == site.urls("/0.png", "/2.png")


def test_preview_and_run_work_inside_a_running_event_loop(project, site):
    node = project.node(numbered(site, 2))

    async def notebook_cell():
        return len(preview(node).records), run(node).records

    assert asyncio.run(notebook_cell()) == (2, 2)
