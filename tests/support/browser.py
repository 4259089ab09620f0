"""Pages that need a browser, and the options for one that a test drives."""

TEXT = {"format": "text"}


AUTO, ALWAYS = {"render": "auto"}, {"render": "always"}


def app(script, body=""):
    show = "const show = (html) => root.insertAdjacentHTML('beforeend', html);"
    return f'<!doctype html><div id="root"></div>{body}<script type="module">{show}{script}</script>'


def texts(result):
    return dict(zip(result.paths, map(str.strip, result.column("content")), strict=True))


OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
