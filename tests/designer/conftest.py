"""One designer with its Dagster, and one browser, for all the tests that use them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import OFFLINE
from tests.support.programs import SCRIPTS, require, running


@dataclass
class Designer:
    folder: Path
    process: subprocess.Popen
    address: str  # with the token
    dagster: str

    @property
    def origin(self):
        return self.address.partition("/?")[0]


@pytest.fixture(scope="module")
def designer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    command = [SCRIPTS / "webscraper", "ui", folder, "--port", 0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SITE_TOKEN", "from-the-environment")
        patch.delenv("DAGSTER_HOME", raising=False)
        with running(command, stdout=subprocess.PIPE, text=True) as process, process.stdout:
            _, address, dagster = (process.stdout.readline().split()[-1] for _ in range(3))
            yield Designer(folder, process, address, dagster)


@pytest.fixture(scope="module")
def browser(designer):
    chromium = require("chromium", "chromium-browser", "google-chrome", package="chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        context = launched.new_context(base_url=designer.origin, viewport={"width": 1280, "height": 800})
        context.set_default_timeout(30_000)
        expect.set_options(timeout=30_000)
        yield context
        launched.close()


@pytest.fixture
def page(browser, designer):
    """It fails its test if a script throws, or if anything is asked of another server."""
    page, trouble = browser.new_page(), []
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
