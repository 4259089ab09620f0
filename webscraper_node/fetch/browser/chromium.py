"""The installed Chromium: found, started when first needed, and replaced when it has died."""

import asyncio
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from webscraper_node.errors import ConfigError, RunError
from webscraper_node.fetch.browser.devtools import BrowserError, Connection
from webscraper_node.text.excerpts import excerpt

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
_UNATTENDED = (
    *("--headless", "--no-startup-window", "--no-first-run", "--disable-gpu", "--mute-audio"),
    *(
        "--disable-extensions",
        "--disable-component-extensions-with-background-pages",
        "--disable-default-apps",
    ),
    *("--disable-breakpad", "--disable-field-trial-config", "--disable-dev-shm-usage"),
    *("--password-store=basic", "--use-mock-keychain"),
    "--block-new-web-contents",  # pop-ups
    # Every tab runs at full speed, as if it were in front and had a mouse.
    *("--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"),
    *("--disable-renderer-backgrounding", "--disable-ipc-flooding-protection", "--disable-hang-monitor"),
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--hide-scrollbars",
    # A page's frames stay in its process, where we see their requests. Two tabs never share a process.
    "--disable-site-isolation-trials",
)
_UNWANTED_FEATURES = (
    # Each tab's window would start processes for an address bar, which take more time than most pages.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # These would build a tab's insides anew for each page, and keep the old page alive.
    "RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,PaintHolding,"
    # These would move frames to other processes.
    "IsolateSandboxedIframes,OriginKeyedProcessesByDefault,OriginIsolationHeader,"
    # These change, or make, requests.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled,LensOverlay,Translate,"
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose"
)
FEATURES_OFF = f"--disable-features={_UNWANTED_FEATURES}"
_STARTING_S = 60


def find_chromium(executable: Path | None) -> str:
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
        self._connection: Connection | None = None
        self._resources = ExitStack()

    async def connection(self) -> Connection:
        async with self._starting:
            if self._connection is None or not self._connection.is_open:
                self.close()
                self._connection = await self._launch()
            return self._connection

    def close(self) -> None:
        self._connection = None
        self._resources.close()

    async def _launch(self) -> Connection:
        keep = self._resources.enter_context
        profile = keep(TemporaryDirectory(prefix="chromium-", ignore_cleanup_errors=True))
        self._resources.callback(_remove_socket_folder, Path(profile))
        log = keep(TemporaryFile())  # noqa: SIM115
        own = [f"--user-data-dir={profile}", f"--user-agent={self._user_agent}"]
        try:
            connection = Connection(
                [
                    self._executable,
                    *_WITHOUT_NETWORK,
                    *_UNATTENDED,
                    FEATURES_OFF,
                    *own,
                    *([] if self._sandbox else ["--no-sandbox"]),
                ],
                log,
            )
            self._resources.callback(connection.close)
            async with asyncio.timeout(_STARTING_S):
                await connection.send("Browser.getVersion")
        except (BrowserError, OSError) as error:
            log.seek(0)
            lines = log.read(1 << 16).decode(errors="replace").strip().splitlines()
            said = next((line for line in lines if "FATAL" in line), lines[-1] if lines else str(error))
            why = excerpt(said.split("] ", 1)[-1], 200) or "it does not answer"
            advice = "; in a container, try browser.sandbox: false" if self._sandbox else ""
            raise RunError(f"browser.executable: {self._executable} did not start ({why}){advice}") from None
        return connection


def _remove_socket_folder(profile: Path) -> None:
    """Chromium keeps it outside the profile, and cannot remove it when it is killed."""
    with suppress(OSError):
        folder = (profile / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()
