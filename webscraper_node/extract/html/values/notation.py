"""What a page or a file says about the way that it writes numbers, which typing takes as evidence."""

from turbohtml import Document, Node

from webscraper_node.model.records import NOTATION, ByColumn, Notation, constant_columns
from webscraper_node.model.values import Extraction

_POINT_LANGUAGES = "am bn cy en fil ga gu he hi ja kn ko ml mr ms mt my ne pa si sw ta te th tl ur zh"
_COMMA_LANGUAGES = (
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt "
    "ro ru sk sl sq sr sv tr uk uz vi"
)
_POINT_REGIONS = "de-ch de-li it-ch es-419 es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv es-us"
_BY_LANGUAGE: dict[str, Notation | None] = {
    **dict.fromkeys(_COMMA_LANGUAGES.split(), "comma"),
    **dict.fromkeys(f"{_POINT_LANGUAGES} {_POINT_REGIONS}".split(), "point"),
    **dict.fromkeys(("en-za", "fr-ch"), None),  # both are in use
}


def language_at(node: Node) -> str:
    """The language in which a page, or this part of it, says that it is written, such as `pt-br`."""
    element = node.root if isinstance(node, Document) else node
    holder = element.closest("[lang]") if element is not None else None
    return "" if holder is None else (holder.attr("lang") or "").strip().lower().replace("_", "-")


def page_notation(node: Node) -> Notation | None:
    language = language_at(node)
    return _BY_LANGUAGE.get(language, _BY_LANGUAGE.get(language.partition("-")[0]))


def delimited_notation(separator: str) -> Notation | None:
    """Only the comma tells anything: files with semicolons or tabs come with either decimal mark."""
    return "usually point" if separator == "," else None


def with_notation(extraction: Extraction, notation: Notation | None) -> Extraction:
    records = extraction.records
    if not notation or not records:
        return extraction
    if isinstance(records, ByColumn):
        column = constant_columns({NOTATION: notation}, len(records), records.batch)
        return extraction._replace(records=ByColumn(records.batch | column))
    return extraction._replace(records=[record | {NOTATION: notation} for record in records])
