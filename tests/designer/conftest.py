"""One designer and one browser for all the tests here that use them."""

from contextlib import closing
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import OFFLINE
from tests.support.designer import Designer
from tests.support.site import Site


@pytest.fixture(scope="package")
def designer(tmp_path_factory):
    """Without a Dagster, which would take seconds to reload after each save. The tests of runs have their own."""
    with (
        closing(Site()) as no_dagster,
        Designer(tmp_path_factory.mktemp("project"), "--dagster-url", no_dagster.origin) as designer,
    ):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SITE_TOKEN", "from-the-environment")
            designer.start()
        yield designer


@pytest.fixture(scope="package")
def window_on(chromium):
    """Gives a browser window for a designer's origin. It keeps its cache from test to test."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        expect.set_options(timeout=30_000)
        yield cache(
            lambda origin: browser.new_context(base_url=origin, viewport={"width": 1280, "height": 800})
        )
        browser.close()


@pytest.fixture
def page(window_on, designer):
    """It fails its test if a script throws, or if anything is asked of another server."""
    page, trouble = window_on(designer.origin).new_page(), []
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: dialog.accept())
    page.on(
        "response",
        lambda response: (
            urlsplit(response.url).netloc in ("", urlsplit(designer.origin).netloc)
            or trouble.append(response.url)
        ),
    )
    page.goto(designer.address)
    yield page
    page.close()
    assert trouble == []
