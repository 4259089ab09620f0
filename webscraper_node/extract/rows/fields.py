"""`format: fields`: named selectors give a row for each page, or for each match of `rows`."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, compress
from typing import TYPE_CHECKING, Any, NamedTuple

from turbohtml import Document, Element, Node

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.images import source_of
from webscraper_node.extract.html.json_ld import Thing, things_of, values_at
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import is_html, parse_html, reject_page_early
from webscraper_node.extract.html.values.notation import page_notation, with_notation
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.html.values.replaced import without_replaced
from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.extract.rows.paid_price import is_paid_price, is_price, of_one_product, paid_instead
from webscraper_node.extract.rows.records import ROW_COLUMNS, grid_extraction, no_rows
from webscraper_node.extract.rows.scaled_prices import UnknownScale, has_scale, in_full, in_usual_form
from webscraper_node.model.column_types import Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.selectors import is_xpath

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import FieldsOutput

_URL_ATTRIBUTE = re.compile(r"(?:data-(?:[\w-]+-)?)?(?:href|src|url|original)|action|poster|cite|data")
_LAST_ATTRIBUTE = re.compile(r"@([\w:-]+)(?:\)\[\w+\]|\))?$")
_URL_META = re.compile(r"(?:og|twitter):(?:url|image|video|audio)|url|image")


class Field(NamedTuple):
    css: str | None = None
    xpath: str | None = None
    json_ld: str | None = None
    attribute: str | None = None
    all: bool = False
    regex: str | None = None
    read_as: str | None = None


def select(scope: Node, selector: str) -> list[Any]:
    return _by_xpath(scope, selector) if is_xpath(selector) else scope.select(selector)


@cache
def _within_row(expression: str) -> str:
    return re.sub(r"^(\w*\(*)//", r"\1.//", expression)


def _by_xpath(scope: Node, expression: str) -> list[Any]:
    if isinstance(scope, Element):  # from a row, "//h2" would otherwise be the first of the page every time
        expression = _within_row(expression)
    found = scope.xpath(expression)
    return (
        found
        if isinstance(found, list)
        else [int(found) if isinstance(found, float) and found.is_integer() else found]
    )


@dataclasses.dataclass(frozen=True)
class FieldsExtractor:
    rows: str | None
    fields: Mapping[str, Field]
    fallbacks: Mapping[str, Sequence[Field]] = dataclasses.field(default_factory=dict)

    reject_early = staticmethod(reject_page_early)

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := reject_page_early(response.media_type, response.body):
            return problem
        if not is_html(response):
            return no_rows("content_type", "fields are read from HTML pages only")
        document = parse_html(response)
        resolver = Resolver(document, response.final_url)
        with_json_ld = any(field.json_ld for field in self.fields.values())
        things = things_of(document) if with_json_ld else []
        choices = [(field, *self.fallbacks.get(name, ())) for name, field in self.fields.items()]
        if any(_last_attribute(field) == "src" for field in chain(*choices)):
            for image in document.select("img"):  # an XPath gives the attribute without its element
                image.attrs["src"] = source_of(image)
        scopes: list[Node] = (
            [e for e in select(document, self.rows) if isinstance(e, Element)] if self.rows else [document]
        )
        if not scopes:
            return no_rows("no_rows", f"nothing on the page matches output.rows, {self.rows}")
        # Matches are found before hidden parts are removed, and read after, so that a hidden one can stand in.
        matches = [[field_matches(scopes, field, things) for field in fields] for fields in choices]
        remove_invisible(document)
        shown = list(map(_is_shown, scopes))
        kept = shown if any(shown) else [True] * len(scopes)
        columns = [
            _column(
                [reader_for(field.read_as or read_as_of(name))(field, resolver) for field in fields],
                [compress(each, kept) for each in found],
                compress(scopes, kept),
            )
            for name, fields, found in zip(self.fields, choices, matches, strict=True)
        ]
        rows = list(map(list, zip(*columns, strict=True)))
        return with_notation(
            grid_extraction(list(self.fields), rows, task, response), page_notation(document)
        )


def field_matches(scopes: list[Node], field: Field, things: list[Thing]) -> list[list[Any]]:
    """What the field finds in each scope."""
    if field.json_ld:
        return [values_at(field.json_ld, things)] * len(scopes)
    if field.xpath:
        return [_by_xpath(scope, field.xpath) for scope in scopes]
    if (css := field.css) is None:
        return list(map(_itself, scopes))
    return [scope.select(css) or [own for own in _itself(scope) if own.matches(css)] for scope in scopes]


def _last_attribute(field: Field) -> str:
    last = _LAST_ATTRIBUTE.search(field.xpath or "")
    return last[1].lower() if last else ""


def _itself(scope: Node) -> list[Element]:
    element = scope.root if isinstance(scope, Document) else scope
    return [element] if isinstance(element, Element) else []


def _is_shown(match: Any) -> bool:
    return not isinstance(match, Element) or match.closest("html") is not None


def kept_values(read: Iterable[Any], regex: re.Pattern[str] | None, keeps_all: bool) -> Any:
    """A field's value, from those of its matches."""
    values = (value for value in read if value is not None)
    if regex:
        group = min(regex.groups, 1)
        values = (found[group] for value in values for found in regex.finditer(str(value)) if found[group])
    return list(values) if keeps_all else next(values, None)


class FieldReader:
    """Gives one field's value from its matches."""

    def __init__(self, field: Field, resolver: Resolver) -> None:
        self._field = field
        self._resolver = resolver
        self._regex = re.compile(field.regex) if field.regex else None
        self._attribute = field.attribute.lower() if field.attribute else None
        self._attribute_is_url = bool(_URL_ATTRIBUTE.fullmatch(self._attribute or ""))
        self._xpath_gives_url = bool(_URL_ATTRIBUTE.fullmatch(_last_attribute(field)))

    def value(self, matches: list[Any], row: Node) -> Any:
        if len(matches) == 1 and not (self._regex or self._field.all):
            return self._read(matches[0])
        matches = self._current(matches)
        return self._kept(map(self._read, matches), matches)

    def _current(self, matches: list[Any]) -> list[Any]:
        if len(matches) < 2:
            return matches
        shown = list(filter(_is_shown, matches)) or matches
        return shown if self._field.all else without_replaced(shown)

    def _kept(self, read: Iterable[Any], matches: list[Any]) -> Any:
        return kept_values(read, self._regex, self._field.all)

    def _read(self, match: Any) -> Any:
        """None if it is empty."""
        if isinstance(match, Element):
            is_url = self._attribute_is_url
            if match.tag == "meta":
                value = match.attr(self._attribute or "content")
                is_url |= bool(_URL_META.fullmatch(match.attr("property") or match.attr("itemprop") or ""))
            elif match.tag == "img" and self._attribute in (None, "src"):
                value, is_url = source_of(match), True
            else:
                value = match.attr(self._attribute) if self._attribute else value_text(match)
        else:
            value, is_url = match.text if isinstance(match, Node) else match, self._xpath_gives_url
            if self._field.xpath and isinstance(value, str):
                value = " ".join(value.split())
        if not isinstance(value, str):
            return value
        text = value.strip()
        return self._resolver[text] if text and is_url else text or None


class PriceReader(FieldReader):
    def _read(self, match: Any) -> Any:
        text = super()._read(match)
        if not (self._regex and isinstance(text, str)) or (usual := in_usual_form(text)) == text:
            return text
        return usual if self._regex.search(usual) else text  # the regex may ask for the short form

    def _kept(self, read: Iterable[Any], matches: list[Any]) -> Any:
        if not self._regex:
            return super()._kept(read, matches)
        texts = list(read)
        value = super()._kept(texts, matches)
        if not any(has_scale(str(text)) for text in texts):
            return value
        try:
            written_out = [in_full(text, matches) if isinstance(text, str) else text for text in texts]
        except UnknownScale as amount:  # as text, so that it cannot pass for the number
            return [str(amount)] if self._field.all else str(amount)
        return super()._kept(written_out, matches) or value  # the regex may ask for the word itself


class PaidPriceReader(PriceReader):
    def value(self, matches: list[Any], row: Node) -> Any:
        if not matches or self._field.all or self._attribute:
            return super().value(matches, row)
        matches = self._current(matches)
        own = of_one_product(matches, row)
        texts = list(map(self._read, own))
        value = self._kept(texts if len(own) == len(matches) else map(self._read, matches), matches)
        paid = isinstance(value, str) and paid_instead(value, own, texts, row)
        return (paid and self._kept([paid], own)) or value


def read_as_of(name: str) -> str:
    """For a field that has no `read_as`."""
    return "price" if is_paid_price(name) else "amount" if is_price(name) else "text"


def reader_for(read_as: str | None) -> type[FieldReader]:
    return PaidPriceReader if read_as == "price" else PriceReader if read_as == "amount" else FieldReader


def keeps_its_rules(old_name: str, new_name: str, read_as: str | None) -> bool:
    """Whether a renamed field is still read with all the price rules that it had."""
    return bool(read_as) or issubclass(reader_for(read_as_of(new_name)), reader_for(read_as_of(old_name)))


def _column(
    readers: list[FieldReader], matches: list[Iterable[list[Any]]], rows: Iterable[Node]
) -> Iterable[Any]:
    """Each row's value by the first selector that finds one. A hidden value comes after any shown one."""
    if len(readers) == 1:
        return map(readers[0].value, matches[0], rows)
    values = []
    for row, *found in zip(rows, *matches, strict=True):
        ranked = sorted(zip(readers, found, strict=True), key=lambda pair: not any(map(_is_shown, pair[1])))
        read = [reader.value(each, row) for reader, each in ranked]
        values.append(next((value for value in read if value not in (None, [])), read[0]))
    return values


def alternatives_of(settings: Mapping[str, Any]) -> tuple[Field, ...]:
    """From an entry of `output.fields`: a field for each of its selectors."""
    known: dict[str, Any] = {key: value for key, value in settings.items() if key in Field._fields}
    kind = "xpath" if known.get("xpath") else "css"
    selectors: Sequence[Any] = known[kind] if isinstance(known.get(kind), list | tuple) else [known.get(kind)]
    return tuple(Field(**known | {kind: selector}) for selector in selectors)


def build(output: "FieldsOutput", context: OutputContext) -> FieldsExtractor:
    read = {
        name: alternatives_of(dict(field)) for name, field in output.fields.items() if field.value is None
    }
    return FieldsExtractor(
        output.rows,
        {name: first for name, (first, *_) in read.items()},
        {name: rest for name, (_, *rest) in read.items()},
    )
