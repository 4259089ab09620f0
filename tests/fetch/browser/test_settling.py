"""A page that shows some text at once is still read only when the rest has come."""

import pytest

from tests.support.browser import ALWAYS, TEXT, app, texts
from tests.support.site import Reply

pytestmark = pytest.mark.usefixtures("chromium")

SLEEP = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), done = () => show('Late');"
WAYS_TO_BE_LATE = {
    "timers": "await sleep(400); await sleep(400); done()",
    "interval": "let n = 0; const id = setInterval(() => ++n < 2 ? show('<br>') : done(clearInterval(id)), 450)",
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
    urls = site.serve({f"/{way}": app(SLEEP + code, f"<p>{way}") for way, code in WAYS_TO_BE_LATE.items()})
    found = texts(project.run(urls, output=TEXT, browser=ALWAYS))
    assert {path[1:]: text.split() for path, text in found.items()} == {
        way: ["Late", way] for way in WAYS_TO_BE_LATE
    }


def test_a_page_is_waited_for_while_it_grows_or_is_blank_and_fails_if_it_never_stops(project, site):
    pages = {
        "/grows": "for (let n = 0; n < 14; n++) { show('.'); await sleep(200) } done()",
        "/blank": "await sleep(2800); done()",
        "/clock": "setInterval(() => root.textContent = Date.now(), 100)",
        "/endless": "setInterval(() => show('more '), 100)",
    }
    urls = site.serve({path: app(SLEEP + code) for path, code in pages.items()})
    result = project.run(urls, output=TEXT, browser=ALWAYS | {"timeout_s": 4})
    found = texts(result)
    assert (found["/grows"], found["/blank"]) == ("." * 14 + "Late", "Late")
    assert list(map(result.reason, urls)) == [None, None, None, "render_timeout"]


def test_selectors_reach_into_shadow_roots(project, site):
    site["/"] = app(
        """const shadow = root.attachShadow({mode: 'open'});
        shadow.innerHTML = '<button hidden>Spare</button><button>More</button><button disabled>Last</button>';
        shadow.children[1].onclick = ({target}) => { target.hidden = true; shadow.append('Clicked') }"""
    )
    browser = ALWAYS | {"wait_for": "#root > button", "click": "#root button"}
    assert "Clicked" in texts(project.run([site.url()], output=TEXT, browser=browser))["/"]
