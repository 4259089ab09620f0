"""A row for each match of `rows`, in RSS, Atom or any other XML."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from turbohtml import Document, Element, Node

from webscraper_node.extract.checks.error_pages import KEEP_SUCH_ANSWERS, reported_error
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import is_html
from webscraper_node.extract.rows.fields import kept_values
from webscraper_node.extract.rows.json_rows import EMPTY_LIST, reject_data_early
from webscraper_node.extract.rows.records import ROW_COLUMNS, grid_extraction, no_rows
from webscraper_node.extract.rows.xml.document import FEEDS, UNREADABLE, parse_xml
from webscraper_node.extract.rows.xml.values import TooWide, columns_of, text_of
from webscraper_node.model.column_types import Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed, unexpected
from webscraper_node.text.decoding import TooLarge
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.xml_selectors import PREFIX, XmlSelector, readings_of

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.xml_output import XmlOutput

_FEED_ROWS = {"rss": "item", "RDF": "item", "feed": "entry"}
_ERROR = re.compile(r"errors?(?:_?response)?|fault|(?:service)?exception(?:report)?", re.IGNORECASE)
_XML_START = re.compile(rb"\W{0,200}<(?:\?xml|rss|feed)")
_FIRST_TAG = re.compile(rb"(?:[^<]++|<!--.*?-->|<[!?][^>]*+>)*+<([\w:.-]+)", re.DOTALL)
_HTML_TAGS = ("head", "body", "meta", "title", "script", "div", "h1", "h2", "p", "a", "ul", "table", "pre")
# The parts of a feed that have parts of their own, and are not those that describe it.
_LIKE_ROWS = (
    f"(* | channel/*)[self::item or self::entry or * and not(@{PREFIX}) and not(contains("
    "' channel author contributor image textInput textinput skipDays skipHours items title subtitle rights ', "
    "concat(' ', name(), ' ')))]"
)
_LISTED_NAMES = 12
_ENTRYS_PAGE = XmlSelector("link[not(@rel) or @rel='alternate']", True)  # RFC 4287, 4.2.7.2
_NOT_XML = no_rows("content_type", "it is not XML")


class Field(NamedTuple):
    selector: str
    attribute: str | None
    all: bool
    regex: str | None


@dataclass(frozen=True)
class XmlExtractor:
    rows: str | None
    fields: Mapping[str, Field]
    context: OutputContext

    reject_early = staticmethod(reject_data_early)

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if not response.body.strip():
            return EMPTY_LIST if response.status == 204 else no_rows("no_rows", "the answer is empty")
        if _is_page(response):
            return self._not_xml(task, response, "it is an HTML page")
        if self.context.follows_links:  # which has parsed it as HTML, if it is labelled so
            response = response._replace(document=None)
        try:
            document = parse_xml(response, self.context.max_bytes)
        except TooLarge:
            return failed("too_large", "the unpacked file is larger than http.max_response_mb")
        except UNREADABLE as error:
            return self._not_xml(task, response, str(error))
        root = document.root
        assert root
        selector = self.rows or (_FEED_ROWS.get(root.tag) if _is_feed(root) else None)
        found = _matches([document], readings_of(selector, is_for_rows=True))[0] if selector else [root]
        rows = [row for row in found if isinstance(row, Element)]
        if self.context.doubts_answers and not (selector and rows) and (problem := _error_in(root)):
            return problem
        if not rows:
            return _without_rows(document, root, selector or "")
        try:
            chosen = {name: _values(rows, field) for name, field in self.fields.items()}
            batch, paths = (chosen, None) if chosen else columns_of(rows)
        except TooWide as error:
            return failed("too_large", str(error))
        return grid_extraction(
            list(batch), list(map(list, zip(*batch.values(), strict=True))), task, response
        )._replace(paths=paths)

    def _not_xml(self, task: Task, response: Response, cause: str) -> Extraction | Problem:
        """A crawl meets pages and other files on its way."""
        is_said_to_be_xml = "xml" in response.media_type or _XML_START.match(response.body)
        if self.context.follows_links and (_is_page(response) or not is_said_to_be_xml):
            return _NOT_XML
        error = reported_error(response, task.request.url) if self.context.doubts_answers else None
        return error or failed("bad_xml", f"not XML that can be read: {cause}")


def _is_page(response: Response) -> bool:
    """Servers label XML as HTML too."""
    first = _FIRST_TAG.match(response.body[:4096])
    name = first[1].decode().lower() if first else ""
    is_labelled_so = is_html(response) and not _XML_START.match(response.body)
    return name == "html" or (is_labelled_so and name in _HTML_TAGS)


def _is_feed(root: Element) -> bool:
    return root.tag in FEEDS and (root.tag != "RDF" or root.select_one("channel") is not None)


def _matches(scopes: Sequence[Node], readings: Sequence[XmlSelector]) -> list[list[Any]]:
    """For each scope, by the first reading that finds anything in any of them."""
    for text, is_xpath in readings:
        found = [scope.xpath(text) if is_xpath else scope.select(text) for scope in scopes]
        if any(found):
            break
    return [each if isinstance(each, list) else [each] for each in found]


def _values(rows: Sequence[Element], field: Field) -> list[Any]:
    attribute = field.attribute and field.attribute.rpartition(":")[2]

    def read(match: Any) -> Any:
        if isinstance(match, Element) and not attribute:  # Atom's `link` has no text
            return text_of(match) or match.attr("href")
        value = (
            match.attr(attribute)
            if isinstance(match, Element) and attribute
            else getattr(match, "text", match)
        )
        return value.strip() or None if isinstance(value, str) else value

    regex = re.compile(field.regex) if field.regex else None
    readings = readings_of(field.selector)
    if field.selector == "link" and rows[0].tag == "entry" and not field.all:
        readings = [_ENTRYS_PAGE, *readings]
    return [kept_values(map(read, matches), regex, field.all) for matches in _matches(rows, readings)]


def _error_in(root: Element) -> Problem | None:
    """As S3, SOAP and OAI-PMH report one."""
    for element in (root, *root.select(":root > *, :root > Body > *")):
        if _ERROR.fullmatch(element.tag):
            said = text_of(element) or " ".join(map(str, element.attrs.values()))
            if element == root or said not in ("", "0", "false"):
                return unexpected(f"the answer is an error: {excerpt(said, 200)!r}. {KEEP_SUCH_ANSWERS}")
    return None


def _without_rows(document: Document, root: Element, selector: str) -> Extraction:
    """A feed without items is a true answer, and so is an empty `<orders/>` where the rows are `order`."""
    name = re.split(r"[/: >]", selector)[-1].lower()
    names = Counter(element.tag for element in document.select("*"))
    is_empty_feed = _is_feed(root) and name == _FEED_ROWS[root.tag] and not root.xpath(_LIKE_ROWS)
    has_empty_list = name not in map(str.lower, names) and any(
        (element == root or (name and name.removesuffix("y") in element.tag.lower()))
        and not (element.select_one("*") or element.text.strip())
        for element in document.select("*")
    )
    if is_empty_feed or has_empty_list:
        return EMPTY_LIST
    listed = ", ".join(f"{tag} ({count:,})" for tag, count in list(names.items())[:_LISTED_NAMES])
    return no_rows(
        "no_rows", f"output.rows finds nothing in the answer; its elements are {excerpt(listed, 300)}"
    )


def build(output: "XmlOutput", context: OutputContext) -> XmlExtractor:
    fields = {
        name: Field(each.css or each.xpath or ".", each.attribute, each.all, each.regex)
        for name, each in output.fields.items()
    }
    return XmlExtractor(output.rows, fields, context)
