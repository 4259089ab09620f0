import asyncio

import pytest

from tests.support.site import Reply, in_turn, links, picture, redirect
from tests.support.wire import endings, hang_up, raw, seen
from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.policy import robots
from webscraper_node.fetch.policy.pacing import Pacer
from webscraper_node.model.values import Response, failed


def test_rules_hold_for_links_redirects_and_images(project, site):
    site["/robots.txt"] = "\ufeffUser-agent: *\nDisallow: /*sort=\nDisallow: /shut\nAllow: /shut/ajar"
    site["/"] = links("/list", "/list?sort=up", "/go", "/shut/ajar") + '<img src="/shut.png">'
    site.serve({"/list": "list", "/go": redirect("/shut"), "/shut/ajar": "ajar", "/shut.png": picture()})
    result = project.run([site.url()], "recursive", images={"include": True})
    assert sorted(site.paths) == ["/", "/go", "/list", "/shut/ajar"]
    assert {result.reason(url) for url in site.urls("/list?sort=up", "/go", "/shut.png")} == {"robots"}
    assert len(seen(site, "/robots.txt")) == 1


def test_the_group_for_the_user_agent_wins(project, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /\n\nUser-agent: TeaBot\nDisallow: /b"
    result = project.run(site.serve({"/a": "a", "/b": "b"}), http={"user_agent": "teabot/2.0"})
    assert endings(result) == {"/a": (None, 1), "/b": ("robots", 0)}


@pytest.mark.parametrize(
    ("user_agent", "ours", "others"),
    [
        (
            "webscraper-node/1.0",
            ["WebScraper-Node", "webscraper-node/0.9"],
            ["*", "web", "webscraper", "node"],
        ),
        (
            "Mozilla/5.0 (compatible; TeaBot/1.0; +https://tea.test/crawler)",
            ["teabot*"],
            ["Mozilla", "crawler"],
        ),
        ("teabot/2.0", ["*", "* # all"], ["t", "tea", "us"]),
    ],
)
def test_a_group_is_ours_only_if_it_names_our_whole_token(project, site, user_agent, ours, others):
    names = [*ours, *others]
    site["/robots.txt"] = "".join(f"User-agent: {name}\rDisallow: /{n}\r" for n, name in enumerate(names))
    urls = site.serve({f"/{number}": "page" for number in range(len(names))})
    assert project.run(urls, http={"user_agent": user_agent}).column("url") == urls[len(ours) :]


def run_with_each(project, new_site, answers):
    sites = [new_site() for _ in answers]
    for site, answer in zip(sites, answers, strict=True):
        site.serve(
            {"/robots.txt": answer, "/rules": "User-agent: *\nDisallow: /", "/": f"page of {site.host}"}
        )
    return project.run([site.url() for site in sites], http={"retries": 1}), sites


def test_without_rules_all_is_allowed(project, new_site):
    answers = [
        Reply(status=404),
        Reply(status=403),
        raw(status=b"204 No Content"),
        "<html>Our home page</html>",
        bytes(range(256)),
        redirect("/robots.txt"),
        in_turn(Reply(status=503), ""),
        "User-agent: *\nCrawl-delay: nan\nDisallow:",
    ]
    result, sites = run_with_each(project, new_site, answers)
    assert result.column("url") == [site.url() for site in sites]


def test_nothing_is_fetched_while_the_rules_are_unknown(project, new_site):
    answers = [Reply(status=503), Reply(status=429), raw(b"Content-Length: 99", body=b"User-"), hang_up]
    result, sites = run_with_each(project, new_site, answers)
    assert [line["reason"] for line in result.ledger] == ["robots", "robots", "robots", "connection"]
    for line, site in zip(result.ledger, sites, strict=True):
        assert (line["outcome"], site.paths) == ("failed", [])
        assert "robots.txt could not be read" in line["detail"]


def test_rules_are_read_through_a_redirect_and_from_a_huge_file(project, new_site):
    huge = "User-agent: *\nDisallow: /\n" + "# padding\n" * 100_000
    result, _ = run_with_each(project, new_site, [redirect("/rules"), huge])
    assert [(line["outcome"], line["reason"]) for line in result.ledger] == [("skipped", "robots")] * 2


def test_neither_utf_16_nor_the_cut_at_the_size_limit_opens_a_site(project, new_site):
    rules, last = "User-agent: *\nDisallow: /\n", "\nAllow: /"
    cut_in_a_rule = rules.ljust(512 * 1024 - len(last), "#") + last + "public"
    result, _ = run_with_each(project, new_site, [rules.encode("utf-16"), cut_in_a_rule])
    assert [(line["outcome"], line["reason"]) for line in result.ledger] == [("skipped", "robots")] * 2


def test_earlier_rules_hold_while_robots_txt_cannot_be_read_again(project, site, monkeypatch):
    monkeypatch.setattr(robots, "_FRESH_S", 0)
    monkeypatch.setattr(robots, "_UNREACHABLE_S", 0)
    rules = "User-agent: *\nDisallow: /shut"
    site["/robots.txt"] = in_turn(rules, Reply(status=503))
    site.serve({"/": links("/open", "/shut"), "/open": "open", "/shut": "shut"})
    result = project.run([site.url()], "recursive", http={"retries": 0})
    assert (result.paths, result.reason(site.url("/shut"))) == (["/", "/open"], "robots")
    assert len(seen(site, "/robots.txt")) > 1


class Slowly:
    """Answers the first request with an outage, and the rest with rules."""

    answers = 0

    async def fetch(self, request):
        await asyncio.sleep(0.01)
        self.answers += 1
        if self.answers == 1:
            return failed("connection", "lost", transient=True)
        return Response(request.url, 200, {}, b"User-agent: *\nDisallow: /", None)


def test_a_cancelled_request_costs_the_others_nothing_and_an_outage_is_not_remembered(site, monkeypatch):
    monkeypatch.setattr(robots, "_UNREACHABLE_S", -1)

    async def reasons():
        rules = robots.Robots(Slowly(), Pacer(Http()), "teabot")
        cancelled, other = (asyncio.create_task(rules.refusal(site.url())) for _ in range(2))
        await asyncio.sleep(0)
        cancelled.cancel()
        return (await other).reason, (await rules.refusal(site.url())).reason

    assert asyncio.run(reasons()) == ("connection", "robots")


def test_a_crawl_delay_past_the_cap_is_a_failure(project, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    result = project.run(site.serve({"/": "page"}))
    assert (endings(result), site.paths) == ({"/": ("crawl_delay", 0)}, [])


def test_robots_txt_is_not_requested_when_it_is_not_respected(project, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    result = project.run(site.serve({"/": "page"}), http={"respect_robots": False})
    assert (result.paths, len(site.requests)) == (["/"], 1)
