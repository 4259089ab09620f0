"""The installed Chromium: found, started when first needed, and replaced when it has died."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from webscraper_node.errors import ConfigError, RunError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Playwright

_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    # Windows keeps its browsers off PATH. Edge is a Chromium too, and is always there.
    *(
        str(Path(os.environ[home], program))
        for program in ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
        for home in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        if home in os.environ
    ),
)
# Whatever is not handed to our fetcher, such as a WebSocket or a preconnect, finds no host, not even by address.
_WITHOUT_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_UNWANTED_FEATURES = (
    # Each page's window would start processes for an address bar, which take more time than most pages.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # This list replaces Playwright's, so it repeats those that change, or make, requests.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,PaintHolding,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled,LensOverlay,Translate,"
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose"
)
_OPENING_S, _CLOSING_S = 60, 10


def find_chromium(executable: Path | None) -> str:
    if not find_spec("playwright"):
        raise ConfigError("browser.render needs Playwright; in a clone, run: pip install '.[browser]'")
    if found := next(filter(None, map(shutil.which, [str(executable)] if executable else _NAMES)), None):
        return found
    if executable:
        raise ConfigError(f"browser.executable: {executable} is not a program; give the path of Chromium")
    raise ConfigError(
        "browser.render needs Chromium, and none is on PATH; "
        "install it (sudo apt-get install chromium), or set browser.executable"
    )


class Chromium:
    def __init__(self, executable: str, sandbox: bool, user_agent: str) -> None:
        self._executable = executable
        self._sandbox = sandbox and not (hasattr(os, "geteuid") and os.geteuid() == 0)
        self._user_agent = user_agent
        self._starting = asyncio.Lock()
        self._driver: asyncio.Task[Playwright] | None = None
        self._browser: Browser | None = None

    @asynccontextmanager
    async def page(self) -> AsyncIterator["Page"]:
        """Each has a context of its own, so that no page depends on those before it, or leaves anything behind."""
        browser = await self._running()
        context = None
        try:
            try:
                async with asyncio.timeout(_OPENING_S):
                    context = await browser.new_context(
                        user_agent=self._user_agent, service_workers="block", accept_downloads=False
                    )
                    page = await context.new_page()
            except TimeoutError:
                raise ConnectionError("it does not answer") from None
            yield page
        finally:
            has_closed = False
            with suppress(Exception):
                if context:
                    await asyncio.wait_for(context.close(), _CLOSING_S)
                    has_closed = True
            if not has_closed and browser is self._browser:
                self._browser = None

    async def aclose(self) -> None:
        async with self._starting:
            await self._stop()

    async def _running(self) -> "Browser":
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                self._browser = await self._launch()
            return self._browser

    async def _launch(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        # Shielded, or a run that is stopped just now would leave a driver that nothing can end.
        self._driver = asyncio.create_task(async_playwright().start())
        driver = await asyncio.shield(self._driver)
        try:
            return await driver.chromium.launch(
                executable_path=self._executable,
                args=[*_WITHOUT_NETWORK, "--disable-gpu", f"--disable-features={_UNWANTED_FEATURES}"],
                chromium_sandbox=self._sandbox,
            )
        except Error as error:
            advice = "; in a container, try browser.sandbox: false" if self._sandbox else ""
            why = error.message.partition("\n")[0]
            raise RunError(f"browser.executable: {self._executable} did not start ({why}){advice}") from None

    async def _stop(self) -> None:
        driver, self._driver, self._browser = self._driver, None, None
        if driver:
            with suppress(Exception):  # it may be dead already
                async with asyncio.timeout(_CLOSING_S):
                    await (await driver).stop()  # which ends its browser
