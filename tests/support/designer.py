"""The designer as a process, and the steps that a user takes on its pages."""

import re
import subprocess
from contextlib import ExitStack

from playwright.sync_api import expect

from tests.support.programs import SCRIPTS, free_port, running
from webscraper_node import load_node, run


class Designer(ExitStack):
    """`webscraper ui` on a folder. After it has ended, it can be started again at the same address."""

    def __init__(self, folder, *options):
        super().__init__()
        port = free_port()
        self.folder, self.origin = folder, f"http://127.0.0.1:{port}"
        self._command = [SCRIPTS / "webscraper", "ui", folder, "--port", port, *options]

    def start(self):
        self.process = self.enter_context(running(self._command, stdout=subprocess.PIPE, text=True))
        lines = self.enter_context(self.process.stdout)
        self.address = next(line.split()[-1] for line in lines if "?token=" in line)
        self.dagster = next(lines).split()[-1]
        return self


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def setting(page, dotted):
    return page.locator(f"[data-setting='{dotted}']").first


def choose(page, name, option, within=None):
    (within or page).locator(f".q-select:has([aria-label='{name}'])").click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("listbox")).to_have_count(0)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel", name=name)


def section(page, title):
    page.locator(".section > div > .q-item", has_text=title).click()


def add_chip(page, dotted, text):
    setting(page, dotted).locator("input").fill(text)
    page.keyboard.press("Enter")


def connected(page):
    page.wait_for_function("window.did_handshake")


def new_node(page, url, goal, name):
    connected(page)
    page.get_by_role("radio", name=goal).click()
    field(page, "Web address").fill(url)
    field(page, "Web address").press("Enter")
    page.wait_for_url("**/new/*")
    connected(page)
    field(page, "Name").fill(name)


def open_file(page, designer, name, text):
    (designer.folder / name).write_text(text)
    page.goto(f"/node?file={name}")
    connected(page)
    return designer.folder / name


def expect_records(page, count):
    expect(page.locator(".summary")).to_contain_text(re.compile(rf"^{count} records?,"))


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator(".top-bar .pill")).to_have_text("Saved")


def open_saved(page, name):
    page.goto("/")
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url("**/node?*")
    connected(page)


def records_of_saved(page, designer, name):
    """Run here, as Dagster takes many seconds to load a new node."""
    save(page)
    return run(load_node(designer.folder / f"{name}.yaml")).dataset.to_arrow().to_pylist()
