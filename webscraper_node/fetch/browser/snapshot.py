"""What a page in the browser shows, as one document: with its shadow roots, its frames and all its rows."""

from contextlib import suppress
from functools import partial

from webscraper_node.fetch.browser.devtools import BrowserError
from webscraper_node.fetch.browser.page import TOOLS, Frame, Page

# A frame's HTML joins as text, so that none of it runs again. Its links have another base than the page's,
# and a query is in the page's encoding, which the snapshot does not keep.
_HTML = r"""({shadowRoots, shownFrames: frames, lists}, limit, isFrame) => {
    lists?.putBack();
    const roots = shadowRoots();
    for (const name of ['href', 'src']) {
        for (const element of document.querySelectorAll(`:is(a, area, img)[${name}]`)) {
            const isEncoded = document.characterSet !== 'UTF-8' && /\?.*[^\0-\x7f]/.test(element.getAttribute(name));
            if ((isFrame || isEncoded) && typeof element[name] === 'string') element.setAttribute(name, element[name]);
        }
    }
    const mark = Math.random();
    frames.forEach(([element], at) => element.after(new Comment(`${mark} ${at}`)));
    const root = document.documentElement;
    const start = (document.doctype ? '<!doctype html>' : '') + root.cloneNode().outerHTML.replace(/<\/html>$/, '');
    let html = (isFrame ? '' : start) + ((isFrame && document.body) || root).getHTML({shadowRoots: roots});
    if (document.body?.localName === 'frameset') {  // a parser drops all text inside one
        html = html.replace(/<\/?frameset\b[^>]*>/g, '').replace(/<frame\b([^>]*)>/g, '<iframe$1></iframe>');
    }
    frames.forEach(([, inner], at) => html = html.replace(`<!--${mark} ${at}-->`, () => `<div>${inner}</div>`));
    return html.length > limit ? null : html.toWellFormed();
}"""
_IS_SHOWN = """function () {
    return this.checkVisibility({visibilityProperty: true}) && this.clientWidth > 1 && this.clientHeight > 1;
}"""
_KEEP = f"function (html) {{ {TOOLS}.shownFrames.push([this, html]) }}"


async def html_of(page: Page, frame: Frame, limit: int) -> str | None:
    """None if it is longer than `limit`."""
    for child in page.frames():
        if child.parent != frame.id:
            continue
        with suppress(BrowserError):  # a script has just removed it
            owner = (await page.send("DOM.getFrameOwner", frameId=child.id))["backendNodeId"]
            element = (await page.send("DOM.resolveNode", backendNodeId=owner))["object"]["objectId"]
            call = partial(page.send, "Runtime.callFunctionOn", objectId=element)
            if (await call(functionDeclaration=_IS_SHOWN))["result"].get("value"):
                if (html := await html_of(page, child, limit)) is None:
                    return None
                await call(functionDeclaration=_KEEP, arguments=[{"value": html}])
    html = await page.call(_HTML, limit, frame.parent is not None, frame=frame)
    return html if isinstance(html, str) else None
