"""Routes, frames, and lists that recycle their rows."""

import pytest

from tests.support.browser import ALWAYS, AUTO, TEXT, app, texts
from tests.support.site import Reply, json_reply, redirect

pytestmark = pytest.mark.usefixtures("chromium")

ROUTER = app(
    """const view = () => location.hash.replace(/^#!?\\/?|\\?.*/g, '') || 'home';
    (onhashchange = () => root.innerHTML = `<p>${view()}</p>` + ['#/', '#/brew', '#!steep', '#/brew?id=2', '#top', '#!']
        .map((to) => `<a href="${to}"></a>`).join(''))()"""
)


def test_a_listed_route_gives_its_view_also_through_a_redirect(project, site):
    site.serve({"/": ROUTER, "/old": redirect("/"), "/steep": redirect("/#/steep")})
    urls = site.urls("/#/brew", "/old#!pour", "/steep")
    result = project.run(urls, output=TEXT, browser=AUTO)
    assert texts(result) == {"/#/brew": "brew", "/old#!pour": "pour", "/steep": "steep"}
    assert result.column("final_url") == site.urls("/#/brew", "/#!pour", "/#/steep")


def test_a_crawl_gives_each_view_once(project, site):
    site["/"] = ROUTER
    result = project.run([site.url("/#/brew")], "recursive", output=TEXT, browser=AUTO)
    assert texts(result) == {"/#/brew": "brew", "/": "home", "/#!steep": "steep"}


def test_the_sites_own_frames_are_read_in_their_place(project, site, new_site):
    stranger = new_site()
    frames = ["/moved", stranger.url(), "/gone", "/excluded", "/barred", "/hidden hidden"]
    site.serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /barred", content_type="text/plain"),
            "/": "<p>Before</p>"
            + "".join(f"<iframe src={frame}></iframe>" for frame in frames)
            + "<p>After</p>",
            "/moved": redirect("/in/frame"),
            "/in/frame": app(
                "show(await (await fetch('text')).text())", "<iframe srcdoc='<p>Nested'></iframe>"
            ),
            "/in/text": Reply("<p>$& <a href=more>Inside</a></p>", delay=0.2),
            "/hidden": "Hidden",
            "/set": "<frameset cols=50%,50%><frame src=/left><frame src=/right></frameset>",
            "/lazy": "<p style='height: 20000px'>Top</p><iframe loading=lazy src=/left></iframe>",
            "/left": "Left",
            "/right": "Right",
            "/part": "<p>Half</p><iframe src=/down></iframe>",
            "/down": Reply(status=503),
        }
    )
    urls = site.urls("/", "/set", "/lazy", "/part")
    source, http = {"exclude_urls": ["*/excluded"]}, {"allow_private_hosts": True}
    result = project.run(urls, source=source, http=http, browser=ALWAYS)
    assert [content.split() for content in result.column("content")] == [
        ["Before", "$&", f"[Inside]({site.url('/in/more')})", "Nested", "After"],
        ["Left", "Right"],
        ["Top", "Left"],
    ]
    assert result.reason(urls[3]) == "http_503"
    assert not stranger.requests
    assert not {"/excluded", "/barred"} & set(site.paths)


def test_a_rendered_pages_queries_keep_its_encoding(project, site):
    page = app("show('<a href=/?q=чай>Tea</a>')").encode("cp1251")
    urls = site.serve({"/": Reply(page, content_type="text/html; charset=windows-1251")})
    assert "?q=%F7%E0%E9" in project.run(urls, browser=AUTO).column("content")[0]


PANE = "<div id=pane style='height: 300px; overflow: auto'><div id=list style='position: relative; height: 3600px'></div></div>"
ROWS = """const name = (n) => n % 40 < 25 ? `tea ${n}` : 'sold out';
    const row = (n, text = name(n)) =>
        `<p class=row style="position: absolute; margin: 0; height: 30px; top: ${n * 30}px">${text}</p>`;
    const from = (top, count) => [...Array(120).keys()].slice(Math.floor(top / 30)).slice(0, count);"""
LISTS = {
    "/rebuilt": app(
        ROWS
        + "(pane.onscroll = () => list.innerHTML = from(pane.scrollTop, 11).map((n) => row(n)).join(''))()",
        PANE,
    ),
    "/reused": app(
        ROWS
        + """list.innerHTML = from(0, 14).map((n) => row(n)).join('');
        let timer;
        pane.onscroll = () => { clearTimeout(timer); timer = setTimeout(() => from(pane.scrollTop, 14).forEach((n) => {
            list.children[n % 14].textContent = name(n);
            list.children[n % 14].style.top = `${n * 30}px`;
        }), 60) }""",
        PANE,
    ),
    "/window": app(
        ROWS
        + """(onscroll = () => root.innerHTML = `<table><tr style="height: ${Math.floor(scrollY / 30) * 30}px">`
            + from(scrollY, 30).map((n) => `<tr style="height: 30px"><td class=row>${name(n)}`).join('') + '</table>')()""",
        "<style>#root {height: 3700px; overflow-anchor: none} table {border-spacing: 0}</style>",
    ),
    "/fetched": app(
        ROWS
        + """const known = {}, draw = () => list.innerHTML = from(pane.scrollTop, 12)
            .map((n) => row(n, known[n / 60 | 0] === true ? name(n) : 'Loading…')).join('');
        (pane.onscroll = () => {
            for (const page of from(pane.scrollTop, 12).map((n) => n / 60 | 0)) {
                known[page] ??= fetch(`/api?${page}`).then(() => { known[page] = true; draw() });
            }
            draw();
        })()""",
        PANE,
    ),
    "/blocks": app(
        ROWS
        + """(pane.onscroll = () => list.innerHTML = from(Math.floor(pane.scrollTop / 1500) * 1500, 70)
            .map((n) => row(n)).join(''))()""",
        PANE,
    ),
    "/pruned": app(
        ROWS
        + """let next = 0;
        const more = () => {
            from(next * 30, 40).forEach((n) => show(`<p class=row style="height: 30px">${name(n)}</p>`));
            next += 40;
            while (root.children.length > 60) root.firstChild.remove();
        };
        more();
        onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 5 && more()"""
    ),
}
SCROLLED = {"output": {"format": "fields", "rows": ".row", "fields": {"text": ".row"}}}


TICKER = app(
    """let tick = 100;
    setInterval(() => { tick++; root.innerHTML = [...'abc'].map((name) =>
        `<p class=row style="height: 400px">${name} ${tick}`).join('') }, 200)"""
)
SKIPPING = app(
    ROWS
    + """(pane.onscroll = () => (!pane.scrollTop || pane.scrollTop > 3000)
        && (list.innerHTML = from(pane.scrollTop, 11).map((n) => row(n)).join('')))()""",
    PANE,
)


def test_a_list_that_recycles_its_rows_gives_every_row_once_and_in_order_or_fails(project, site):
    site["/api"] = json_reply([], delay=0.2)
    ticker, skipping, *lists = urls = site.serve({"/ticker": TICKER, "/skipping": SKIPPING} | LISTS)
    result = project.run(urls, browser=ALWAYS | {"scroll": True, "concurrency": 8}, **SCROLLED)
    expected = [f"tea {n}" if n % 40 < 25 else "sold out" for n in range(120)]
    found = {url: [row["text"] for row in result.records if row["_url"] == url] for url in urls}
    assert {url: found[url] for url in lists} == dict.fromkeys(lists, expected)
    assert [text[0] for text in found[ticker]] == ["a", "b", "c"]  # it is not such a list
    assert "did not show some of its rows" in result.line(skipping)["detail"]
