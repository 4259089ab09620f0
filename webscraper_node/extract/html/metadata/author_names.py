"""An author's name, in a line of text."""

import re
from collections.abc import Iterable

from webscraper_node.extract.html.metadata.days import day_in

WRITTEN_BY = re.compile(
    r"(?:^|[|•·,—–-] |\d\d |\d ?[ap]m )(?:(?:(?:written|posted|published|words|story|article|text|authored|submitted|created) )?by"
    r"|authors?(?:\(s\))?(?=:|$)|von|par|por|door|autor(?=:)|автор|作者)(?:[:：] ?| |$)",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(
    r"\s*(?:[|•·/(\n]|\s[—–-](?:\s|$)|\b(?:on|in|at|am|le|(?i:last|updated|published|posted))\b|\s\d|,? (?=\w+\.? \d)).*",
    re.DOTALL,
)
_TITLE = re.compile(
    r" ?(?:,| [-–—|]) (?:[\w&-]+ ){0,3}(?:C[EOTM]O|Ph\.?D|M\.?[DS]|MBA|RDN?|RN|(?i:(?:co-?)?founder|editor\w*|writer"
    r"|contributor|reporter|correspondent|director|manager|head of|specialist|expert|analyst))\b.*"
)
_NO_NAME = re.compile(
    r"\b(?:about|authors?|by|share|follow|read|more|view|posts?|profile|min|comments?|home|blog|subscribe|log ?in"
    r"|sign|register|started|try|free|o(?:n|ff)line|password|account|bio|contact|our|your|updated?|published|written|reviewed|table|guest|member|contributor|writer)\b|[?!:@©]",
    re.IGNORECASE,
)


def without_title(name: str) -> str:
    return _TITLE.sub("", name)


def name_in(text: str, is_marked: bool) -> str | None:
    """Unless markup says that it is a name, it must look like one."""
    text = " ".join(text[:300].split())
    if (by := WRITTEN_BY.match(text)) is not None:
        text = text[by.end() :]
    name = without_title(_AFTER_NAME.sub("", text)).strip(" ,;:-–—")
    words = re.findall(r"[^\W\d_][\w.'’-]*", name)
    if (
        not words
        or len(name) < 2
        or len(words) > 12
        or _NO_NAME.search(name)
        or day_in(text[: len(name) + 10])
    ):
        return None
    capitals = sum(not word[0].islower() for word in words)
    return (
        name if (is_marked and len(words) == 1) or (len(words) > 1 and capitals > 0.6 * len(words)) else None
    )


def names_from(texts: Iterable[str], is_marked: bool) -> str | None:
    """Each of several authors is often a link of its own."""
    names: list[str] = []
    expects_name = True
    for text in texts:
        if not expects_name:
            if text not in (",", "&", "and", ", and", "und", "et", "y"):
                break
        elif name := name_in(text, is_marked and not names):
            names.append(name)
        else:
            break
        expects_name = not expects_name
    return ", ".join(names) or None
