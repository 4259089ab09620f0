import socket
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from tests.support.browser import ALWAYS, AUTO, TEXT, app, texts
from tests.support.programs import require
from tests.support.site import Reply, in_turn, json_reply, links, redirect
from webscraper_node import ConfigError, RunError

pytestmark = pytest.mark.usefixtures("chromium")


def showing(url, options="{}"):
    return app(f"show(await (await fetch('{url}', {options})).text())")


def javascript(code):
    return Reply(code, content_type="text/javascript")


def test_auto_renders_shells_only_and_a_crawl_follows_their_links(project, site):
    shell = '<div id="root"></div><img src="/spinner.gif"><script type="module" src="/latest.js"></script>'
    site.serve(
        {
            "/": shell,
            "/latest.js": redirect("/v2/app.js"),
            "/v2/app.js": javascript("import './page.js'"),
            "/v2/page.js": javascript(
                "root.innerHTML = await (await fetch('/api' + location.pathname)).text()"
            ),
            "/api/": links("/second", "/static", "/shadow", "/moved", text="Thé vert"),
            "/second": shell,
            "/api/second": "Second",
            "/static": "<p>As sent</p><script>document.body.append('changed')</script>",
            "/shadow": app("root.attachShadow({mode: 'open'}).innerHTML = '<p>In the shadow</p>'"),
            "/moved": app("location = '/hop'"),
            "/hop": redirect("/new/home"),
            "/new/home": app("show(location.pathname)"),
        }
    )
    result = project.run([site.url()], "recursive", output=TEXT, browser=AUTO)
    found = texts(result)
    assert found.pop("/").startswith("Thé vert")
    assert found == {
        "/second": "Second",
        "/static": "As sent",
        "/shadow": "In the shadow",
        "/moved": "/new/home",
    }
    assert result.records[-1]["final_url"] == site.url("/new/home")
    assert [site.paths.count(path) for path in ("/", "/v2/app.js", "/new/home")] == [1, 1, 1]
    assert not {"/spinner.gif", "/favicon.ico"} & set(site.paths)


def test_always_waits_for_the_selector_and_renders_neither_files_nor_challenges(project, site):
    urls = site.serve(
        {
            "/late": app("setTimeout(() => show('<p class=price>4.50</p>'), 900)", "<p>Sencha</p>"),
            "/never": "<p>Sold out</p>",
            "/busy": "<script>while (true) {}</script>",
            "/plain": Reply("Just text", content_type="text/plain"),
            "/csv": "a,b\n1,2",
            "/check": "<h1>Checking your browser</h1><script>fetch('/solved')</script>",
        }
    )
    result = project.run(urls, output=TEXT, browser=ALWAYS | {"wait_for": ".price", "timeout_s": 4})
    assert texts(result)["/late"].split() == ["4.50", "Sencha"]
    assert list(map(result.reason, urls)) == [
        None,
        "render_timeout",
        "render_timeout",
        None,
        None,
        "bot_challenge",
    ]
    assert "browser.wait_for, .price" in result.line(urls[1])["detail"]
    assert "/solved" not in site.paths


def feed(api, trigger):
    more = f"""let page = 0;
    const more = async () => {{
        const rows = await (await fetch(`{api}?${{page++}}`)).json();
        rows.forEach((row) => show(`<p style="height: 900px">${{row}}</p>`));
        if (!rows.length) button.hidden = true;
    }};
    await more(); {trigger}"""
    return app(more, "<button id=button>More</button>")


def batches(count, then=None):
    def answer(request):
        page = int(request.path.partition("?")[2])
        return json_reply([f"row {page}"]) if page < count else then or json_reply([])

    return answer


@pytest.mark.parametrize(
    ("action", "trigger"),
    [
        ({"scroll": True}, "new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(button)"),
        ({"click": "#button"}, "button.onclick = more"),
    ],
    ids=["scroll", "click"],
)
def test_more_is_loaded_to_the_end_and_a_part_is_never_taken_for_the_whole(project, site, action, trigger):
    urls = site.serve({f"/{name}": feed(f"/api/{name}", trigger) for name in ("three", "endless", "broken")})
    site.serve(
        {"/api/three": batches(3), "/api/endless": batches(99), "/api/broken": batches(2, Reply(status=500))}
    )
    output = {"format": "fields", "rows": "p", "fields": {"text": "p"}}
    result = project.run(urls, output=output, browser=AUTO | action | {"max_steps": 2})
    assert result.column("text") == ["row 0", "row 1", "row 2"]
    assert list(map(result.reason, urls)) == [None, "max_steps", "http_500"]


def test_max_steps_ok_keeps_what_was_loaded_and_a_click_may_not_turn_the_page(project, site):
    urls = site.serve(
        {"/": feed("/api", "button.onclick = more"), "/link": "<p>One</p><a id=button href=/two>Next</a>"}
    )
    site["/api"] = batches(99)
    turn = (
        "let n = 0; (button.onclick = () => root.innerHTML = [...'123456'].map(() => `<p>${n++}`).join(''))()"
    )
    urls += site.serve({"/turn": app(turn, "<button id=button>Next</button>")})
    browser = ALWAYS | {"click": "//*[@id='button']", "max_steps": 1, "max_steps_ok": True}
    result = project.run(urls, output=TEXT, browser=browser)
    assert texts(result)["/"].count("row") == 2
    assert "left the page" in result.line(urls[1])["detail"]
    assert "replaces what it shows" in result.line(urls[2])["detail"]


def test_a_pages_requests_obey_robots_addresses_credentials_and_pace_at_every_hop(project, site, new_site):
    other, unnamed = new_site(), new_site()
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    other["/data"] = Reply("from the other site", headers={"Access-Control-Allow-Origin": "*"})
    site.serve({"/to-other": redirect(other.url("/data")), "/to-unnamed": redirect(unnamed.url())})
    site.serve({"/to-private": redirect("/private"), "/private": "private"})
    other["/"] = app(
        f"await fetch('{site.url('/buy')}', {{method: 'POST'}}).catch(() => {{}});"
        f"show(await fetch('{site.url('/mine')}').then((r) => r.text(), () => 'unreadable'))"
    )
    site["/mine"] = "mine"
    urls = site.serve({f"/page{path}": showing(path) for path in ("/to-other", "/to-unnamed", "/to-private")})
    urls += [*site.serve({"/leave": app("location = '/private'")}), other.url()]
    http = {"headers": {"X-Key": "k"}, "trusted_hosts": [site.origin], "min_interval_ms": 100}
    result = project.run(urls, output=TEXT, browser=AUTO, http=http)
    assert texts(result) == {"/page/to-other": "from the other site", "/": "unreadable"}
    assert list(map(result.reason, urls[1:4])) == ["empty_shell", "empty_shell", "robots"]
    assert "not a public address" in result.line(urls[1])["detail"]
    assert "robots.txt disallows" in result.line(urls[2])["detail"]
    assert not unnamed.requests and not {"/private", "/buy"} & set(site.paths)
    assert {request.path for request in site.requests if not request.headers["X-Key"]} == {"/mine"}
    assert not any(request.headers["X-Key"] for request in other.requests)
    gaps = sorted(later.at - earlier.at for earlier, later in pairwise(site.requests))
    assert gaps[len(gaps) // 2] > 0.08


def test_the_browser_makes_no_connection_of_its_own(project, site):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        host, udp_host = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        site["/worker.js"] = javascript(
            f"new WebSocket('ws://{host}'); fetch('http://{host}/worker').finally(() => postMessage(0))"
        )
        site["/"] = app(
            f"""new WebSocket('ws://{host}'); new EventSource('http://{host}'); navigator.sendBeacon('http://{host}');
            new Worker('/worker.js'); new SharedWorker('/worker.js'); window.open('http://{host}');
            navigator.serviceWorker.register('/service.js');
            const peer = new RTCPeerConnection({{iceServers: [
                {{urls: 'stun:{udp_host}'}}, {{urls: 'turn:{host}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel(''); await peer.setLocalDescription();
            setTimeout(() => show('Tried'), 1000)""",
            f'<link rel=preconnect href="http://{host}"><link rel=prefetch href="http://{host}">'
            f'<iframe src="http://{host}"></iframe>',
        )
        assert texts(project.run([site.url()], output=TEXT, browser=ALWAYS)) == {"/": "Tried"}
        assert "/service.js" not in site.paths
        for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


def test_scripts_send_their_own_cookies_headers_and_bodies_and_a_failed_one_fails_the_page(
    project, site, new_site
):
    api = new_site()
    allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "x-app"}
    api["/"] = lambda request: Reply(request.headers["X-App"] or "", headers=allowed)
    site["/search"] = showing(api.url(), "{headers: {'X-App': 'tea'}}")
    site.serve({"/part": showing("/down") + "<p>Prices:</p>", "/down": Reply(status=500)})
    site["/first"] = Reply(status=302, headers={"Location": "/", "Set-Cookie": "session=s; HttpOnly"})
    options = "{method: 'POST', body: 'é', headers: {'X-Seen': document.cookie}}"
    site["/"] = Reply("<script>document.cookie = 'own=o'</script>" + showing("/api", options))
    site["/start"] = Reply(status=302, headers={"Location": "/first", "Set-Cookie": "csrf=c"})
    site["/api"] = lambda request: request.body
    urls = site.urls("/start", "/search", "/part")
    result = project.run(urls, output=TEXT, browser=AUTO, http={"allow_private_hosts": True})
    assert (texts(result), result.reason(urls[2])) == ({"/start": "é", "/search": "tea"}, "http_500")
    (sent,) = (request.headers for request in site.requests if request.path == "/api")
    assert set(sent["X-Seen"].split("; ")) == {"csrf=c", "own=o"}
    assert set(sent["Cookie"].split("; ")) == {"csrf=c", "own=o", "session=s"}


def browsers():
    return {child for child in psutil.Process().children() if "--remote-debugging-pipe" in child.cmdline()}


@pytest.mark.parametrize("victim", ["browser", "renderer"])
def test_what_crashes_is_replaced_and_nothing_outlives_the_run(project, site, victim):
    before, killed, folders = browsers(), [], []

    def crash(request):
        (browser,) = browsers() - before
        profile = Path(next(word for word in browser.cmdline() if "user-data-dir" in word).partition("=")[2])
        folders.extend([profile, (profile / "SingletonSocket").readlink().parent])
        renderers = [each for each in browser.children(True) if "--type=renderer" in " ".join(each.cmdline())]
        killed.extend([browser] if victim == "browser" else renderers)
        for process in killed:
            process.kill()
        return "Too late"

    urls = site.serve({"/a": showing("/crash"), "/b": showing("/fine")})
    site.serve({"/crash": in_turn(crash, "Again"), "/fine": Reply("Fine", delay=0.2)})
    assert texts(project.run(urls, output=TEXT, browser=AUTO)) == {"/a": "Again", "/b": "Fine"}
    assert killed
    assert browsers() == before
    assert not any(map(Path.exists, folders))


def test_an_incremental_run_sees_new_data_behind_an_unchanged_shell(project, site):
    shell = Reply(showing("/api"), headers={"ETag": '"1"'})
    site["/"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else shell
    site["/api"] = in_turn("Old", "New")
    project.run([site.url()], output=TEXT, browser=AUTO, incremental=True)
    result = project.run([site.url()], output=TEXT, browser=AUTO, incremental=True)
    assert (texts(result), result.column("_change")) == ({"/": "New"}, ["changed"])


def test_a_preview_renders_a_table_on_a_page_that_polls(project, site):
    site["/"] = app(
        "rows.innerHTML = '<tr><td>Sencha<td>4'; setInterval(() => fetch('/poll?_=' + Date.now()), 100)",
        "<h1>Prices</h1><p>Updated daily.</p><table><thead><tr><th>tea<th>price<tbody id=rows></table>",
    )
    (record,) = project.preview([site.url()], output={"format": "table"}, browser=AUTO).records
    assert (record["tea"], record["price"]) == ("Sencha", 4)


def test_only_the_settings_that_change_a_page_shape_the_data(project, site):
    def fingerprint(**browser):
        return project.node([site.url()], browser=browser).fingerprint()

    assert fingerprint() == fingerprint(concurrency=1, executable="chrome")
    assert len({fingerprint(), fingerprint(render="auto"), fingerprint(render="auto", scroll=True)}) == 3


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"browser": {"scroll": True}}, "browser.scroll: needs a browser"),
        ({"browser": AUTO | {"click": "a[["}}, "browser.click: .* is not a tag name or a CSS selector"),
        ({"browser": AUTO | {"executable": "nowhere"}}, "browser.executable: .*nowhere is not a program"),
        ({"browser": AUTO, "output": {"format": "json"}}, "browser.render: json is read as sent"),
    ],
)
def test_a_mistake_is_named_before_any_request(project, site, sections, message):
    with pytest.raises(ConfigError, match=message):
        project.run([site.url()], **sections)
    assert not site.requests


def test_a_missing_chromium_is_named_with_the_way_out(project, site, monkeypatch):
    monkeypatch.setenv("PATH", str(project.folder))
    with pytest.raises(ConfigError, match=r"install it .* or set browser\.executable"):
        project.run([site.url()], browser=AUTO)


def test_a_program_that_is_no_browser_stops_the_run(project, site):
    site["/"] = app("")
    with pytest.raises(RunError, match=r"browser\.executable: .* did not start"):
        project.run([site.url()], browser=AUTO | {"executable": require("false", package="coreutils")})
