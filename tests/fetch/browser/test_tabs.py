"""A tab shows one page after another, and no page can tell."""

import json
from unittest.mock import patch

import pytest

from tests.support.browser import ALWAYS, TEXT, app, texts
from tests.support.site import Reply
from webscraper_node.fetch.browser.page import Page

pytestmark = pytest.mark.usefixtures("chromium")

ONE_TAB = {"output": TEXT, "browser": ALWAYS | {"concurrency": 1}}
LOOK = """const seen = [document.cookie, name, document.referrer, history.state, window.mark,
    ...Object.keys(localStorage), ...Object.keys(sessionStorage), ...navigation.entries().slice(1, -1).map((e) => e.url)];"""
STORE = """const store = () => {
        localStorage.local = sessionStorage.session = window.name = window.mark = 'mark';
        document.cookie = 'own=1; path=/';
    };
    store();
    history.pushState('state', '');
    for (const type of ['beforeunload', 'pagehide', 'unload', 'visibilitychange']) addEventListener(type, store, true);
    setInterval(store, 5000);"""
DATABASES = """seen.push(...(await indexedDB.databases()).map((each) => each.name), ...await caches.keys());
    await new Promise((resolve) => indexedDB.open('database').onsuccess = resolve);
    await caches.open('cache');"""
REPORT = "show(JSON.stringify(seen.filter(Boolean)))"


def test_each_page_starts_with_empty_storage(project, site):
    site["/idle"] = site["/other"] = app(LOOK + STORE + REPORT)
    site["/busy"] = site["/busy-too"] = app(LOOK + STORE + DATABASES + REPORT)
    urls = site.urls("/idle", "/idle#/a", "/other", "/busy", "/busy-too", "/idle#/b")
    result = project.run(urls, **ONE_TAB)
    assert list(map(json.loads, result.column("content"))) == [[]] * len(urls)


def test_a_tab_serves_one_origin_and_keeps_only_the_scripts_that_the_run_keeps(project, site, new_site):
    other = new_site()
    site["/kept.js"] = Reply("", content_type="text/javascript")
    site["/new.js"] = Reply("", content_type="text/javascript", headers={"Cache-Control": "no-store"})
    page = app("show(location.pathname)", "<script src=/kept.js></script><script src=/new.js></script>")
    site["/away"] = app(f"location = '{other.url('/4')}'")
    urls = site.serve({"/1": page, "/2": page}) + other.serve({"/4": page}) + site.urls("/away", "/3")
    site["/3"] = page
    with patch.object(Page, "go_to", autospec=True, side_effect=Page.go_to) as go_to:
        result = project.run(urls, http={"concurrency": 1}, **ONE_TAB)
    tabs = {url: tab for tab, url in (call.args for call in go_to.call_args_list)}
    assert tabs[site.url("/1")] is tabs[site.url("/2")]
    assert len({tabs[url] for url in (site.url("/1"), other.url("/4"), site.url("/3"))}) == 3
    assert tabs[site.url("/away")] is not tabs[site.url("/3")]
    assert texts(result)["/3"] == "/3"
    assert (site.paths.count("/kept.js"), site.paths.count("/new.js")) == (1, 3)


def test_a_page_that_will_not_leave_does_not_hold_up_the_next(project, site):
    pages = {
        "/asks": app(
            "alert('Hello'); show(confirm('Sure?')); onbeforeunload = (event) => event.preventDefault()"
        ),
        "/polls": app("show('Polls'); setInterval(() => fetch('/poll').catch(() => {}), 20)"),
        "/stays": app("show('Stays'); indexedDB; navigation.onnavigate = (event) => event.preventDefault()"),
        "/sandbox": Reply(app("show('Ran')", "Sandbox"), headers={"Content-Security-Policy": "sandbox"}),
        "/last": app("show('Last')"),
    }
    urls = site.serve(pages)
    result = project.run(urls, **ONE_TAB)
    assert list(texts(result).values()) == ["false", "Polls", "Stays", "Sandbox", "Last"]
