"""URL identity. Inside the pipeline a URL is in its WHATWG form, without a fragment.

The exception is a route, such as `#/brew`, which names a view of a page that is rendered.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from ada_url import join_url, normalize_url

WEB_SCHEMES = ("http://", "https://")

# Most URLs are like this, and so are in their WHATWG form without being parsed.
PLAIN_URL = re.compile(
    r"https?://(?:(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+|(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}"
    r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))(?::(?!80/|443/)(?:[1-5]\d{4}|[1-9]\d{0,3}))?"
    r"(?:/(?!\.|%2[eE])[\w.~%+=&@:!$*-]*+)++(?:\?[\w.~%+=&@:!$*/?-]*+)?",
    re.ASCII,
)

_WITHOUT_SCHEME = re.compile(
    r"(?:localhost|(?:[\w-]{1,63}\.)+(?:[^\W\d_]{2,24}|xn--[\w-]+)|[\w.-]+(?=:\d)"
    r"|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\])"
    r"(?::\d{1,5})?(?:[/?#]\S*)?",
    re.IGNORECASE,
)

_LOGIN = re.compile(
    r"[/=:?](?:(?:wp|user|customer|member|account|admin|service)[-_]?)?"
    r"(?:(?:log|sign)[-_]?(?:in|on|up)|register|sso|sessions?/new|anmelden|connexion)(?:\.\w+)?(?:[/?&;]|$)",
    re.IGNORECASE,
)
_LOGOUT = re.compile(
    r"[/=:?&](?:(?:do|user|customer)[-_]?)?(?:(?:log|sign)[-_]?(?:out|off)|abmelden|deconnexion)"
    r"(?:\.\w+)?(?:[/?&;=]|$)",
    re.IGNORECASE,
)


def normalize(url: str) -> str | None:
    try:
        return without_anchor(normalize_url(url))
    except ValueError:
        return None


def split_route(url: str) -> tuple[str, str]:
    """What the server is asked for, and the route with its `#`. Any other fragment is dropped."""
    address, mark, fragment = url.partition("#")
    return address, f"#{fragment}" if mark and is_route(fragment) else ""


def is_route(fragment: str) -> bool:
    """A bare `#/` is the page itself, and a bare `#!` is a link that does nothing."""
    return fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))


def without_anchor(url: str) -> str:
    return "".join(split_route(url)) if "#" in url else url


def resolve(base: str, reference: str) -> str | None:
    """The absolute form of a link, fragment included."""
    try:
        return join_url(base, reference)
    except ValueError:
        return None


def read_typed(text: str) -> str | None:
    """The URL that a person means by this text: `example.com/page` is read as https."""
    if PLAIN_URL.fullmatch(text := text.strip()):
        return text
    if _WITHOUT_SCHEME.fullmatch(text):
        text = f"https://{text}"
    url = normalize(text)
    return url if url and url.startswith((*WEB_SCHEMES, "file:")) else None


def with_folder(text: str, folder: Path) -> str:
    """A relative `file:` URL starts at the folder. Any other text stays as it is."""
    is_relative = text.startswith("file:") and not text.startswith("file:/")
    return f"{folder.as_uri()}/{text.removeprefix('file:')}" if is_relative else text


def host_of(url: str) -> str:
    """Host and port, the port only when it is not the scheme's default. Empty if not a web URL."""
    return url.split("/", 3)[2].rpartition("@")[2] if url.startswith(WEB_SCHEMES) else ""


def roots_of(urls: Iterable[str]) -> list[str]:
    """Each web URL up to its path, and any other whole. What depends on the host is then done once for many."""
    return [url[: url.find("/", 8) + 1] if url[0] == "h" else url for url in urls]


def hostname_of(host: str) -> str:
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def site_of(url: str) -> str:
    """What a site's `www.` and http/https twins have in common."""
    return site_of_host(host_of(url))


def site_of_host(host: str) -> str:
    return host.removeprefix("www.")


def origin_of(url: str) -> str:
    return f"{url.partition(':')[0]}://{host_of(url)}"


def path_of(url: str) -> str:
    """Without its first slash, and without the query."""
    return url.partition("?")[0].split("/", 3)[-1]


def names_login(url: str) -> bool:
    return bool(_LOGIN.search(f"/{url.split('/', 3)[-1]}"))


def names_logout(url: str) -> bool:
    return bool(_LOGOUT.search(f"/{url.split('/', 3)[-1]}"))


def with_page(url: str, value: int) -> str:
    """In a path, parsing has percent-encoded the braces of `{page}`."""
    return url.replace("{page}", str(value)).replace("%7Bpage%7D", str(value))


def shortened(url: str) -> str:
    """An inlined image's URL is the whole image, so only its start is shown."""
    return f"{url[:80]}…" if url.startswith("data:") and len(url) > 100 else url
