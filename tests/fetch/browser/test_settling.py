"""A page that shows some text at once is still read only when the rest has come."""

import pytest

from tests.support.browser import ALWAYS, TEXT, app, texts
from tests.support.site import Reply

pytestmark = pytest.mark.usefixtures("chromium")

SLEEP = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), done = () => show('Late');"
WAYS_TO_BE_LATE = {
    "growing": "for (let n = 0; n < 14; n++) { document.body.append('.'); await sleep(200) } done()",
    "blank": "show('Loading…'); await sleep(2700); root.innerHTML = ''; done()",
    "timers": "await sleep(400); await sleep(400); done()",
    "interval": "let n = 0; const id = setInterval(() => ++n < 2 ? show('<br>') : done(clearInterval(id)), 450)",
    "countdown": "let n = 4; const id = setInterval(() => --n || done(clearInterval(id)), 300)",
    "retrying": "let n = 4; (function retry() { --n ? setTimeout(retry, 400) : done() })()",
    "polling": "for (let n = 0; n < 6; n++) await fetch('/slow'); done()",
    "frames": """const end = Date.now() + 1000;
        (function draw() { Date.now() < end ? requestAnimationFrame(draw) : done() })()""",
    "task": "scheduler.postTask(done, {delay: 1000})",
    "text-timer": "window.done = done; setTimeout('done()', 400)",
    "requests": "await (await fetch('/slow')).text(); await sleep(50); await fetch('/slow?again'); done()",
    "xhr": "const r = new XMLHttpRequest(); r.open('GET', '/slow'); r.onload = done; r.send()",
    "drawing": "for (let n = 0; n < 10; n++) await new Promise(requestAnimationFrame); done()",
    "idle": "requestIdleCallback(() => requestIdleCallback(done))",
    "messages": """const {port1, port2} = new MessageChannel(), end = Date.now() + 600;
        (port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : done())()""",
    "observer": "new IntersectionObserver(() => sleep(100).then(done)).observe(root)",
    "animation": "root.animate({opacity: [0, 1]}, 600).onfinish = done",
    "fading": """let left = 40;
        const id = setInterval(() => (root.style.opacity = --left / 40) || done(clearInterval(id)), 15)""",
    "image": "Object.assign(new Image(), {onerror: () => sleep(100).then(done), src: '/picture.png'})",
    "database": "indexedDB.open('a').onsuccess = () => indexedDB.open('b').onsuccess = done",
    "worker": "new Worker('/worker.js').onmessage = done",
    "script": "await sleep(50); document.head.append(Object.assign(document.createElement('script'), {src: '/late.js'}))",
    "import": "await sleep(50); import('/late.js')",
}


def test_whatever_a_script_waits_for_is_waited_for(project, site):
    site["/slow"] = site["/slow?again"] = Reply("data", delay=0.2)
    site["/worker.js"] = Reply("setTimeout(() => postMessage(0), 600)", content_type="text/javascript")
    site["/late.js"] = Reply("root.append('Late')", content_type="text/javascript")
    urls = site.serve(
        {f"/{way}": app(SLEEP + code, f"<p>{way}</p>") for way, code in WAYS_TO_BE_LATE.items()}
    )
    urls += site.serve({"/clock": app("setInterval(() => root.textContent = Date.now(), 100)")})
    found = texts(project.run(urls, output=TEXT, browser=ALWAYS | {"concurrency": 6}))
    assert found.pop("/clock").isdecimal()
    expected = {f"/{way}": ["Late", way] for way in WAYS_TO_BE_LATE}
    expected["/growing"].append("." * 14)
    assert {path: text.split() for path, text in found.items()} == expected


def test_a_page_that_never_stops_growing_fails(project, site):
    site["/"] = app("setInterval(() => show('more '), 50)")
    result = project.run([site.url()], output=TEXT, browser=ALWAYS | {"timeout_s": 1})
    assert result.reason(site.url()) == "render_timeout"


def test_selectors_reach_into_shadow_roots(project, site):
    site["/"] = app(
        """const shadow = root.attachShadow({mode: 'open'});
        shadow.innerHTML = '<button hidden>Spare</button><button>More</button><button disabled>Last</button>';
        shadow.children[1].onclick = ({target}) => { target.hidden = true; shadow.append('Clicked') }"""
    )
    browser = ALWAYS | {"wait_for": "#root > button", "click": "#root button"}
    assert "Clicked" in texts(project.run([site.url()], output=TEXT, browser=browser))["/"]


SLOW_PAGES = {
    "/spinner": ("<h1>Teas</h1><div class=spinner style='width:9px;height:9px'></div>", "await sleep(3000)"),
    "/dots": ("<h1>Čaje</h1><p>Načítání…</p>", "for (let n = 0; n < 11; n++) await sleep(1000)"),
    "/gap": ("<p>" + "Fine teas. " * 40, "await sleep(3000)"),
    "/signal": ("<p>Teas", "await new Promise((resolve) => AbortSignal.timeout(1000).onabort = resolve)"),
    "/limit": ("<p>Teas", "await fetch('/slow?1', {signal: AbortSignal.timeout(1000)})"),
    "/abort": (
        "<p>Teas",
        "const c = new AbortController(); setTimeout(() => c.abort(), 1000); await fetch('/slow?2', c)",
    ),
    "/race": ("<p>Teas", "(await Promise.race([fetch('/slow?3'), sleep(1000)])).text()"),
    "/xhr": (
        "<p>Teas",
        """await new Promise((onload) => { const r = Object.assign(new XMLHttpRequest(), {onload});
        r.open('GET', '/slow?4'); r.timeout = 1000; r.send() })""",
    ),
}


def test_slow_timers_and_slow_answers_are_waited_for(project, site):
    site.serve({f"/slow?{number}": Reply("data", delay=2) for number in range(1, 5)})
    urls = site.serve(
        {
            path: app(f"{SLEEP}{code}; document.body.innerHTML = 'Late {path}'", body)
            for path, (body, code) in SLOW_PAGES.items()
        }
    )
    found = texts(project.run(urls, output=TEXT, browser=ALWAYS | {"concurrency": 6}))
    assert [path for path, text in found.items() if "Late" in text] == list(SLOW_PAGES)


def test_a_page_that_shows_only_a_loading_state_fails_and_a_full_one_is_not_held(project, site):
    pages = {
        "/later": app("setTimeout(() => show('Late'), 60000)", "<div>Shop</div><p>Betöltés…"),
        "/never": app("show('Wird geladen…')", "<div>Shop</div><div>© 2026</div>"),
        "/spinner": app("show('<h1>Teas</h1><i class=spinner></i>')"),
        "/soon": app("show('<h1>Blog</h1><p>Coming soon…')"),
        "/full": app(
            """show('Tea <a href=/>More…</a>'); setTimeout(() => show('Subscribe'), 8000);
            const signal = AbortSignal.timeout(2000); signal.onabort = () => show('Over'); fetch('/soon', {signal})"""
        ),
    }
    result = project.run(urls := site.serve(pages), output=TEXT, browser=ALWAYS)
    assert list(map(result.reason, urls)) == ["render_timeout", "empty_shell", "empty_shell", None, None]
    assert texts(result)["/full"] == "Tea More…"
