import sys
import threading
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl
from uuid import uuid4

import pytest

from tests.support.programs import ROOT, free_port, running
from tests.support.site import Reply, links, redirect
from webscraper_node import RunError, load_node, run

PASSWORD = "pä55 &word"
FORMS = """<title>Sign in</title><form action="/search"><input name="q"></form>
<form method="post" action="/join"><input name="name"><input name="email"><input type="password" name="new"></form>
<form method="post" action="{action}"><input type="hidden" name="csrf" value="{token}">
<input name="shop" value="main"><input type="email" name="who"><input type="password" name="secret">
<button name="do" value="in">Sign in</button></form>"""


class Members:
    """A site whose pages need a session, which lasts for some requests."""

    def __init__(self, site, uses=1000, wall="redirect", action="/session"):
        self.site, self.uses, self.wall, self.action = site, uses, wall, action
        self.left, self.posts, self.lock = {}, [], threading.Lock()
        self.pages = {
            "/": links("/a", "/logout", "/index.php?action=logout", "/b") + "<a href=/bye>Log out</a>"
        }
        site.serve({"/login": self.form, "/session": self.submit})
        site["/robots.txt"] = "User-agent: *\nDisallow: /login\nDisallow: /session"
        site.fallback = self.guard
        self.auth = {
            "method": "form",
            "login_url": site.url("/login"),
            "username": "me",
            "password": "${PASS}",
        }

    def form(self, request):
        token = uuid4().hex
        return Reply(FORMS.format(action=self.action, token=token), headers={"Set-Cookie": f"id={token}"})

    def submit(self, request):
        self.posts.append(sent := dict(parse_qsl(request.body.decode())))
        expected = {"csrf": self.cookie(request), "who": "me", "secret": PASSWORD, "do": "in"}
        if not expected.items() <= sent.items() or request.headers["Referer"] != self.site.url("/login"):
            return self.form(request)
        self.left[session := uuid4().hex] = self.uses
        return Reply(status=303, headers={"Location": "/", "Set-Cookie": f"id={session}; HttpOnly"})

    def guard(self, request):
        with self.lock:
            left = self.left[self.cookie(request)] = self.left.get(self.cookie(request), 0) - 1
        if left >= 0 and request.path != "/admin":
            return self.pages.get(request.path, f"Page {request.path}")
        return {"redirect": redirect("/login?next=x"), "form": self.form, "401": Reply(status=401)}[self.wall]

    def cookie(self, request):
        return getattr(SimpleCookie(request.headers["Cookie"]).get("id"), "value", None)


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("PASS", PASSWORD)


def test_a_crawl_logs_in_once_and_never_out(project, site):
    members = Members(site)
    auth = members.auth | {"fields": {"shop": "harbour"}}
    result = project.run([site.url()], "recursive", http={"auth": auth})
    assert result.paths == ["/", "/a", "/b"]
    assert [post["shop"] for post in members.posts] == ["harbour"]
    exits = ("/logout", "/index.php?action=logout", "/bye")
    assert set(map(result.reason, site.urls(*exits))) == {"logout"} and not set(exits) & set(site.paths)
    assert PASSWORD not in f"{result.records} {result.ledger} {result.report.node}"


@pytest.mark.parametrize("wall", ["redirect", "form", "401"])
def test_an_expired_login_is_renewed_once_for_all_who_meet_the_wall(project, site, wall):
    members = Members(site, uses=12, wall=wall)
    paths = [f"/{number}" for number in range(40)]
    result = project.run(site.urls(*paths), output={"format": "text"}, http={"auth": members.auth})
    assert [text.strip() for text in result.column("content")] == [f"Page {path}" for path in paths]
    assert len(members.posts) == 4


def test_a_page_that_the_account_may_not_see_fails_alone(project, site):
    members = Members(site)
    result = project.run(site.urls("/a", "/admin", "/b"), http={"auth": members.auth})
    assert (result.paths, result.reason(site.url("/admin"))) == (["/a", "/b"], "login_wall")
    assert len(members.posts) <= 4


@pytest.mark.parametrize(
    ("change", "message", "posts"),
    [
        ({"password": "mistaken"}, "refused it; check username and password", 1),
        ({"login_url": "/robots.txt"}, "no form that posts a password; check login_url", 0),
        ({"username_field": "user"}, "username_field to one of the form's fields: csrf, shop, who", 0),
    ],
)
def test_a_login_that_cannot_work_stops_the_run_after_one_try(project, site, change, message, posts):
    members = Members(site)
    change = {name: site.url(value) if name == "login_url" else value for name, value in change.items()}
    with pytest.raises(RunError, match=message) as error:
        project.run(site.urls("/a", "/b", "/c"), http={"auth": members.auth | change})
    assert len(members.posts) == posts and "mistaken" not in str(error.value)


def test_a_refusal_in_words_alone_is_not_tried_again(project, site):
    members = Members(site)
    site["/session"] = "<p>Wrong name or password.</p>"
    with pytest.raises(RunError, match="refused it; check username and password"):
        project.run(site.urls("/a", "/b"), http={"auth": members.auth})
    assert site.paths == ["/login", "/session"]


def test_a_page_that_moved_to_an_address_about_logins_is_a_page(project, site):
    members = Members(site)
    members.pages["/old"] = redirect("/guides/sso/setup")
    assert project.run(site.urls("/old"), http={"auth": members.auth}).paths == ["/old"]


def test_the_password_is_not_posted_to_another_site(project, site, new_site):
    other = new_site()
    members = Members(site, action=other.url("/session"))
    with pytest.raises(RunError, match=r"sends the password to .*http\.trusted_hosts"):
        project.run([site.url()], http={"auth": members.auth, "allow_private_hosts": True})
    assert not other.requests


def test_a_rendered_pages_requests_are_logged_in_and_renew_the_login(project, site, chromium):
    members = Members(site, uses=3, wall="401")
    script = "fetch('/api' + location.pathname).then((r) => r.text()).then((text) => root.append(text))"
    urls = site.serve(dict.fromkeys(("/a", "/b", "/c"), f"<div id=root></div><script>{script}</script>"))
    result = project.run(
        urls, output={"format": "text"}, http={"auth": members.auth}, browser={"render": "auto"}
    )
    assert [text.strip() for text in result.column("content")] == [
        "Page /api/a",
        "Page /api/b",
        "Page /api/c",
    ]
    assert len(members.posts) == 2


def test_the_example_reads_the_members_pages(tmp_path, monkeypatch):
    folder, port = ROOT / "examples" / "login", free_port()
    path = tmp_path / "login" / "members.yaml"
    path.parent.mkdir()
    path.write_text((folder / "members.yaml").read_text().replace("8766", str(port)))
    monkeypatch.setenv("TEA_PASSWORD", "second-flush")
    with running([sys.executable, folder / "server.py", port], port):
        report = run(load_node(path))
    assert report.dataset.to_arrow()["title"].to_pylist() == ["Your account", "Orders", "Refills"]


def test_the_button_may_say_where_and_how_the_form_is_sent(project, site, monkeypatch):
    monkeypatch.setenv("PASS", PASSWORD)
    forms = FORMS.replace('<form method="post" action="{action}">', '<form action="/elsewhere">')
    monkeypatch.setitem(
        globals(), "FORMS", forms.replace("<button", "<button formaction=/session formmethod=post")
    )
    assert project.run([site.url("/a")], http={"auth": Members(site).auth}).column("content") == ["Page /a"]
