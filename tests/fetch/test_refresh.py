import pytest

from tests.support.site import Reply, links, redirect


def refresh(content, body="Redirecting..."):
    return f'<title>Moved</title><meta http-equiv="Refresh" content="{content}">{body}'


@pytest.mark.parametrize("output", [{}, {"format": "fields", "fields": {"text": "p"}}])
def test_a_page_that_is_only_a_refresh_gives_its_target(project, site, output):
    site["/new/tea"], site["/hop"] = (
        f"<p>Tea</p><div>{'A guide to brewing. ' * 100}</div>",
        redirect("/new/tea"),
    )
    urls = site.serve(
        {
            "/now": refresh("0; URL='new/tea#top'"),
            "/soon": "<base href=/new/>" + refresh("5;url=tea"),
            "/late": refresh("30;url=/hop", "We have <a href=/hop>moved</a>."),
            "/twice": refresh("0;/now", ""),
            "/header": Reply("Moved", headers={"Refresh": "0; url=/new/tea"}),
        }
    )
    result = project.run(urls, output=output)
    assert [text.split()[0] for text in result.column("text" if output else "content")] == ["Tea"] * 5
    assert {line["final_url"] for line in result.ledger} == {site.url("/new/tea")}


def test_a_page_with_something_to_say_stays(project, site):
    pages = {
        "/article": refresh("0;url=/other", "<p>Much to say. " * 50),
        "/session": refresh("900;url=/other", "Your basket"),
        "/live": refresh("5", "Score: 3"),
        "/itself": refresh("5;url=/itself", "Score: 4"),
        "/slides": refresh("5;url=/other", "<table><tr><td>7</table>"),
        "/scripts": "<noscript><meta http-equiv=refresh content=0;url=/other></noscript>Tea",
        "/app": refresh("0;url=market://tea", "Get the app"),
    }
    assert project.run(site.serve(pages)).column("final_url") == site.urls(*pages)


def test_the_hop_is_judged_as_any_redirect(project, site, new_site):
    stranger = new_site()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /secret", content_type="text/plain")
    targets = {
        "/a": "/b",
        "/b": "/a",
        "/c": "/secret",
        "/d": "/excluded",
        "/e": stranger.url(),
        "/f": "/gone",
    }
    urls = site.serve({path: refresh(f"0;url={target}") for path, target in targets.items()})
    result = project.run(urls[1:], source={"exclude_urls": ["*/excluded"]})
    reasons = [result.reason(url) for url in urls[1:]]
    assert reasons == ["too_many_redirects", "robots", "exclude_urls", "private_host", "http_404"]
    assert not stranger.requests
    assert not {"/secret", "/excluded"} & set(site.paths)


def test_credentials_do_not_follow_it_to_another_site(project, site, new_site):
    other = new_site()
    site["/"], other["/"] = refresh(f"0;url={other.url()}"), "Tea"
    result = project.run([site.url()], http={"allow_private_hosts": True, "headers": {"X-Key": "k"}})
    assert result.column("final_url") == [other.url()]
    assert site.requests[-1].headers["X-Key"] == "k"
    assert not any("X-Key" in request.headers for request in other.requests)


def test_a_crawl_has_one_record_for_it_and_its_target(project, site):
    site.serve({"/": links("/new", "/old"), "/old": refresh("0;url=/new"), "/new": "Tea"})
    assert project.run([site.url()], "recursive").paths == ["/", "/new"]
