"""Selectors for XML, in which a namespace prefix may be written or left out."""

import re
from functools import cache
from typing import NamedTuple

from webscraper_node.text.selectors import check_css, check_xpath, is_xpath

PREFIX = "xmlns-prefix"  # the attribute that holds an element's prefix, once its name is without it

_NAME = r"[^\W\d][\w.-]*"
_QUOTED = r"""'[^']*'|"[^"]*\""""
_PSEUDO_CLASS = r"(?:first|last|only)-(?:child|of-type)\b|[\w-]+\("
_PLAIN_NAME = re.compile(rf"(?:{_NAME}:(?!{_PSEUDO_CLASS}))?{_NAME}")
_XPATH_PREFIX = re.compile(rf"{_QUOTED}|(?<![\w.-])(@?)({_NAME}):({_NAME})")
_CSS_PREFIX = re.compile(rf"{_QUOTED}|\[[^\]]*\]|(?<![\w.:-])([\w-]+)(?:\\?:|\|)(?!{_PSEUDO_CLASS})([\w-]+)")
_ONLY_IN_XPATH = re.compile(r"@|/(?![^\[]*\])")


class XmlSelector(NamedTuple):
    text: str
    is_xpath: bool


@cache
def readings_of(selector: str, is_for_rows: bool = False) -> list[XmlSelector]:
    """The closest first: an item's own `title` is meant before `media:title` or `source/title`."""
    is_name = _PLAIN_NAME.fullmatch(selector)
    if not (is_name or is_xpath(selector) or _ONLY_IN_XPATH.search(re.sub(_QUOTED, "", selector))):
        css = _CSS_PREFIX.sub(lambda m: f"{m[2]}[{PREFIX}={m[1]}]" if m[1] else m[0], selector)
        return [XmlSelector(css, False)]
    path = _XPATH_PREFIX.sub(_without_prefix, selector)
    if is_xpath(path):
        paths = [path if is_for_rows else re.sub(r"^(\(*)//", r"\1.//", path)]
    elif is_for_rows:
        paths = [f"//{path}[not(@{PREFIX})]", f"//{path}"]
    elif is_name:
        paths = [f"{path}[not(@{PREFIX})]", path, f"@{selector.rpartition(':')[2]}", f".//{path}"]
    else:
        paths = [path, f".//{path}"]
    return [XmlSelector(each, True) for each in paths]


def check_xml_selector(selector: str) -> str:
    for reading in readings_of(selector):
        try:
            (check_xpath if reading.is_xpath else check_css)(reading.text)
        except ValueError:
            raise ValueError(
                f"{selector!r} is not a selector; write a name, a path such as author/name or link/@href, "
                "CSS, or an XPath that starts with / or ./"
            ) from None
    return selector


def _without_prefix(match: re.Match[str]) -> str:
    at, prefix, name = match.groups()
    return match[0] if not name else f"@{name}" if at else f"{name}[@{PREFIX}='{prefix}']"
