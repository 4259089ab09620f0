"""One tab of the browser, with cookies, storage and a process of its own."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from webscraper_node.fetch.browser.devtools import CLOSED, BrowserError, Connection, Message
from webscraper_node.text.urls import WEB_SCHEMES

TOOLS = "window.__webscraper"  # what our scripts keep in each document
_NO_ORIGIN = ("", "://")


@cache
def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@dataclass
class Frame:
    id: str
    parent: str | None = None
    url: str = ""
    context: int | None = None  # where its scripts run


class Page:
    def __init__(self, connection: Connection, origin: str) -> None:
        self.origin = origin
        self.uses = 0
        self.imports_code = False  # one of the scripts in its cache may call import()
        self.on_request: Callable[[Message], None] | None = None
        self.on_end: Callable[[BrowserError], None] | None = None
        self.main_frame = Frame("")
        self._connection = connection
        self._context = self._session = ""
        self._frames: dict[str, Frame] = {}
        self._origins: set[str] = set()  # of the documents that it has shown
        self._is_blank = asyncio.Event()

    async def open(self) -> None:
        send = self._connection.send
        self._context = (await send("Target.createBrowserContext"))["browserContextId"]
        target = await send("Target.createTarget", url="about:blank", browserContextId=self._context)
        self._session = (await send("Target.attachToTarget", flatten=True, **target))["sessionId"]
        self._connection.listeners[self._session] = self._on_event
        self.main_frame = Frame(target["targetId"])
        self._frames[self.main_frame.id] = self.main_frame
        tools = f"{{...({script('activity.js')})(), ...({script('elements.js')})()}}"
        install = f"Object.defineProperty(window, '__webscraper', {{value: {tools}}})"
        await asyncio.gather(
            send("Browser.setDownloadBehavior", behavior="deny", browserContextId=self._context),
            self.send("Page.enable"),
            self.send("Runtime.enable"),
            self.send("Fetch.enable"),
            self.send("Page.addScriptToEvaluateOnNewDocument", source=install),
            self.send("Emulation.setFocusEmulationEnabled", enabled=True),
            self.send(
                "Emulation.setDeviceMetricsOverride",
                width=1280,
                height=720,
                deviceScaleFactor=1,
                mobile=False,
            ),
        )

    @property
    def is_open(self) -> bool:
        return self._session in self._connection.listeners

    async def send(self, method: str, /, **params: object) -> Message:
        return await self._connection.send(method, self._session, **params)

    def post(self, method: str, /, **params: object) -> None:
        self._connection.post(method, self._session, **params)

    async def call(self, function: str, *arguments: object, frame: Frame | None = None) -> Any:
        """Run a JavaScript function. It gets our tools, and then the arguments."""
        reply = await self.send(
            "Runtime.evaluate",
            expression=f"({function})({TOOLS}, ...{json.dumps(arguments)})",
            awaitPromise=True,
            returnByValue=True,
            **({"contextId": frame.context} if frame and frame.parent else {}),
        )
        if "exceptionDetails" in reply:
            raise BrowserError(reply["result"].get("description", "a script failed"))
        return reply["result"].get("value")

    def frames(self) -> list[Frame]:
        """The page's own comes first. A frame that was refused stays blank, or shows an error, and is left out."""
        shown = (*WEB_SCHEMES, "about:srcdoc")
        frames = self._frames.values()
        return [each for each in frames if not each.parent or (each.context and each.url.startswith(shown))]

    async def go_to(self, url: str) -> None:
        if url.partition("#")[0] == self.main_frame.url.partition("#")[0]:
            await self._leave()  # or the browser would keep the document, or its history state
        await self.send("Page.navigate", url=url)

    async def set_cookies(self, cookies: dict[str, str]) -> None:
        for name, value in cookies.items():
            with suppress(BrowserError):  # Chromium is stricter about names and values
                await self.send("Network.setCookie", name=name, value=value, url=self.origin)

    async def wipe(self) -> bool:
        """End the document, and remove all that it stored. False if it cannot be as good as new."""
        if len(self._origins) != 1:
            return False
        if not await self.call("(tools) => tools.stop()") or self.imports_code:
            await self._leave()
        await asyncio.gather(
            self.call("() => { sessionStorage.clear(); window.name = '' }"),
            self.send("Storage.clearDataForOrigin", origin=self.origin, storageTypes="all"),
            self.send("Network.clearBrowserCookies"),
            self.send("Page.resetNavigationHistory"),
        )
        return True

    async def _leave(self) -> None:
        # Unlike one that the browser opens, this blank page keeps the origin, and so reaches its session storage.
        self._is_blank.clear()
        self.post("Runtime.evaluate", expression="location.replace('about:blank')")
        await self._is_blank.wait()

    def close(self) -> None:
        self._connection.end_session(self._session, "the page was closed")
        self._connection.post("Target.disposeBrowserContext", browserContextId=self._context)

    def _on_event(self, method: str, event: Message) -> None:
        if method == "Fetch.requestPaused":
            if self.on_request:
                self.on_request(event)
            else:
                self.post("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
        elif method == "Page.javascriptDialogOpening":
            self.post("Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload")
        elif method == CLOSED and self.on_end:
            self.on_end(BrowserError(event["reason"]))
        else:
            self._follow_frames(method, event)

    def _follow_frames(self, method: str, event: Message) -> None:
        if method == "Page.frameAttached":
            self._frames[event["frameId"]] = Frame(event["frameId"], event["parentFrameId"])
        elif method == "Page.frameDetached" and event["frameId"] != self.main_frame.id:
            self._frames.pop(event["frameId"], None)
        elif method == "Page.frameNavigated" and (frame := self._frames.get(event["frame"]["id"])):
            frame.url = event["frame"]["url"] + event["frame"].get("urlFragment", "")
            if not frame.parent:
                self._frames = {frame.id: frame}
                if frame.url == "about:blank":
                    self._is_blank.set()
        elif method == "Page.navigatedWithinDocument" and (frame := self._frames.get(event["frameId"])):
            frame.url = event["url"]
        elif method == "Runtime.executionContextCreated":
            context = event["context"]
            if context["origin"] not in _NO_ORIGIN:
                self._origins.add(context["origin"])
            about = context.get("auxData", {})
            if about.get("isDefault") and (frame := self._frames.get(about["frameId"])):
                frame.context = context["id"]
