from tests.support.site import Reply, links, redirect
from webscraper_node import preview
from webscraper_node.engine.collect.response_cache import ResponseCache


def test_other_tags_are_drawn_with_no_request_even_after_a_redirect_to_another_site(project, site, new_site):
    other = new_site()
    site["/"] = redirect(other.url())
    other.serve({"/": f"<h1>One</h1>{links('/two', '/gone')}", "/two": "<h1>Two</h1><p>More"})
    cache, http = ResponseCache(), {"allow_private_hosts": True}
    first = preview(project.node([site.url()], "recursive", http=http), cache=cache)
    requests = len(site.requests + other.requests)
    output = {"format": "text", "include_tags": ["h1"]}
    second = preview(project.node([site.url()], "recursive", http=http, output=output), cache=cache)
    assert [record["content"] for record in second.records] == ["One", "Two"]
    assert second.reasons == first.reasons
    assert len(site.requests + other.requests) == requests


def test_a_body_that_one_format_skipped_is_fetched_for_another(project, site):
    urls, cache = site.serve({"/": Reply("a,b\n1,2\n", content_type="text/csv")}), ResponseCache()
    assert preview(project.node(urls), cache=cache).records == []
    assert preview(project.node(urls, output={"format": "table"}), cache=cache).records[0]["b"] == 2
