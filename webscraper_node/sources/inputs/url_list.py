"""The URLs in a list as people save it: text, RTF or XML."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Any, Literal, NamedTuple

from webscraper_node.errors import ConfigError
from webscraper_node.extract.sitemap import is_xml_sitemap, sitemap_entry
from webscraper_node.extract.xml import BadXml, XmlElement, elements_of
from webscraper_node.sources.inputs.rtf import BadRtf, rtf_text
from webscraper_node.text.decoding import GZIP_MAGIC, TooLarge, decode_text, inflate
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import PLAIN_URL, WEB_SCHEMES, normalize, read_typed
from webscraper_node.text.user_files import RICH_TEXT, SPREADSHEET, WORD_DOCUMENT, document_kind

MAX_LIST_BYTES = 1 << 30

_QUOTES = "\"'“”‘’„«»`"
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad\x1a]")
_LIST_MARK = re.compile(r"^(?:[-*•·–]|\d{1,7}[.)])\s+")
_URL = re.compile(
    r'(?:https?://|(?<![\w./@-])www\.)(?:(?![,;|](?:https?://|www\.)|\]\()[^\s<>"“”„«»])+', re.IGNORECASE
)
# One URL in quotes, in which a quote is doubled. Or without them, and not ending as a list or a sentence does.
_QUOTED_URL = re.compile(r'"(https?://(?:(?![,;|](?:https?://|www\.))[^\s"]|"")++)"[,;]?', re.IGNORECASE)
_URL_ALONE = re.compile(
    r"""https?://(?:(?![,;|](?:https?://|www\.|["'“])|\]\()[^\s<>"]|(?<=[=+:(])"[^\s"]*+")++"""
    r"(?<![,;，)\]])(?<![!-~]。)",
    re.IGNORECASE,
)
_LINE = re.compile(r"([^\r\n\v\f\x85\u2028\u2029]*+)(?:\r\r?\n|.|\Z)", re.DOTALL)
_PLAIN_LINES = re.compile(rf"(?:{PLAIN_URL.pattern}\r?\n){{1,1000}}+", re.ASCII)
_ADDRESS = r"(?ai:https?)://(?:[\w.~%+=&@:/?#-]++|,(?=\w)(?!(?i:https?://|www\.)))++"
_ADDRESS_LINES = re.compile(rf"(?:{_ADDRESS}\r?\n){{1,20}}+")  # few, as plain lines may follow
_ONE_ADDRESS = re.compile(rf"{_ADDRESS}|\w[\w.-]*+(?:/[\w./-]*)?")
_DOCUMENT = r"\.(?:txt|rtf|xml|csv|pdf|html?|php|aspx?|docx?|xlsx?|json)"
_URL_WITH_SPACES = re.compile(
    rf"https?://[^\s/]+/(?:(?!\.\w{{2,5}} | www\.)[^\t#,;:\"])*{_DOCUMENT}", re.IGNORECASE
)
_URL_AND_WORDS = re.compile(r"(https?://[^\s<>\"]++) ((?:(?!://|www\.)[^\t<>\"])++)", re.IGNORECASE)
# No path, or a last part that is finished, is a number or has its own marks between words.
_COMPLETE = re.compile(r"//[^/?]*$|(?:[/,;:.)]|[/=]\d+|/[^/?]*\.\w{2,5})$|[/=](?=[^/=]*$).*?(?:[-_+]|%20)")
_LABEL_START = re.compile(r"[\s(\[|:;,=>'–—“]|- ")
_MORE_OF_A_URL = re.compile(r"[^,;:]*?(?:\w[/?&]\w+[=/.]|\w\.\w{2,5}$|\w/$)")
_FILE_NAME = re.compile(rf"[^/]*{_DOCUMENT}", re.IGNORECASE)  # which would pass for a host
_HTML = re.compile(r"<html|<!doctype (?:html|netscape)", re.IGNORECASE)
_WAYS_OUT: dict[str | None, str] = {
    WORD_DOCUMENT: "save it as Rich Text Format (.rtf), which keeps the targets of its links",
    SPREADSHEET: "save the sheet as CSV (UTF-8), with each address written out in its cell",
}
_URL_ELEMENTS = ("url", "uri", "loc", "link", "href", "site", "website")

# A sitemap says which of its URLs are pages. An unclear one has a space, where a label may start.
Kind = Literal["url", "page", "sitemap", "unclear", "other"]


class Entry(NamedTuple):
    """One URL of a list, or a line that held none."""

    text: str
    place: str | None = None  # file and line; None for a URL typed in the node
    kind: Kind = "url"


def read_list(data: bytes, name: str) -> Iterator[Entry]:
    """The kind of file is judged by its content."""
    try:
        data = inflate(data, MAX_LIST_BYTES) if data.startswith(GZIP_MAGIC) else data
        if (kind := document_kind(data)) not in (None, RICH_TEXT):
            way_out = _WAYS_OUT.get(kind, "save the list as .txt (UTF-8), .rtf or .xml")
            raise ConfigError(f"{name} is {kind}, not a text file; {way_out}")
        text = decode_text(data)
        if text.lstrip().startswith("{\\rtf"):  # first, as WordPad ends its files with a NUL
            yield from _text_entries(rtf_text(text), name)
        elif "\0" in text[:4096]:
            raise ConfigError(f"{name} is not a text file; save the list as .txt (UTF-8), .rtf or .xml")
        elif re.match(r"\s*<(?!https?://|www\.)", text) and re.search(r"<[?/]|/>", text):
            yield from _xml_entries(text, name)
        else:
            yield from _text_entries(text, name)
    except (BadXml, BadRtf, zlib.error) as error:
        if isinstance(error, BadXml) and _HTML.search(text[:1024]):
            raise ConfigError(f"{name} is a web page, not a list; copy its addresses into a .txt") from None
        raise ConfigError(f"{name} is damaged ({error}); fix it, or save it again") from None
    except TooLarge:
        raise ConfigError(f"{name} expands to over 1 GB; split it") from None


def _text_entries(text: str, name: str) -> Iterator[Entry]:
    separator = _separator_of_cells(text) if name.lower().endswith((".csv", ".tsv")) else None
    has_labels = cache(lambda: any(map(_has_label, text.splitlines())))
    start, number = 0, 1
    urls: Sequence[str | None]
    while start < len(text):
        if found := _PLAIN_LINES.match(text, start):  # these need no reading
            urls = found[0].split()
        elif found := _ADDRESS_LINES.match(text, start):
            urls = [None] if separator and "," in found[0] else list(map(normalize, found[0].split()))
        if found and all(urls):
            yield from numbered(urls, name, number)
            start, number = found.end(), number + len(urls)
        elif found := _LINE.match(text, start):
            yield from _line_entries(found[1], f"{name}:{number}", separator, has_labels)
            start, number = found.end(), number + 1


def numbered(urls: Sequence[Any], name: str, first: int) -> Iterator[Entry]:
    places = [f"{name}:{number}" for number in range(first, first + len(urls))]
    return map(tuple.__new__, repeat(Entry), zip(urls, places, repeat("url")))


def _line_entries(
    typed: str, place: str, separator: re.Pattern[str] | None, has_labels: Callable[[], bool]
) -> list[Entry]:
    line = (typed if typed.isascii() else _INVISIBLE.sub("", typed)).strip()
    if separator:
        line = separator.sub(lambda match: match[1] or "\t", line)
    if not line.strip(",;\t\x1a" + _QUOTES) or line.lstrip(_QUOTES).startswith("#"):
        return []
    urls = _urls_in_line(line)
    if len(urls) == 1 and " " in line:
        cells = _without_marks(line).split("\t")
        for cell in (cell.strip(" ,;") for cell in cells):
            if not (found := _URL_AND_WORDS.fullmatch(bare := cell.strip(_QUOTES + "<>"))):
                continue
            is_enclosed = cell[0] != bare[0] and cell[-1] != bare[-1]
            is_url = len(cells) > 1 or _MORE_OF_A_URL.match(found[2])
            if is_enclosed or (is_url and not _is_label(*found.groups())):
                return _entries(_web_urls([bare]), line, place)
            if not (_is_label(*found.groups()) or _URL_WITH_SPACES.fullmatch(bare) or has_labels()):
                return [Entry(excerpt(bare, 200), place, "unclear")]
    return _entries(urls, line, place)


def _without_marks(line: str) -> str:
    return _LIST_MARK.sub("", re.split(r"\s#", line, maxsplit=1)[0]).strip()


def _has_label(line: str) -> bool:
    found = _URL_AND_WORDS.fullmatch(line := _without_marks(line.strip()))
    return bool(found and _is_label(*found.groups()) and not _URL_WITH_SPACES.fullmatch(line))


def _is_label(url: str, words: str) -> bool:
    """Whether the words are surely no part of the URL before them."""
    repeats_it = url.rpartition("/")[2].casefold() in words.casefold().split()
    return bool(repeats_it or _LABEL_START.match(words) or _COMPLETE.search(url[-200:]))


def _separator_of_cells(text: str) -> re.Pattern[str] | None:
    """Only the file's own, as a spreadsheet leaves the others in a URL unquoted."""
    from webscraper_node.extract.rows.tables.delimited import find_separator

    separator = find_separator(text)
    return re.compile(f'("[^"]*")|{re.escape(separator)}') if separator else None


def _urls_in_line(line: str) -> list[str]:
    if _ONE_ADDRESS.fullmatch(line):
        return _web_urls([line])
    line = _without_marks(line)
    addresses = [cell.strip() for cell in line.split("\t") if _URL.search(cell)]
    if addresses and all(exact := list(map(_whole_cell, addresses))):
        return _web_urls(exact)
    bare = line.rstrip(",;").strip(_QUOTES).strip()
    if " " in bare and _URL_WITH_SPACES.fullmatch(bare):
        return _web_urls([bare])
    words = [
        word.strip(_QUOTES + "<>") for word in re.split(r"[,;]?\s+|[,;](?=[\w-]+\.\w+(?:[/,;]|$))", bare)
    ]
    found = _URL.findall(line)
    # Beside a full URL, a bare host may be its label, and a comma may be part of it.
    may_be_several = not found or (" " in bare and all("/" in word for word in words))
    if may_be_several and len(words) > len(found) and len(urls := _web_urls(words)) == len(words):
        return urls
    cells = [cell.strip(_QUOTES + " <>,;") for cell in line.split("\t")]
    whole = set(cells)
    return _web_urls([_trimmed(url, is_prose=url not in whole) for url in found] or cells)


def _whole_cell(cell: str) -> str:
    """Empty unless the cell is one URL and nothing else."""
    if quoted := _QUOTED_URL.fullmatch(cell):
        return quoted[1].replace('""', '"')
    return cell if _URL_ALONE.fullmatch(cell) else ""


def _trimmed(url: str, is_prose: bool) -> str:
    """Without the punctuation of the sentence or the list around it."""
    unpaired = {
        ")": url.count(")") - url.count("("),
        "]": url.count("]") - url.count("["),
        "'": url.count("'") % 2,
    }
    punctuation = ",;’`。，" + ".:!" * is_prose
    end = len(url)
    while (last := url[end - 1]) in punctuation or unpaired.get(last, 0) > 0:
        unpaired[last] = unpaired.get(last, 0) - 1
        end -= 1
    return url[:end]


def _web_urls(texts: list[str]) -> list[str]:
    urls = (read_typed(text) for text in texts if not _FILE_NAME.fullmatch(text))
    return [url for url in urls if url and url.startswith(WEB_SCHEMES)]


def _xml_entries(text: str, name: str) -> Iterator[Entry]:
    has_entries = False
    for element in elements_of(text) if is_xml_sitemap(text) else ():
        if entry := sitemap_entry(element):
            has_entries = True
            yield from _entries(
                _web_urls([entry[0]]), entry[0], f"{name}:{element.line}", "sitemap" if entry[1] else "page"
            )
    if not has_entries:  # a list of the user's own design may have a sitemap's root
        for element in sorted(elements_of(text), key=lambda element: element.line):
            yield from _element_entries(element, f"{name}:{element.line}")


def _element_entries(element: XmlElement, place: str) -> Iterator[Entry]:
    attributes = (
        pair for pair in element.attributes.items() if not re.match(r"xmlns|.*chemaLocation$", pair[0])
    )
    for key, typed in [*attributes, *((element.path[-1], line) for line in element.text.splitlines())]:
        value = typed.strip()
        is_labelled = key.rpartition(":")[2].lower() in _URL_ELEMENTS
        found = _URL.findall(value)
        if is_labelled and len(found) == 1 and value.startswith(found[0]):
            yield from _entries(_web_urls([value.replace(" ", "%20")]), value, place)
        elif found or (is_labelled and value):
            yield from _entries(_urls_in_line(value), value, place)


def _entries(urls: list[str], text: str, place: str, kind: Kind = "url") -> list[Entry]:
    return [Entry(url, place, kind) for url in urls] or [Entry(excerpt(text, 200), place, "other")]
