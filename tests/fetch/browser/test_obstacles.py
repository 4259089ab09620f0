from datetime import UTC, datetime
from unittest.mock import patch

import pytest
import turbohtml

from tests.support.site import Reply, links, redirect
from webscraper_node import RunError
from webscraper_node.engine.build.extractors import build_extractors
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.model.values import Request, Response, Task
from webscraper_node.text.secrets import Secrets

SCRIPT = '<script src="/app.js"></script>'
MENU = '<nav><a href="/">Home</a></nav>'
FORM = "<form method=post><label>Email <input name=email></label><input type=password name=p></form>"
PROSE = "<p>Steep the leaves for two minutes, and pour the tea off them before it turns bitter.</p>"

OBSTACLES = {
    "empty_shell": [
        f'<title>Shop</title><noscript>You need to enable JavaScript.</noscript><div id="root"></div>{SCRIPT}',
        f"{MENU}<app-root></app-root><footer>© Tea</footer>{SCRIPT}",
        f'<h1>Teas</h1><div id="list">Loading…</div>{SCRIPT}',
        f'<div id="x"><img src="spinner.gif"></div>{SCRIPT}',
        f"<p>Please enable JavaScript to use this site.</p>{SCRIPT}",
        f"<div><p>{{{{ tea.name }}}}</p></div>{SCRIPT}",
    ],
    "bot_challenge": [
        f"<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>{SCRIPT}",
        "<title>Just a moment...</title><h1>tea.test</h1><p>Please wait a few seconds.</p>",
        "<h1>Checking your browser before accessing tea.test</h1><p>This is automatic.</p>",
        f'{MENU}<h1>Are you a robot?</h1><form><div class="g-recaptcha"></div></form>',
        '<h1>Einen Augenblick</h1><div id="challenge-running"></div>',
        '<iframe src="/_Incapsula_Resource?x=1"></iframe>',
        Reply(SCRIPT, 202, headers={"x-amzn-waf-action": "challenge"}),
    ],
    "login_wall": [
        f"<title>Sign in | Tea</title>{MENU}<h1>Welcome back</h1>{FORM}<a href=/reset>Forgot it?</a>",
        f"<h1>Prices</h1><p>Please log in to continue.</p>{FORM}",
        FORM,
        "<p>You must be logged in to view this page.</p><a href=/login>Log in</a>",
        redirect("/login?next=here"),
    ],
}
PAGES = [
    f"<p>Closed today.</p>{SCRIPT}",
    f'<div id="app"></div><header>Tea<main>Open today.</main>{SCRIPT}',
    f"<h1>Soon</h1>{SCRIPT}",
    f'<p>Call us on Mondays.</p><div id="app"></div>{SCRIPT}',
    f'<img src="menu.jpg" alt="Menu">{SCRIPT}',
    f'{MENU}<div id="results"></div>{SCRIPT}',
    f"<h1>Loading data</h1><p>Use COPY.</p>{SCRIPT}",
    f"<h1>Templates</h1><pre>Hello {{{{ name }}}}</pre>{SCRIPT}",
    '<script type="application/ld+json">{}</script>',
    '<title>CAPTCHA</title><h1>CAPTCHA</h1><p>A captcha asks you to "verify you are human".</p>',
    f'<title>Are you a robot?</title><h1>Are you a robot?</h1>{PROSE * 12}<div class="g-recaptcha"></div>',
    "<article><h1>Are you a robot?</h1><p>On captchas.</p></article>",
    '<form><input name=name><textarea></textarea><p>Prove you are human</p><p class="g-recaptcha"></form>',
    f"<h1>Hours</h1><p>Nine to five.</p><div>{FORM}</div>",
    f"<h1>Hours</h1><aside><h2>Log in</h2>{FORM}</aside>",
    f"<h1>Hours</h1><div hidden><h2>Log in</h2>{FORM}</div>",
    f"<h1>How to log in</h1>{PROSE * 6}{FORM}",
    f"<h1>Sencha</h1>{PROSE}<p>You must be logged in to post a comment.</p>",
    "<form>New password <input type=password><input type=password></form>",
]


@pytest.mark.parametrize(
    "output",
    [{"format": "markdown"}, {"format": "table"}, {"format": "fields", "fields": {"price": ".price"}}],
    ids=lambda output: output["format"],
)
def test_every_html_output_tells_obstacles_from_short_pages(project, site, output):
    site["/login"] = f"<h1>Hello</h1>{PROSE}{FORM}"
    expected = {}
    for reason, pages in (OBSTACLES | {None: PAGES}).items():
        expected |= dict.fromkeys(site.serve({f"/{reason}/{n}": p for n, p in enumerate(pages)}), reason)
    result = project.run(list(expected), output=output)
    failures = {line["url"]: line["reason"] for line in result.ledger if line["outcome"] == "failed"}
    assert failures == {url: reason for url, reason in expected.items() if reason}
    assert len(result.records) == (0 if output["format"] == "table" else len(PAGES))


@pytest.mark.parametrize("output", ["markdown", "table"])
def test_the_checks_cost_no_second_parse(project, site, output):
    plan = plan_of(project.node([site.url()], output={"format": output}))
    extractor = build_extractors(plan, Secrets())["page"]
    body = f"<table><tr><th>Tea<tr><td>Sencha</table>{SCRIPT}".encode()
    response = Response(site.url(), 200, {"content-type": "text/html"}, body, datetime.now(UTC))
    with patch.object(turbohtml, "parse", wraps=turbohtml.parse) as parse:
        assert len(extractor.extract(Task(Request(site.url())), response).records) == 1
    assert parse.call_count == 1


def test_a_run_of_shells_fails_with_the_setting_that_helps(project, site):
    site["/"] = OBSTACLES["empty_shell"][0]
    with pytest.raises(RunError, match=r"set browser\.render to auto"):
        project.run([site.url()], expect={})


def test_a_crawl_keeps_the_sites_own_login_page_and_goes_on_from_a_shells_menu(project, site):
    site["/"] = links("/login", "/users/sign_in?next=/", "/app", text="Home")
    site.serve({"/login": f"<h1>Log in</h1>{FORM}", "/users/sign_in": FORM, "/about": "About"})
    site["/app"] = f'<nav><a href="/about">About</a></nav><div id="app"></div>{SCRIPT}'
    result = project.run([site.url()], "recursive", expect={})
    assert result.paths == ["/", "/login", "/users/sign_in?next=/", "/about"]


def test_walls_that_end_at_one_page_each_fail_in_a_crawl_for_rows(project, site):
    site.serve({"/": links("/a", "/b"), "/a": redirect("/login"), "/b": redirect("/login"), "/login": FORM})
    result = project.run([site.url()], "recursive", output={"format": "table"})
    assert list(map(result.reason, site.urls("/a", "/b"))) == ["login_wall"] * 2


def test_a_shell_that_holds_every_field_is_read(project, site):
    site["/"] = f'<meta name="price" content="4"><div id="root"></div>{SCRIPT}'
    result = project.run([site.url()], output={"format": "fields", "fields": {"price": "meta[name=price]"}})
    assert result.column("price") == [4]


def test_an_empty_page_still_ends_paging_and_a_challenge_never_does(project, site):
    for chain, last in (("a", OBSTACLES["empty_shell"][0]), ("b", OBSTACLES["bot_challenge"][0])):
        site.serve({f"/{chain}/1": PROSE, f"/{chain}/2": last})
    result = project.run(site.urls("/a/{page}", "/b/{page}"), source={"paging": {"method": "step"}})
    assert result.paths == ["/a/1"]


def test_accepted_obstacles_are_read_as_pages(project, site):
    urls = site.serve({f"/{reason}": pages[0] for reason, pages in OBSTACLES.items()})
    assert project.run(urls, browser={"accept": "empty_shell, login_wall"}).paths == [
        "/empty_shell",
        "/login_wall",
    ]
