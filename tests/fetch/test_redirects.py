from tests.support.site import Reply, redirect
from tests.support.wire import endings, gaps, raw, seen


def moved(*head):
    return raw(*head, status=b"302 Found")


def test_every_kind_of_redirect_is_followed(project, site):
    site.serve({"/end": "end", "/caf%C3%A9": "utf-8", "/caf%E9": "latin-1", "/a%20b": "space"})
    routes = {f"/{status}": redirect("end#part", status) for status in (301, 302, 303, 307, 308)} | {
        "/no-scheme": redirect(f"//{site.host}/end"),
        "/twice": moved(b"Location: /end", b"Location: /end"),
        "/utf-8": moved(b"Location: /caf\xc3\xa9"),
        "/utf-8-beside-latin-1": moved(b"Location: /caf\xc3\xa9", b"Server: caf\xe9"),
        "/latin-1": moved(b"Location: /caf\xe9"),
        "/space": redirect("/a b"),
    }
    result = project.run(
        site.serve(routes), browser={"accept": ["unexpected_answer"]}
    )  # one page at many URLs
    assert result.paths == list(routes)
    assert result.column("final_url") == site.urls(*["/end"] * 7, *["/caf%C3%A9"] * 2, "/caf%E9", "/a%20b")


def test_ten_redirects_are_followed_and_no_more(project, site):
    site.serve({f"/{number}": redirect(f"/{number - 1}") for number in range(1, 12)} | {"/0": "end"})
    assert endings(project.run(site.urls("/10", "/11"))) == {
        "/10": (None, 1),
        "/11": ("too_many_redirects", 1),
    }


def test_a_redirect_that_leads_nowhere_is_named(project, site):
    routes = {
        "/malformed": redirect("http://[x/"),
        "/data": redirect("data:text/html,page"),
        "/nowhere": Reply(status=302),
        "/gone": redirect("/missing"),
    }
    result = project.run(site.serve(routes))
    reasons = [line["reason"] for line in result.ledger]
    assert reasons == ["bad_redirect", "bad_redirect", "http_302", "http_404"]
    assert site.url("/missing") in result.line(site.url("/gone"))["detail"]


def test_only_a_post_or_a_303_becomes_a_get_and_it_leaves_its_content_headers_behind(project, site):
    statuses = (301, 302, 303, 307, 308)
    site.serve({f"/{status}": redirect("/end", status) for status in statuses})
    site["/end"] = lambda request: f"{request.method} {len(request.body)} {request.headers['Content-Type']}"
    source = {"url": site.url("/{status}"), "parameters": [{"status": s} for s in statuses], "body": {"a": 1}}
    for method, kept in (("POST", (307, 308)), ("PUT", (301, 302, 307, 308))):
        result = project.run(method="template", source=source | {"http_method": method})
        sent = f"{method} {len(seen(site, '/307')[-1].body)} application/json"
        assert result.column("content") == [sent if status in kept else "GET 0 None" for status in statuses]


def test_a_redirect_may_ask_for_a_wait(project, site):
    site["/end"] = "end"
    routes = {
        f"/{seconds}": Reply(status=302, headers={"Location": "/end", "Retry-After": seconds})
        for seconds in (0.2, 3600)
    }
    assert endings(project.run(site.serve(routes))) == {"/0.2": (None, 1), "/3600": ("retry_after", 1)}
    assert gaps([*seen(site, "/0.2"), *seen(site, "/end")])[0] >= 0.19
