"""What a page in the browser shows, as one document: with its shadow roots, its frames and all its rows."""

from contextlib import suppress

from playwright.async_api import Error, Frame, JSHandle

from webscraper_node.text.urls import WEB_SCHEMES

SHADOW_ROOTS = """const roots = [];
    const search = (node) => node.querySelectorAll('*').forEach((element) => {
        if (element.shadowRoot) { roots.push(element.shadowRoot); search(element.shadowRoot); }
    });
    search(document);"""
# A frame's HTML joins as text, so that none of it runs again. Its links have another base than the page's,
# and a query is in the page's encoding, which the snapshot does not keep.
_HTML = rf"""([limit, isFrame, frames, lists]) => {{
    lists?.putBack();
    {SHADOW_ROOTS}
    for (const name of ['href', 'src']) {{
        for (const element of document.querySelectorAll(`:is(a, area, img)[${{name}}]`)) {{
            const isEncoded = document.characterSet !== 'UTF-8' && /\?.*[^\0-\x7f]/.test(element.getAttribute(name));
            if ((isFrame || isEncoded) && typeof element[name] === 'string') element.setAttribute(name, element[name]);
        }}
    }}
    const mark = Math.random();
    frames.forEach(([element], at) => element.after(new Comment(`${{mark}} ${{at}}`)));
    const root = document.documentElement;
    const start = (document.doctype ? '<!doctype html>' : '') + root.cloneNode().outerHTML.replace(/<\/html>$/, '');
    let html = (isFrame ? '' : start) + ((isFrame && document.body) || root).getHTML({{shadowRoots: roots}});
    if (document.body?.localName === 'frameset') {{  // a parser drops all text inside one
        html = html.replace(/<\/?frameset\b[^>]*>/g, '').replace(/<frame\b([^>]*)>/g, '<iframe$1></iframe>');
    }}
    frames.forEach(([, inner], at) => html = html.replace(`<!--${{mark}} ${{at}}-->`, () => `<div>${{inner}}</div>`));
    return html.length > limit ? null : html.toWellFormed();
}}"""
_IS_SHOWN = "(frame) => frame.checkVisibility({visibilityProperty: true}) && frame.clientWidth > 1 && frame.clientHeight > 1"


def has_document(frame: Frame) -> bool:
    """A frame that was refused stays blank, or shows the browser's error page."""
    return frame.url.startswith((*WEB_SCHEMES, "about:srcdoc"))


async def html_of(frame: Frame, limit: int, lists: JSHandle | None = None) -> str | None:
    """None if it is longer than `limit`."""
    inner = []
    for child in filter(has_document, frame.child_frames):
        with suppress(Error):  # a script has just removed it
            element = await child.frame_element()
            if await element.evaluate(_IS_SHOWN):
                if (html := await html_of(child, limit)) is None:
                    return None
                inner.append([element, html])
    html = await frame.evaluate(_HTML, [limit, frame.parent_frame is not None, inner, lists])
    return html if isinstance(html, str) else None
